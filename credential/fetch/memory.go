package fetch

import (
	"context"
	"sync"
	"time"
)

// MemoryStore is a Store for one short-lived process, which never forgets a proof. The zero value is empty.
type MemoryStore struct {
	mu      sync.Mutex
	entries map[Token]Entry
	proofs  map[string]bool
}

// Put makes token fetch entry.
func (s *MemoryStore) Put(token Token, entry Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries == nil {
		s.entries, s.proofs = map[Token]Entry{}, map[string]bool{}
	}
	s.entries[token] = entry
}

// Revoke makes the next fetch with token a 404.
func (s *MemoryStore) Revoke(token Token) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.entries, token)
}

// Lookup implements Store.
func (s *MemoryStore) Lookup(_ context.Context, token Token) (Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, ok := s.entries[token]
	if !ok {
		return Entry{}, ErrRevoked
	}
	return entry, nil
}

// Spend implements Store.
func (s *MemoryStore) Spend(_ context.Context, _, proofID string, _ time.Time) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.proofs[proofID]
	s.proofs[proofID] = true
	return !seen, nil
}
