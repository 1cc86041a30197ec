package pin

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/plugin"
	"github.com/wombat/wombat/permission/resolve"
)

// recheckPlugins is how long a gateway may go on with the plugins that it last read.
const recheckPlugins = time.Second

// PluginFile is one plugin file and its pin.
type PluginFile struct {
	plugin.Source
	Pin     Pin
	Plugins []plugin.Plugin // of the pinned text: a changed one is never run
	Fault   error           // why it cannot be loaded or pinned
	Removed bool            // it is pinned and gone, which is a change: without it, grants on its resources would restrict nothing

	pins file
}

// refusal is why the file's plugins cannot be used, if they cannot.
func (f PluginFile) refusal() error {
	switch name := resolve.OSPath(f.Path); {
	case f.Removed:
		return hint.Errorf("the plugin %s is gone since it was pinned\n"+
			"hint: a person can restore it, or accept that with `wombat plugins accept`", name)
	case f.Pin.Changed != nil:
		return hint.Errorf("the plugin file %s has changed since it was pinned\n"+
			"hint: a person can review and accept it with `wombat plugins accept`", name)
	case f.Fault != nil:
		return hint.Errorf("the plugin file %s cannot be loaded: %w\nhint: `wombat plugins` shows whether it loads", name, f.Fault)
	}
	return nil
}

// concerns reports whether the file may be meant for a server. One that does not load may be meant for any.
func (f PluginFile) concerns(name string) bool {
	if f.Plugins == nil {
		return f.refusal() != nil && (f.Package == "" || f.Package == name)
	}
	return slices.ContainsFunc(f.Plugins, func(p plugin.Plugin) bool { return p.Name() == name })
}

// PluginFiles loads the user's own plugins and then a project's. A file is pinned the first time that it loads.
func (s Store) PluginFiles(project string) []PluginFile {
	return s.loadPlugins(project, nil)
}

func (s Store) loadPlugins(project string, loaded []PluginFile) (files []PluginFile) {
	for _, dir := range slices.Compact([]string{resolve.FromOS(s.dirs.Config), resolve.FromOS(project)}) {
		store := s.file("plugins", versionOf(dir).Hash)
		pins, err := store.read()
		gone := maps.Clone(pins)
		for _, source := range plugin.Find(resolve.Disk, dir) {
			f := PluginFile{Source: source, pins: store}
			f.Fault = cmp.Or(f.Err, err)
			if f.Fault == nil {
				f.load(pins, loaded)
			}
			delete(gone, f.Key())
			files = append(files, f)
		}
		for _, key := range slices.Sorted(maps.Keys(gone)) {
			f := PluginFile{Source: plugin.SourceOf(dir, key), Removed: true, pins: store}
			f.load(pins, loaded)
			files = append(files, f)
		}
	}
	return files
}

func (f *PluginFile) load(pins map[string]Pin, loaded []PluginFile) {
	pinned := f.Source
	pin, known := pins[f.Key()]
	if known {
		pinned.Text = pin.Text
	}
	if i := slices.IndexFunc(loaded, func(old PluginFile) bool {
		return old.Path == f.Path && old.Plugins != nil && old.Pin.Text == pinned.Text
	}); i >= 0 {
		f.Plugins = loaded[i].Plugins
	} else if f.Plugins, f.Fault = plugin.Load(pinned); f.Fault != nil && !known {
		return
	}
	pins, err := f.pins.observe(map[string]Version{f.Key(): versionOf(f.Text)})
	f.Pin, f.Fault = pins[f.Key()], cmp.Or(err, f.Fault)
}

// Accept makes a file's changed text its pin, if that text loads, and forgets a removed one.
func (f PluginFile) Accept() error {
	if f.Removed {
		_, err := f.pins.update(func(pins map[string]Pin) bool {
			delete(pins, f.Key())
			return true
		})
		return err
	}
	if _, err := plugin.Load(f.Source); err != nil {
		return hint.Errorf("%s cannot be loaded: %w\nhint: correct it, and accept again", resolve.OSPath(f.Path), err)
	}
	return f.pins.accept(f.Key(), versionOf(f.Text).Hash)
}

// Plugins returns a check.Config.Resolver for the plugins of the user and of a project. It reads nothing until it is called.
func (s Store) Plugins(project string) func(name string) (resolve.Resolver, error) {
	var (
		mu    sync.Mutex
		files []PluginFile
		read  time.Time
	)
	return func(name string) (resolve.Resolver, error) {
		mu.Lock()
		defer mu.Unlock()
		// What is refused is read again at once, so that an accepted change takes effect with the next call.
		if resolver, err := resolverIn(files, name); err == nil && time.Since(read) < recheckPlugins {
			return resolver, nil
		}
		files, read = s.loadPlugins(project, files), time.Now()
		return resolverIn(files, name)
	}
}

// resolverIn takes the first file for a server, so that a project cannot replace one of the user's own plugins.
func resolverIn(files []PluginFile, name string) (resolve.Resolver, error) {
	for _, f := range files {
		if !f.concerns(name) {
			continue
		}
		if err := f.refusal(); err != nil {
			return nil, err
		}
		return f.Plugins[slices.IndexFunc(f.Plugins, func(p plugin.Plugin) bool { return p.Name() == name })], nil
	}
	return nil, nil
}
