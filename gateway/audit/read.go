package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/internal/hint"
)

// errEnough ends a walk early.
var errEnough = errors.New("enough lines")

// maxUnmatched bounds the outcomes that Last holds while it looks for their decisions.
const maxUnmatched = 4096

// Last returns the last n decisions that filter chooses, oldest first and with
// their outcomes, and a Follower of what comes after them. It reads from the
// end, so the size of the log does not matter. A missing log is an empty one.
func Last(path string, filter Filter, n int) ([]Entry, *Follower, error) {
	follower := Follow(path, filter)
	var found []Entry
	var outcomes outcomeIndex
	err := walkBack(path, filter.Since, &follower.cursor, func(line []byte, l auditlog.Link, body fields) error {
		if follower.last.Seq == 0 {
			follower.last = l
		}
		if len(found) >= n {
			return errEnough
		}
		if isOutcome(body) {
			outcomes.add(line, body)
		} else if filter.matches(l, body) {
			if e, ok := decode(line); ok {
				e.Outcome = outcomes.find(&e)
				found = append(found, e)
			}
		}
		return nil
	})
	slices.Reverse(found)
	return found, follower, err
}

// Find returns the decision with the given seq.
func Find(path string, seq uint64) (*Entry, error) {
	const listed = "\nhint: `wombat audit` lists calls with their numbers"
	line, link, err := LineAt(path, seq)
	if err != nil {
		return nil, err
	}
	e, decoded := decode(line)
	switch {
	case line == nil:
		return nil, hint.Errorf("%s has no line with seq %d"+listed, path, seq)
	case !decoded || !link.Intact(line):
		return nil, hint.Errorf("the line with seq %d was edited"+listed, seq)
	case !e.IsDecision():
		return nil, hint.Errorf("the line with seq %d is not a decision"+listed, seq)
	}
	return &e, nil
}

// LineAt returns the line with the given seq, or nil if there is none.
func LineAt(path string, seq uint64) (found []byte, link auditlog.Link, err error) {
	err = walkBack(path, time.Time{}, new(cursor), func(line []byte, l auditlog.Link, _ fields) error {
		if l.Seq > seq {
			return nil
		}
		if l.Seq == seq {
			found, link = line, l
		}
		return errEnough
	})
	return found, link, err
}

// walkBack visits chained lines from the last one back, and sets end to the place after it.
func walkBack(path string, since time.Time, end *cursor, visit func(line []byte, l auditlog.Link, body fields) error) error {
	s, err := takeSnapshot(path)
	defer s.close()
	for i := len(s) - 1; i >= 0 && err == nil; i-- {
		// A clock can jump, so an old line does not end the search; an old file does.
		if s[i].live == nil && end.offset > 0 && s[i].info.ModTime().Before(since) {
			break
		}
		err = s[i].read(func(file *os.File) error { return walkFileBack(file, s[i].info.Size(), end, visit) })
	}
	return readFault(path, err)
}

func walkFileBack(file *os.File, size int64, end *cursor, visit func(line []byte, l auditlog.Link, body fields) error) error {
	lines := newBackward(file, size)
	fragment, err := lines.previous()
	for err == nil {
		var line []byte
		if line, err = lines.previous(); err != nil {
			break
		}
		if end.offset == 0 {
			end.pass(append(bytes.Clone(line), '\n'))
			end.offset = size - int64(len(fragment))
		}
		line = bytes.TrimSpace(line)
		if l, body, ok := auditlog.Parse(line); ok {
			err = visit(line, l, body)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func readFault(path string, err error) error {
	if err == nil || errors.Is(err, errEnough) {
		return nil
	}
	return fmt.Errorf("cannot read the audit log %s: %w", path, err)
}

// isOutcome looks for the digest that only an outcome ends with.
func isOutcome(body fields) bool {
	const digestField = len(`,"sha256":""`) + len(auditlog.Digest{})
	return len(body) > digestField && bytes.HasPrefix(body[len(body)-digestField:], []byte(`,"sha256":"`))
}

// outcomeIndex holds undecoded outcome lines by the seq or the call id that they name.
// A call ends soon after it starts, so the older half can be dropped now and then.
type outcomeIndex struct{ recent, older map[string][]byte }

func (x *outcomeIndex) add(line []byte, body fields) {
	if x.recent == nil || len(x.recent) == maxUnmatched {
		x.recent, x.older = map[string][]byte{}, x.recent
	}
	if _, rest, ok := bytes.Cut(body, []byte(`,"decision_seq":`)); ok {
		seq, _, _ := bytes.Cut(rest, []byte(","))
		x.recent[string(seq)] = bytes.Clone(line)
	} else {
		x.recent["id "+auditlog.Peek(body, "call_id")] = bytes.Clone(line)
	}
}

func (x *outcomeIndex) find(decision *Entry) *Entry {
	seq, id := fmt.Sprint(decision.Seq), "id "+decision.CallID
	for _, line := range [...][]byte{x.recent[seq], x.recent[id], x.older[seq], x.older[id]} {
		if line == nil {
			continue
		}
		if outcome, ok := decode(line); ok && outcome.Ends(decision) {
			return &outcome
		}
	}
	return nil
}

// Follower reads the log forward, across rotations. It holds no file open.
type Follower struct {
	path   string
	filter Filter
	cursor cursor
	seen   fs.FileInfo
	last   auditlog.Link
}

// Follow returns a Follower that starts at the first line.
func Follow(path string, filter Filter) *Follower {
	return &Follower{path: path, filter: filter}
}

// maxBatch bounds the memory of one Next.
const maxBatch = 4096

// Next returns the chosen decisions, and all outcomes, that follow those it has
// returned. It does not wait: no entries means that it has reached the end,
// which costs one stat. If the log is replaced, it starts on the new one.
func (f *Follower) Next() ([]Entry, error) {
	now, same := unchanged(f.path, f.seen)
	if same {
		return nil, nil
	}
	s, err := takeSnapshot(f.path)
	if err != nil {
		return nil, readFault(f.path, err)
	}
	defer s.close()
	rest, _ := s.seek(&f.cursor)
	var batch []Entry
	err = rest.forward(&f.cursor, func(_ part, line []byte) error {
		if len(batch) == maxBatch {
			return errEnough
		}
		if e, ok := f.choose(line); ok {
			batch = append(batch, e)
		}
		return nil
	})
	if err == nil {
		f.seen = now
	}
	return batch, readFault(f.path, err)
}

func (f *Follower) choose(line []byte) (Entry, bool) {
	whole := bytes.HasSuffix(line, []byte{'\n'})
	line = bytes.TrimSpace(line)
	l, body, ok := auditlog.Parse(line)
	// After an edit the whole log is read again, and what was returned before is passed over.
	if !ok || !whole || l.Seq <= f.last.Seq && !l.Time.After(f.last.Time) {
		return Entry{}, false
	}
	f.last = l
	if isOutcome(body) && !l.Time.Before(f.filter.Since) || f.filter.matches(l, body) {
		return decode(line)
	}
	return Entry{}, false
}
