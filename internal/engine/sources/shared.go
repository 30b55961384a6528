package sources

import (
	"iter"
	"sync"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Shared is what the parts of one fold have in common and keep open, such as their files. The zero value has nothing.
type Shared struct {
	mu   sync.Mutex
	open map[*Hold]bool
}

// A Hold keeps one such thing open while anything uses it.
type Hold struct {
	in      *Shared
	users   int
	release func() error
}

// Hold returns a Hold whose one user is the caller.
func (s *Shared) Hold(release func() error) *Hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[*Hold]bool{}
	}
	h := &Hold{in: s, users: 1, release: release}
	s.open[h] = true
	return h
}

// add changes the number of users, and reports whether any is left.
func (h *Hold) add(users int) bool {
	h.in.mu.Lock()
	defer h.in.mu.Unlock()
	if h.users += users; h.users == 0 {
		delete(h.in.open, h)
	}
	return h.users > 0
}

// Close notes that one user is done. The last releases the thing.
func (h *Hold) Close() error {
	if h.add(-1) {
		return nil
	}
	return h.release()
}

// Close releases what is left once the workers have ended, because some of its parts were never read.
func (s *Shared) Close() error {
	var left []*Hold
	for h := range s.open {
		left = append(left, h)
	}
	return errs.CloseAll(len(left), func(i int) error { return left[i].release() })
}

// Holding returns parts, each of which is a user of h until it has been read. It takes over the caller's use.
//
//go:noinline
func Holding[T any](h *Hold, parts iter.Seq[Part[T]]) iter.Seq[Part[T]] {
	return func(yield func(Part[T]) bool) {
		wanted := true
		parts(func(part Part[T]) bool {
			h.add(1)
			push := part.Push
			part.Push = func(scope *cancel.Scope, in stages.Consumer[T]) (err error) {
				defer errs.CloseInto(&err, h.Close)
				return push(scope, in)
			}
			wanted = yield(part)
			return wanted
		})
		if err := h.Close(); err != nil && wanted {
			yield(Failing[T](err))
		}
	}
}
