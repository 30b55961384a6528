package rf

import (
	"fmt"
	"sync"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/reducers"
)

// Claim returns r, for a [Using] of your own that replaces the given output, such as an object in a store. A run fails if it
// starts two reducers that claim equal outputs, even in different groups, chunks or windows, since one would replace what the other
// wrote. [ToFile] makes such a check by itself. The run holds every output that was claimed, and the error prints it with %v.
func Claim[T, R any, K comparable](output K, r Reducer[T, R]) Reducer[T, R] {
	const fn = "rf.Claim"
	valid(fn, r)
	return renamed(r.String(), using(fn, func(env reducers.Env, _ *reducers.Resource) (Reducer[T, R], error) {
		if !cancel.PerRun[claims[K]](env.Scope).add(output) {
			return r, fmt.Errorf("writing %v: this run writes it twice, so one output would be lost; give each a name of its own, as with rf.Route", output)
		}
		return r, nil
	}))
}

// claims has the outputs that a run has claimed.
type claims[K comparable] struct {
	mu      sync.Mutex
	outputs map[K]bool
}

// add reports whether output is new.
func (c *claims[K]) add(output K) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outputs == nil {
		c.outputs = map[K]bool{}
	}
	taken := c.outputs[output]
	c.outputs[output] = true
	return !taken
}
