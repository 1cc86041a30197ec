package audit

import (
	"sync"
	"time"
)

// Where calls overlap and end in quick succession, an outcome waits to share a
// later line's lock and write. A decision never waits.
const maxHold = 2 * time.Millisecond

// heldOutcomes has a lock of its own, so that a reply is not kept behind a write.
type heldOutcomes struct {
	mu     sync.Mutex
	lines  batch
	last   time.Time
	due    bool // a flush will come
	closed bool
}

// batch is the bodies of some lines, in memory that can be used again.
type batch struct {
	bodies []fields
	text   []byte // what bodies point into
}

func (b *batch) add(body fields) {
	b.text = append(b.text, body...)
	b.bodies = append(b.bodies, b.text[len(b.text)-len(body):])
}

// hold reports whether it has taken the outcome.
func (l *Log) hold(body fields, now time.Time) bool {
	h := &l.held
	h.mu.Lock()
	defer h.mu.Unlock()
	pause := now.Sub(h.last)
	if h.last = now; pause > maxHold || h.closed {
		return false
	}
	if h.lines.add(body); !h.due {
		h.due = true
		time.AfterFunc(maxHold, func() {
			h.mu.Lock()
			h.due = false
			h.mu.Unlock()
			l.mu.Lock()
			defer l.mu.Unlock()
			_, _ = l.append(time.Now().Add(lockWait)) // a fault that lasts denies the next call, and says why
		})
	}
	return true
}

// exchange takes what is held, and leaves the memory of spare in its place.
func (h *heldOutcomes) exchange(spare batch) batch {
	h.mu.Lock()
	defer h.mu.Unlock()
	taken := h.lines
	h.lines = batch{spare.bodies[:0], spare.text[:0]}
	return taken
}

func (h *heldOutcomes) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
}
