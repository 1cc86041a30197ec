package secret

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	// minRedacted keeps a value such as "1" from being replaced everywhere.
	minRedacted = 4
	// maxValues is how many of a secret's latest values are searched for. A command gives a new one now and then.
	maxValues = 8
)

// swap is a spelling of a value, and what stands in for it.
type swap struct{ value, standIn []byte }

// remember has a value of a secret replaced from now on.
func (s *Store) remember(e *entry, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(value) < minRedacted || slices.Contains(e.values, value) {
		return
	}
	e.values = append(e.values[max(0, len(e.values)+1-maxValues):], value)
	s.seen = nil // streams under way keep the list that they have
	for _, e := range s.secrets {
		for _, value := range e.values {
			for _, spelling := range spellings(value) {
				s.seen = append(s.seen, swap{[]byte(spelling), []byte(Placeholder(e.name))})
			}
		}
	}
}

// spellings returns a value as it is, as a URL or JSON would escape it, and as it may lie inside base64.
func spellings(value string) []string {
	inJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
	all := []string{value, url.QueryEscape(value), inJSON, strings.ReplaceAll(inJSON, "/", `\/`)}
	for skipped := range 3 { // base64 takes three bytes at a time, from wherever the whole text starts
		if rest := value[skipped:]; len(rest) >= 9 {
			all = append(all, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// redactor replaces values with their placeholders.
type redactor []swap

// redactor returns nil if no value is known. It reads the sources that need no command,
// since a server may return what it was sent in an earlier run.
func (s *Store) redactor() redactor {
	if s.IsEmpty() {
		return nil
	}
	s.readOnce.Do(func() {
		for _, e := range s.secrets {
			if e.Command == "" {
				_, _ = s.value(context.Background(), e) // a request that needs it gets the error
			}
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// Redact replaces each known value in text with its placeholder.
func (s *Store) Redact(text string) string { return s.redactor().replace(text) }

func (r redactor) replace(text string) string {
	if !slices.ContainsFunc(r, func(s swap) bool { return len(text) >= len(s.value) }) {
		return text
	}
	whole := stream{redactor: r}
	return string(whole.pass([]byte(text), true))
}

func (r redactor) replaceIn(header http.Header) {
	for _, values := range header {
		for i := range values {
			values[i] = r.replace(values[i])
		}
	}
}

// stream redacts text that comes in pieces. It holds back only an end that could be the start of a value.
type stream struct {
	redactor redactor
	held     []byte
}

// pass returns what can go on, given the next piece. Most pieces hold no value, and are returned without a copy.
func (s *stream) pass(piece []byte, isLast bool) (passed []byte) {
	text := piece
	if len(s.held) > 0 {
		text = slices.Concat(s.held, piece)
	}
	undecided := len(text)
	if !isLast {
		undecided = s.redactor.unfinished(text)
	}
	next := make([]int, len(s.redactor)) // where each value is next found; each part of text is searched once for it
	for i := range next {
		next[i] = -1
	}
	done := 0
	for {
		first, start := swap{}, undecided
		for i, candidate := range s.redactor {
			if next[i] < done {
				next[i] = indexFrom(text, done, candidate.value)
			}
			if next[i] < start || next[i] == start && first.value != nil && len(candidate.value) > len(first.value) {
				first, start = candidate, next[i]
			}
		}
		if first.value == nil {
			break
		}
		passed = append(append(passed, text[done:start]...), first.standIn...)
		done = start + len(first.value)
	}
	undecided = max(undecided, done)
	s.held = append(s.held[:0], text[undecided:]...)
	if done == 0 {
		return text[:undecided]
	}
	return append(passed, text[done:undecided]...)
}

// indexFrom returns where value is first found at or after from, or the end of text.
func indexFrom(text []byte, from int, value []byte) int {
	if at := bytes.Index(text[from:], value); at >= 0 {
		return from + at
	}
	return len(text)
}

// unfinished returns where the longest end of text starts that is the start of a value, but not all of it.
func (r redactor) unfinished(text []byte) int {
	start := len(text)
	for _, s := range r {
		for at := max(0, len(text)-len(s.value)+1); at < start; at++ {
			if text[at] == s.value[0] && bytes.HasPrefix(s.value, text[at:]) {
				start = at
			}
		}
	}
	return start
}

// Filter returns a function that redacts a command's output piece by piece, or nil if there are no secrets.
// It holds back what could be the start of a value until more comes, or until it is told to flush.
func (s *Store) Filter() func(piece []byte, flush bool) []byte {
	if s.IsEmpty() {
		return nil
	}
	var output stream
	return func(piece []byte, flush bool) []byte {
		output.redactor = s.redactor()
		return output.pass(piece, flush)
	}
}
