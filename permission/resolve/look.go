package resolve

import (
	"sync/atomic"
	"time"
)

// LookLifetime is how long after an edit of the policy a contained program may still be decided by the old one.
const LookLifetime = 2 * time.Millisecond

// Look shares one look at the policy's files among the Frequent calls of the next LookLifetime. Every other call
// looks afresh. The zero value is ready.
type Look[T any] struct{ last atomic.Pointer[lookedAt[T]] }

type lookedAt[T any] struct {
	value T
	began time.Time
}

// Get returns what look does, or for a frequent call what it has just returned.
func (l *Look[T]) Get(frequent bool, look func() (T, error)) (T, error) {
	if last := l.last.Load(); frequent && last != nil && time.Since(last.began) < LookLifetime {
		return last.value, nil
	}
	l.last.Store(nil)
	began := time.Now()
	value, err := look()
	if err == nil && frequent {
		l.last.Store(&lookedAt[T]{value, began})
	}
	return value, err
}
