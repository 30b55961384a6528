package cancel

import "sync"

// runValues has at most one value of each type.
type runValues struct {
	mu     sync.Mutex
	values []any
}

// PerRun returns the one V that a run has, on all its goroutines and in all the runs of its groups. That begins as
// the zero value. With no Signal it returns a new one.
func PerRun[V any](h *Signal) *V {
	if h == nil {
		return new(V)
	}
	h.run.mu.Lock()
	defer h.run.mu.Unlock()
	for _, value := range h.run.values {
		if v, ok := value.(*V); ok {
			return v
		}
	}
	v := new(V)
	h.run.values = append(h.run.values, v)
	return v
}

// PairByPosition returns the Signal for a source whose nth element is paired with the nth of another.
func (h *Signal) PairByPosition() *Signal {
	paired := h.derive()
	paired.byPosition = true
	return paired
}

// IsPairedByPosition reports whether to pass over a record would give all later ones the wrong partner.
func (h *Signal) IsPairedByPosition() bool { return h != nil && h.byPosition }
