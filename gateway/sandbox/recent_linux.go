package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/permission/resolve"
)

// A program that makes thousands of files does so from a few threads and in a few directories. This file keeps what the
// broker would otherwise look up for each of them. It keeps no verdict.

// dirLifetime is how long a look at a directory is used. It tells a check whether that is a protected one's mount.
const dirLifetime = time.Second

// recentDirs holds the directories that checks have looked at.
type recentDirs struct {
	mu    sync.Mutex
	since time.Time
	info  map[string]fs.FileInfo
	folds map[string]bool
}

// diskFor returns the disk for the check of a target whose directory is open.
func (r *recentDirs) diskFor(t *target) resolve.FS {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > dirLifetime {
		r.since, r.info, r.folds = time.Now(), map[string]fs.FileInfo{}, map[string]bool{}
	}
	return &provenDisk{resolve.Disk, r, t}
}

// provenDisk is the disk for the check of a path whose directory the broker has just opened without meeting a link.
// It uses an earlier look only for the directories on that path, and for a file that the broker found absent.
type provenDisk struct {
	resolve.FS
	recent *recentDirs
	target *target
}

func (d *provenDisk) isOnPath(name string) bool {
	return name != d.target.path && resolve.IsBelow(d.target.path, name)
}

func (d *provenDisk) Lstat(name string) (fs.FileInfo, error) {
	if name == d.target.path && d.target.info == nil {
		return nil, fs.ErrNotExist
	}
	if !d.isOnPath(name) {
		return d.FS.Lstat(name)
	}
	d.recent.mu.Lock()
	defer d.recent.mu.Unlock()
	if info, ok := d.recent.info[name]; ok {
		return info, nil
	}
	info, err := d.FS.Lstat(name)
	if err == nil && info.IsDir() {
		d.recent.info[name] = info
	}
	return info, err
}

func (d *provenDisk) FoldsCase(dir string) bool {
	if !d.isOnPath(dir) {
		return d.FS.FoldsCase(dir)
	}
	d.recent.mu.Lock()
	defer d.recent.mu.Unlock()
	folds, ok := d.recent.folds[dir]
	if !ok {
		folds = d.FS.FoldsCase(dir)
		d.recent.folds[dir] = folds
	}
	return folds
}

// maxCallers bounds the threads that a view remembers, each with a descriptor.
const maxCallers = 64

// callers holds what is known of the threads that called last.
type callers struct {
	mu      sync.Mutex
	threads map[uint32]*caller
	// setUmask holds the processes that have called umask. With several threads, one could do so again at any time.
	setUmask map[string]bool
}

// caller is one thread. Its directory under /proc stops working when it ends, even if its number is used again.
type caller struct {
	dir   int
	umask int // -1 if it is not known
}

// with calls use for a thread, and again if that fails with what may be an earlier thread's directory.
func (cs *callers) with(thread uint32, use func(*caller) error) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if known := cs.threads[thread]; known != nil {
		if use(known) == nil {
			return nil
		}
		_ = unix.Close(known.dir)
		delete(cs.threads, thread)
	}
	if cs.threads == nil || len(cs.threads) >= maxCallers {
		cs.forgetAll()
	}
	dir, err := unix.Open("/proc/"+strconv.Itoa(int(thread)), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	cs.threads[thread] = &caller{dir: dir, umask: -1}
	return use(cs.threads[thread])
}

func (cs *callers) forgetAll() {
	for _, known := range cs.threads {
		_ = unix.Close(known.dir)
	}
	cs.threads = map[uint32]*caller{}
}

func (cs *callers) close() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.forgetAll()
}

// forgetUmasks is for a thread that is about to set its own.
func (cs *callers) forgetUmasks(thread int) {
	const maxRemembered = 1 << 16
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.setUmask == nil || len(cs.setUmask) >= maxRemembered {
		cs.setUmask = map[string]bool{}
	}
	cs.setUmask[statusOf(thread).field("Tgid")] = true
	for _, known := range cs.threads {
		known.umask = -1
	}
}

// link reads one of the caller's links under /proc, such as cwd.
func (c *call) link(name string) (target string, err error) {
	err = c.callers.with(c.thread, func(known *caller) error {
		var buffer [unix.PathMax]byte
		n, err := unix.Readlinkat(known.dir, name, buffer[:])
		if target = string(buffer[:max(n, 0)]); err == nil {
			c.known = known
		}
		return err
	})
	return target, err
}

// takeUmask gives the broker's thread the caller's umask.
func (c *call) takeUmask() error {
	return c.callers.with(c.thread, func(known *caller) error {
		if known.umask >= 0 {
			unix.Umask(known.umask)
			if known == c.known {
				return nil
			}
			return unix.Fstatat(known.dir, "status", new(unix.Stat_t), 0) // whether it is still that thread
		}
		status := statusOf(int(c.thread))
		umask, err := strconv.ParseUint(status.field("Umask"), 8, 32)
		if err != nil {
			return errors.Join(unix.ESRCH, err)
		}
		if status.field("Threads") == "1" || !c.callers.setUmask[status.field("Tgid")] {
			known.umask = int(umask)
		}
		unix.Umask(int(umask))
		return nil
	})
}

// status is what /proc says of a thread. It is empty for one that has ended.
type status string

func statusOf(thread int) status {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(thread) + "/status")
	return status(text)
}

func (s status) field(name string) string {
	_, value, _ := strings.Cut(string(s), "\n"+name+":\t")
	value, _, _ = strings.Cut(value, "\n")
	return value
}
