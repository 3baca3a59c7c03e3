package azure

import (
	"context"
	"sync"
	"time"
)

// A memo computes each key's value once, however many ask at the same time.
// The zero memo is ready to use.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*memoEntry[V]
}

type memoEntry[V any] struct {
	turn    chan struct{} // held while the fields below are used
	value   V
	expires time.Time
}

// forever outlasts any run.
const forever = 365 * 24 * time.Hour

// get returns the key's value, which compute makes and gives a lifetime. A
// value whose caller was cancelled is not kept, so the next caller makes its own.
func (m *memo[K, V]) get(ctx context.Context, key K, compute func() (V, time.Duration)) (V, error) {
	entry := m.entry(key)
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if time.Now().Before(entry.expires) {
		return entry.value, nil
	}
	value, lifetime := compute()
	if ctx.Err() == nil {
		entry.value, entry.expires = value, time.Now().Add(lifetime)
	}
	return value, ctx.Err()
}

func (m *memo[K, V]) entry(key K) *memoEntry[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[K]*memoEntry[V]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &memoEntry[V]{turn: make(chan struct{}, 1)}
	}
	return m.entries[key]
}
