package testbed

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// StateServer is a Terraform http backend on loopback, with locking.
type StateServer struct {
	URL string

	mu     sync.Mutex
	state  []byte
	lock   []byte // the holder's lock info
	writes int
	before map[string]func()
}

// NewStateServer starts an empty backend that stops when the test ends.
func NewStateServer(t testing.TB) *StateServer {
	s := &StateServer{before: map[string]func(){}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/state"
	return s
}

// Block returns the configuration that selects this backend.
func (s *StateServer) Block() string {
	return fmt.Sprintf(`terraform {
  backend "http" {
    address        = %[1]q
    lock_address   = %[1]q
    unlock_address = %[1]q
  }
}
`, s.URL)
}

// State returns the stored bytes.
func (s *StateServer) State() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return bytes.Clone(s.state)
}

// SetState stores bytes as another writer would, whoever holds the lock.
func (s *StateServer) SetState(state []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = bytes.Clone(state)
}

// Writes counts the states that engines have stored.
func (s *StateServer) Writes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes
}

// Lock makes someone else hold the lock since the given time.
func (s *StateServer) Lock(who string, since time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lock = fmt.Appendf(nil, `{"ID": "11111111-2222-3333-4444-555555555555", "Operation": "OperationTypeApply", "Who": %q, "Created": %q}`,
		who, since.UTC().Format(time.RFC3339))
}

// Unlock frees the lock.
func (s *StateServer) Unlock() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lock = nil
}

// Locked reports whether anyone holds the lock.
func (s *StateServer) Locked() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lock != nil
}

// Before runs f once, ahead of the next GET, POST, LOCK or UNLOCK. A SetState
// before LOCK is a concurrent write between a pull and a push.
func (s *StateServer) Before(method string, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before[method] = f
}

func (s *StateServer) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	hook := s.before[r.Method]
	delete(s.before, r.Method)
	s.mu.Unlock()
	if hook != nil {
		hook()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	id := r.URL.Query().Get("ID")
	lockedOut := s.lock != nil && (id == "" || !bytes.Contains(s.lock, []byte(id)))
	switch {
	case r.Method == http.MethodGet && s.state == nil:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodGet:
		_, _ = w.Write(s.state)
	case r.Method == "UNLOCK":
		s.lock = nil
	case lockedOut:
		w.WriteHeader(http.StatusLocked)
		_, _ = w.Write(s.lock)
	case r.Method == "LOCK":
		s.lock = body
	case r.Method == http.MethodPost:
		s.state = body
		s.writes++
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}
