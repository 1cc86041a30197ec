package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/gateway/sandbox/plan"
)

const (
	// quietPause follows each batch of events, so that a program that makes many files does not wake this for each.
	quietPause = 500 * time.Microsecond
	// unwatchedPause is the least time between searches once the system has no more watches to give.
	unwatchedPause = time.Second
)

// masks keeps a view's masks true as files come and go. The disk is searched once, and inotify tells of the rest.
type masks struct {
	view   *view
	events *os.File // nil if there is no inotify instance to be had
	fd     int

	mu        sync.Mutex
	scanner   plan.Scanner
	watching  sync.Mutex // for the next two, among the goroutines of one search
	watched   map[int32]*plan.Dir
	unwatched []*plan.Dir
	linked    map[inode]bool // the hidden files that have other names
	shown     map[inode]bool // the files that may be run unlike their directory
	git       gitMasks
	buffer    [16 << 10]byte
	stopped   bool
}

type inode struct{ device, number uint64 }

func inodeOf(info fs.FileInfo) (id inode, names uint64) {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return inode{stat.Dev, stat.Ino}, uint64(stat.Nlink) //nolint:unconvert // it is narrower on arm64
}

func newMasks(v *view) *masks {
	m := &masks{view: v, watched: map[int32]*plan.Dir{}, linked: map[inode]bool{}, shown: map[inode]bool{}}
	m.scanner = plan.Scanner{Plan: v.plan, Enter: m.watch, FindSockets: v.first.landlock < inside.LandlockSockets}
	var err error
	if m.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err == nil {
		m.events = os.NewFile(uintptr(m.fd), "inotify")
	}
	return m
}

// scan returns the view's outline with what a search finds in it.
func (m *masks) scan() ([]plan.Mount, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.scanner.Scan()
	return slices.Concat(m.view.plan.Mounts, found), err
}

func (m *masks) start(mounts []plan.Mount) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.apply(mounts); err != nil {
		return err
	}
	if len(m.git.lookAlikes) > 0 && !m.view.options.Gateway.DryRun {
		m.view.settleIndex(m.git.lookAlikes)
	}
	if m.events != nil {
		go m.follow()
	}
	go m.searchUnwatched()
	return nil
}

func (m *masks) stop() {
	m.mu.Lock()
	m.stopped = true
	m.mu.Unlock()
	if m.events != nil {
		go m.events.Close() // the kernel takes some milliseconds over it
	}
}

// handOver returns a copy of the inotify descriptor. Whoever closes the last one waits some milliseconds.
func (m *masks) handOver() []int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return nil
	}
	fd, err := unix.FcntlInt(uintptr(m.fd), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil
	}
	return []int{fd}
}

func (m *masks) watch(dir *plan.Dir) {
	const arrivals = unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	id, err := unix.InotifyAddWatch(m.fd, dir.Path, arrivals)
	m.watching.Lock()
	defer m.watching.Unlock()
	if err == nil {
		m.watched[int32(id)] = dir
	} else if m.events == nil || errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOMEM) {
		m.unwatched = append(m.unwatched, dir)
	}
}

func (m *masks) apply(mounts []plan.Mount) error {
	known := len(m.linked)
	mounts = slices.DeleteFunc(mounts, func(mount plan.Mount) bool {
		if mount.Kind.Real() && m.view.plan.KindAt(path.Dir(mount.Path)).Real() && !m.view.plan.IsInstalled(mount.Path) {
			m.noteShown(mount.Info)
		}
		if mount.Kind != plan.Hidden {
			return false
		}
		if id, names := inodeOf(mount.Info); names > 1 && mount.Info.Mode().IsRegular() {
			m.linked[id] = true
		}
		return mount.Info.Mode()&fs.ModeSocket != 0 && m.view.created.hasPath(mount.Path)
	})
	if len(m.linked) > known {
		dirs := slices.AppendSeq(slices.Clone(m.unwatched), maps.Values(m.watched))
		mounts = append(mounts, m.scanner.OtherNames(dirs, func(info fs.FileInfo) bool {
			id, _ := inodeOf(info)
			return m.linked[id]
		})...)
	}
	ignoreMore := m.git.disguise(m.view, mounts)
	if err := m.view.mount(mounts); err != nil || !ignoreMore {
		return err
	}
	return m.view.supply(map[string][]byte{ignoreFile: m.git.ignoreText(m.view)})
}

