package rf

import (
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/reducers"
	"github.com/transduce/transduce/internal/run"
)

// Using returns a reducer that needs a resource, such as a transaction. Each run
// calls open as it starts, and runs the reducer that it returns. Unless open has
// failed, end is called once, however the run ends. Its ok is true only if the whole
// run has its result, that of any reducer beside this one included: commit then, and
// otherwise roll back. An error from end fails the run. Using cannot combine.
//
// Several are ended in order. If one fails, the later ones are not ok, but the
// earlier ones cannot be undone. Under xf.GroupAdjacent and spill.GroupBy each group is a
// run of its own, which commits when that group ends. To commit all groups or none, use [Route].
func Using[T, R any](open func() (r Reducer[T, R], end func(ok bool) error, err error)) Reducer[T, R] {
	arg.Func(open != nil, "rf.Using")
	return using("rf.Using", open)
}

// Route is [GroupBy] with a reducer of its own for each key, which r makes when the
// key first appears: a file for each day, say. All of them run until the end, so with
// [ToFile] as many files are open as there are keys. Route cannot combine.
func Route[T any, K comparable, R any](key func(T) K, r func(K) Reducer[T, R]) Reducer[T, map[K]R] {
	const fn = "rf.Route"
	arg.Func(key != nil && r != nil, fn)
	return asReducer(reducers.New(serial(fn), func(halt *halting.Signal, at *int) reducers.States[T, map[K]R] {
		var latest K
		return GroupBy(
			func(v T) K {
				latest = key(v)
				return latest
			},
			using(fn, func() (Reducer[T, R], func(bool) error, error) { return r(latest), nil, nil }),
		).valid(fn).States(halt, at)
	}))
}

func serial(name string) run.Traits {
	return run.Traits{Name: name, Serial: &run.Obstacle{Name: name, Reducer: true}}
}

func using[T, R any](name string, open func() (Reducer[T, R], func(bool) error, error)) Reducer[T, R] {
	return asReducer(reducers.New(serial(name), func(halt *halting.Signal, at *int) reducers.States[T, R] {
		return &uses[T, R]{name: name, open: open, halt: halt, at: at}
	}))
}

// uses are the runs of a Using. Each has a reducer of its own, with one slot.
type uses[T, R any] struct {
	name string
	open func() (Reducer[T, R], func(bool) error, error)
	halt *halting.Signal
	at   *int
	all  []*use[T, R]
}

type use[T, R any] struct {
	end       func(ok bool) error   // may be nil
	states    reducers.States[T, R] // nil if the reducer could not be started
	slot      int                   // always 0
	step      func(T) error
	hasResult bool
}

func (s *uses[T, R]) Add() error {
	r, end, err := s.open()
	if err == ErrStop {
		return fmt.Errorf("%s: open cannot stop the run, since there would be no result: %v", s.name, err)
	} else if err != nil {
		return err
	}
	u := &use[T, R]{end: end}
	s.all = append(s.all, u)
	inner := r.valid(s.name)
	if err := inner.Traits().Err; err != nil {
		return err
	}
	u.states = inner.States(s.halt, &u.slot)
	u.step = u.states.Inlet().Step
	return u.states.Add()
}

func (s *uses[T, R]) Inlet() run.Inlet[T] {
	return run.Inlet[T]{Step: func(v T) error { return s.all[*s.at].step(v) }}
}

func (s *uses[T, R]) Merge(reducers.States[T, R], reducers.Targets, func(int)) error {
	return serial(s.name).Serial
}

// Serialize is never called, since a reducer that cannot combine is refused first.
func (s *uses[T, R]) Serialize(c reducers.StateCodec, _ int) { c.Check(false) }

func (s *uses[T, R]) Result(slot int) (R, error) {
	result, err := s.all[slot].states.Result(0)
	s.all[slot].hasResult = err == nil
	return result, err
}

// Close closes the reducer of each run, and then ends its resource.
func (s *uses[T, R]) Close(ok bool) error {
	return errs.CloseInTurn(2*len(s.all), ok, func(i int, ok bool) error {
		u := s.all[i/2]
		ok = ok && u.hasResult // which it lacks if an OrElse has made up the run's
		if i%2 == 0 && u.states != nil {
			return u.states.Close(ok)
		} else if i%2 == 1 && u.end != nil {
			return u.end(ok)
		}
		return nil
	})
}
