// Package steady keeps contained programs from changing where a path leads while something outside the sandbox uses it.
//
// A CLI's own file tools, and the commands that leave the sandbox, open their paths some time after the hook has checked
// them. A contained program could put a link to a secret there in between. So the check looks at the disk through a
// Hold, and until the call ends, the broker adds, moves and removes no link or directory where the check has looked.
package steady

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/wombat/wombat/permission/resolve"
)

// These end the holds of calls whose end no hook reports, as when a person declines the CLI's own prompt.
const (
	maxHold  = time.Minute
	maxHolds = 256
)

// Paths is the holds of one keeper. It is safe for concurrent use, and the zero value is ready.
type Paths struct {
	mu    sync.Mutex // held during each look and each change, so that neither falls in the middle of the other
	holds []*Hold
}

// Hold is the disk for the check of one call.
type Hold struct {
	resolve.FS
	paths *Paths
	call  string

	seen     map[string]bool // true if all below the path is held too
	until    time.Time
	released chan struct{}
}

// Hold returns the disk on which to check a call. It holds what it is asked about until Release.
func (p *Paths) Hold(call string) *Hold {
	return &Hold{FS: resolve.Disk, paths: p, call: call, seen: map[string]bool{}, released: make(chan struct{})}
}

// Lstat implements resolve.FS. Nothing is looked up below a name that is missing, so all of that is held.
func (h *Hold) Lstat(name string) (fs.FileInfo, error) {
	h.paths.mu.Lock()
	defer h.paths.mu.Unlock()
	info, err := h.FS.Lstat(name)
	h.note(name, err != nil)
	return info, err
}

// ReadDir implements resolve.FS.
func (h *Hold) ReadDir(name string) ([]fs.DirEntry, error) {
	h.paths.mu.Lock()
	h.note(path.Clean(name), true)
	h.paths.mu.Unlock()
	return h.FS.ReadDir(name)
}

// note starts the hold anew if it has run out, as it may have before the second check of an approved call.
func (h *Hold) note(name string, withAllBelow bool) {
	if h.seen == nil { // it was released
		return
	}
	h.seen[name] = h.seen[name] || withAllBelow
	now := time.Now()
	if !now.Before(h.until) {
		others := slices.DeleteFunc(h.paths.holds, func(other *Hold) bool { return other == h })
		others = append(others, h)
		h.paths.holds = others[max(0, len(others)-maxHolds):]
	}
	h.until = now.Add(maxHold)
}

func (p *Paths) dropOld() {
	now := time.Now()
	p.holds = slices.DeleteFunc(p.holds, func(h *Hold) bool { return !now.Before(h.until) })
}

func (h *Hold) covers(name string) bool {
	_, isSeen := h.seen[name]
	for dir := name; !isSeen && dir != "/"; {
		dir = path.Dir(dir)
		isSeen = h.seen[dir]
	}
	return isSeen
}

// Release ends this hold.
func (h *Hold) Release() {
	h.paths.mu.Lock()
	defer h.paths.mu.Unlock()
	h.release()
}

func (h *Hold) release() {
	if h.seen != nil {
		h.seen = nil
		close(h.released)
		h.paths.holds = slices.DeleteFunc(h.paths.holds, func(other *Hold) bool { return other == h })
	}
}

// Release ends the hold of a call that is over. Of several calls that cannot be told apart, it ends the oldest.
func (p *Paths) Release(call string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropOld()
	i := slices.IndexFunc(p.holds, func(h *Hold) bool { return h.call == call })
	if i >= 0 {
		p.holds[i].release()
	}
}

// Change runs change, unless one of the absolute paths is held. Then it returns a function that waits for that hold.
func (p *Paths) Change(names []string, change func()) (wait func(context.Context) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropOld()
	i := slices.IndexFunc(p.holds, func(h *Hold) bool { return slices.ContainsFunc(names, h.covers) })
	if i < 0 {
		change()
		return nil
	}
	released, until := p.holds[i].released, p.holds[i].until
	return func(ctx context.Context) error {
		select {
		case <-released:
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
		}
		return ctx.Err()
	}
}