func (m *masks) noteShown(info fs.FileInfo) {
	id, _ := inodeOf(info)
	m.shown[id] = true
	m.scanner.HasMount = func(info fs.FileInfo) bool {
		id, _ := inodeOf(info)
		return m.shown[id]
	}
}

// hidesOtherName reports whether a file is hidden for the sake of another name that it has.
func (m *masks) hidesOtherName(info *unix.Statx_t) bool {
	if info.Nlink < 2 {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.linked[inode{unix.Mkdev(info.Dev_major, info.Dev_minor), info.Ino}]
}

// follow masks what arrives from outside. A view whose masks cannot be kept true ends the sandbox.
func (m *masks) follow() {
	raw, err := m.events.SyscallConn()
	for err == nil {
		err = raw.Read(func(uintptr) bool {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(m.fd), Events: unix.POLLIN}}, 0)
			return ready != 0
		})
		m.view.failClosed(m.drain())
		time.Sleep(quietPause)
	}
}

// searchUnwatched stands in for the watches that the system refused, with at most a tenth of a processor.
func (m *masks) searchUnwatched() {
	for pause := unwatchedPause; ; {
		time.Sleep(pause)
		began := time.Now()
		m.view.failClosed(m.catchUp())
		pause = max(unwatchedPause, 10*time.Since(began))
		m.mu.Lock()
		stopped := m.stopped
		m.mu.Unlock()
		if stopped {
			return
		}
	}
}

// catchUp returns once everything that is on the disk now is masked.
func (m *masks) catchUp() error {
	if err := m.drain(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.unwatched) == 0 || m.stopped {
		return nil
	}
	return m.searchAgain()
}

func (m *masks) searchAgain() error {
	m.unwatched = nil
	found, err := m.scanner.Rescan()
	if err != nil {
		return err
	}
	return m.apply(found)
}

// drain acts on the events that are queued.
func (m *masks) drain() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for !m.stopped && m.events != nil {
		n, err := unix.Read(m.fd, m.buffer[:])
		if errors.Is(err, unix.EAGAIN) {
			return nil
		}
		if err == nil {
			err = m.handle(m.buffer[:n])
		}
		if err != nil || n < len(m.buffer)/2 {
			return err
		}
	}
	return nil
}

func (m *masks) handle(events []byte) error {
	for len(events) > 0 {
		// Each is a struct inotify_event: watch, mask, cookie and length, and then the name.
		id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
		events = events[end:]
		var err error
		switch {
		case mask&unix.IN_Q_OVERFLOW != 0:
			err = m.searchAgain()
		case mask&unix.IN_IGNORED != 0:
			delete(m.watched, id)
		case m.watched[id] != nil && len(name) > 0:
			err = m.applyFound(m.scanner.Arrived(m.watched[id], string(name), mask&unix.IN_ISDIR != 0))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *masks) applyFound(mounts []plan.Mount, err error) error {
	if err != nil || len(mounts) == 0 {
		return err
	}
	return m.apply(mounts)
}

// showsSome reports whether any file has a mount that would go with it to a place that is not watched.
func (m *masks) showsSome() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.shown) > 0
}

// review decides one file anew: one that no watch covers, or whose mode has changed.
func (m *masks) review(file string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.applyFound(m.scanner.Review(file))
}

// failClosed tells every command why the sandbox cannot go on, and ends it.
func (v *view) failClosed(err error) {
	if err == nil || errors.Is(err, errEnded) || v.ctx.Err() != nil {
		return
	}
	for _, command := range v.liveCommands() {
		command.tell("the sandbox ends, since it can no longer hide what the manifest denies: " + err.Error())
	}
	_ = v.first.process.Kill()
}
