package sandbox

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/gateway/sandbox/plan"
	"github.com/wombat/wombat/permission/resolve"
)

// view is one picture of the disk, with its own broker and Landlock domain. A command that has something extra gets
// one to itself, so no other command can use what it was given, or trace it.
type view struct {
	*Sandbox
	name     string
	terms    Terms
	plan     *plan.Plan
	root     int // the directory that its commands know as /
	listener int // on which their system calls arrive
	masks    *masks
	dirs     recentDirs
	callers  callers
	waiting  sync.WaitGroup // the calls that were set aside

	commandsMu sync.Mutex
	commands   []*contained // whose output may still be written, the newest last
}

func (s *Sandbox) newView(outline *plan.Plan, terms Terms) (_ *view, err error) {
	s.views++
	v := &view{Sandbox: s, name: strconv.Itoa(s.views), terms: terms, plan: outline}
	v.masks = newMasks(v)
	mounts, err := v.masks.scan()
	root, rootErr := s.first.open(inside.NewView, v.name)
	if v.root = root; rootErr != nil {
		err = unavailable(rootErr)
	}
	if err == nil {
		err = v.masks.start(mounts)
	}
	if err == nil {
		err = errors.Join(v.supplyStandIns(), v.supply(s.setup.Files))
	}
	if err != nil {
		v.drop()
		return nil, err
	}
	if v.listener, err = s.first.open(inside.Seal, v.name); err != nil {
		v.retire()
		v.drop()
		return nil, unavailable(err)
	}
	s.running.Go(func() {
		v.broker()
		v.waiting.Wait()
		_ = unix.Close(v.listener)
		v.callers.close()
		v.drop()
	})
	return v, nil
}

// retire lets the view end with the last of its processes.
func (v *view) retire() { _ = v.first.tell(inside.Retire, v.name) }

func (v *view) drop() {
	v.masks.stop()
	_ = v.first.tell(inside.Drop, v.name) // the whole sandbox may have ended
	_ = unix.Close(v.root)
}

// mountsPerOrder keeps an order of the longest paths below join.MaxMessage.
const mountsPerOrder = 1000

func (v *view) mount(mounts []plan.Mount) error {
	for some := range slices.Chunk(mounts, mountsPerOrder) {
		order := []string{inside.Mount, v.name}
		for _, m := range some {
			detail := m.Target
			switch {
			case m.Kind == plan.Hidden && m.Info.IsDir():
				detail = "dir"
			case m.Kind == plan.Scratch: // on the disk, since an install can unpack gigabytes there
				detail = v.caches + temporary + "/" + home.Key(m.Path)
			case m.Kind == plan.Cache || m.Kind == plan.Overlay:
				detail = v.caches + "/" + home.Key(m.Path)
				v.makeMountPoint(m)
			}
			order = append(order, string(m.Kind), m.Path, detail)
		}
		if err := v.first.tell(order...); err != nil {
			return err
		}
	}
	return nil
}

// makeMountPoint creates a cache's real directory, empty, where the view shows the real one above it.
func (v *view) makeMountPoint(m plan.Mount) {
	if m.Info == nil && v.plan.KindAt(m.Path[:max(1, lastSlash(m.Path))]).Real() {
		_ = os.MkdirAll(m.Path, 0o755) // without it, only that cache cannot be written
	}
}

// supply puts files into the view, each where its links lead.
func (v *view) supply(files map[string][]byte) (err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		at, locateErr := resolve.Locate(resolve.Disk, name, false)
		mountErr := v.supplyOne(at.Path, files[name])
		err = errors.Join(err, locateErr, mountErr)
	}
	return err
}

// supplyStandIns covers the settings that are hidden, or would show a login. It covers no file of the project and none that
// may be edited, since the stand-in would then be committed or saved as the real file.
func (v *view) supplyStandIns() error {
	for name, contents := range v.setup.StandIns {
		at, err := resolve.Locate(resolve.Disk, name, false)
		if err != nil {
			continue
		}
		if v.plan.Shows(at.Path) && (v.plan.MayWrite(at.Path) || !v.options.Proxy.Secrets().Sources.HoldsLogin(at.Path)) {
			continue
		}
		for _, place := range slices.Compact([]string{name, at.Path}) { // the view may hide a link on the way, or show it
			if resolve.IsBelow(place, v.project) {
				continue
			}
			if err := v.supplyOne(place, contents); err != nil && place == at.Path {
				return err
			}
		}
	}
	return nil
}

func (v *view) supplyOne(name string, contents []byte) error {
	fd, err := unix.MemfdCreate("supplied", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	if _, err := file.WriteAt(contents, 0); err != nil {
		return err
	}
	_, _, err = v.first.order([]string{inside.Supply, v.name, name}, fd)
	return err
}
