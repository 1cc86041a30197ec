package plan

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// finder collects the paths at which what a program may see can change. It looks at each file once.
type finder struct {
	resolve.FS
	plan    *Plan
	seen    map[string]fs.FileInfo
	folds   map[string]bool
	names   map[string]bool     // real paths; true where a pattern that restricts goes on with **
	leadsOn map[string]bool     // the names that have another below them
	links   map[string][]string // the links on the way, each with the names that it leads to
}

func newFinder(p *Plan) *finder {
	return &finder{
		FS: p.disk, plan: p, seen: map[string]fs.FileInfo{}, folds: map[string]bool{},
		names: map[string]bool{}, leadsOn: map[string]bool{}, links: map[string][]string{},
	}
}

func (f *finder) Lstat(name string) (fs.FileInfo, error) {
	if info := f.lstat(name); info != nil {
		return info, nil
	}
	return nil, fs.ErrNotExist
}

func (f *finder) lstat(name string) fs.FileInfo {
	info, ok := f.seen[name]
	if !ok {
		info, _ = f.FS.Lstat(name)
		f.seen[name] = info
	}
	return info
}

func (f *finder) FoldsCase(dir string) bool {
	folds, ok := f.folds[dir]
	if !ok {
		folds = f.FS.FoldsCase(dir)
		f.folds[dir] = folds
	}
	return folds
}

func (f *finder) real(name string) string {
	at, _ := resolve.Locate(f, name, false)
	return at.Path
}

func (f *finder) findAll() {
	p := f.plan
	f.add(p.checker.Project(), false)
	for _, grant := range p.checker.RuntimeGrants() {
		f.add(grant.Path, false)
	}
	for _, name := range p.checker.Secrets() {
		f.add(name, false)
	}
	for _, access := range p.subject.Approved {
		if name, isFile := strings.CutPrefix(access.Resource.String(), "filesystem/"); isFile {
			f.add("/"+name, false)
		}
	}
	const sight = permission.Read | permission.Execute
	for _, policy := range p.policies {
		for _, place := range policy.Places() {
			f.expand("", place.Segments, place.Floats && place.Grant.Verdict(sight) != permission.Allow)
		}
	}
	p.showsRoot = p.Shows("/")
	if p.showsRoot {
		f.expand("", []string{"*"}, false)
	}
}

// expand adds the paths below dir that match a pattern's segments.
func (f *finder) expand(dir string, segments []string, floats bool) {
	wild := slices.IndexFunc(segments, func(segment string) bool { return strings.Contains(segment, "*") })
	if wild < 0 {
		f.add(path.Join("/", dir, path.Join(segments...)), floats)
		return
	}
	dir = path.Join("/", dir, path.Join(segments[:wild]...))
	if isSandboxOwn(dir) {
		return
	}
	f.add(dir, false)
	entries, _ := f.ReadDir(dir)
	for _, entry := range entries {
		// These two are full of sockets and of the kernel's controls, so a grant has to name them.
		isSystem := dir == "/" && (entry.Name() == "run" || entry.Name() == "sys")
		if !isSystem && permission.MatchSegment(segments[wild], entry.Name()) {
			f.expand(path.Join(dir, entry.Name()), segments[wild+1:], floats)
		}
	}
}

func (f *finder) add(name string, floats bool) {
	at, err := resolve.Locate(f, name, false)
	if err != nil || at.Path == "/" || isSandboxOwn(path.Dir(at.Path)) {
		return
	}
	for _, link := range at.Links {
		f.links[link] = append(f.links[link], at.Path)
	}
	f.names[at.Path] = f.names[at.Path] || floats
	for dir := path.Dir(at.Path); dir != "/"; dir = path.Dir(dir) {
		f.leadsOn[dir] = true
		if _, known := f.names[dir]; known {
			break
		}
		f.names[dir] = false
	}
}

// equal reports whether two finders met the same links, and the same files with the same modes.
func (f *finder) equal(other *finder) bool {
	for name := range f.names {
		a, b := f.lstat(name), other.seen[name]
		if (a == nil) != (b == nil) || a != nil && (a.Mode() != b.Mode() || !os.SameFile(a, b)) {
			return false
		}
	}
	return maps.Equal(f.names, other.names) && maps.EqualFunc(f.links, other.links, slices.Equal)
}

func isSandboxOwn(name string) bool {
	return resolve.IsBelow(name, "/proc") || resolve.IsBelow(name, "/dev")
}
