package cancel

import (
	"sync"
	"sync/atomic"
)

// runValues has at most one value of each type.
type runValues struct {
	mu     sync.Mutex
	values []any
}

// PerRun returns the one V that a run has, on all its goroutines and in all the runs of its groups. That begins as
// the zero value. With no Scope it returns a new one.
func PerRun[V any](s *Scope) *V {
	if s == nil {
		return new(V)
	}
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	for _, value := range s.run.values {
		if v, ok := value.(*V); ok {
			return v
		}
	}
	v := new(V)
	s.run.values = append(s.run.values, v)
	return v
}

// PairByPosition returns the Scope for a source whose nth element is paired with the nth of another.
func (s *Scope) PairByPosition() *Scope {
	paired := s.derive()
	paired.pairing = new(Pairing)
	return paired
}

// A Pairing is one input of a zip, in which to pass over a record would give all later ones the wrong partner.
type Pairing struct {
	// Skipped is set to an error by a file that has ended with such a record, in case another file follows.
	Skipped atomic.Value
}

// Pairing returns the input of a zip that s is for, or nil.
func (s *Scope) Pairing() *Pairing {
	if s == nil {
		return nil
	}
	return s.pairing
}
