package ui

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wombat/wombat/gateway/audit"
)

const verifyInterval = time.Second

// Chain says whether the audit log is intact.
type Chain struct {
	Checking bool `json:"checking"` // the first pass is still under way
	audit.Report
	Error string `json:"error,omitzero"`
}

// chainWatch verifies the log in the background. It also remembers the last
// line that it saw, since what is left of a log that was cut is still a chain.
type chainWatch struct {
	path   string
	latest atomic.Pointer[Chain]

	verifying sync.Mutex
	verifier  *audit.Verifier
	verified  time.Time
	seenSeq   uint64
	seenHash  string
	cut       bool
}

func newChainWatch(path string) *chainWatch {
	w := &chainWatch{path: path, verifier: audit.NewVerifier(path)}
	w.latest.Store(&Chain{Checking: true})
	return w
}

// look returns the last result at once, and starts the next pass if it is due.
func (w *chainWatch) look(ctx context.Context) Chain {
	if w.verifying.TryLock() {
		go func() {
			defer w.verifying.Unlock()
			if time.Since(w.verified) >= verifyInterval {
				w.verify(ctx)
				w.verified = time.Now()
			}
		}()
	}
	return *w.latest.Load()
}

func (w *chainWatch) verify(ctx context.Context) {
	report, err := w.verifier.Advance(ctx)
	if err == nil && report.Broken == nil {
		report.Broken, err = w.findCut(&report)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		w.latest.Store(&Chain{Error: err.Error()})
	default:
		w.latest.Store(&Chain{Report: report})
	}
}

// findCut goes on naming a line that has gone, until the log ends in it again.
func (w *chainWatch) findCut(report *audit.Report) (*audit.Break, error) {
	switch {
	case report.Head == w.seenHash:
		w.cut = false
	case !w.cut && w.seenSeq > 0 && w.seenSeq >= report.FirstSeq: // older files may be deleted
		_, link, err := audit.LineAt(w.path, w.seenSeq)
		if err != nil {
			return nil, err
		}
		w.cut = link.Hash.String() != w.seenHash
	}
	if w.cut {
		const reason = "of the chain was here earlier, and is gone: the log was cut, deleted or replaced"
		return &audit.Break{File: w.path, Line: int(w.seenSeq), Reason: reason}, nil
	}
	if report.Lines > 0 {
		w.seenSeq, w.seenHash = report.FirstSeq+report.Lines-1, report.Head
	}
	return nil, nil
}
