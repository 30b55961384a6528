package rf

import (
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Using returns a reducer that needs a resource, such as a transaction. Each run
// calls open as it starts, and runs the reducer that it returns. Unless open has
// failed, end is called once, however the run ends. Its ok is true only if the whole
// run has its result, that of any reducer beside this one included: commit then, and
// otherwise roll back. An error from end fails the run.
//
// Under xf.Fold, open is called once for the whole fold, and its reducer must be one that Fold
// takes. The state of a Using cannot be merged or stored.
//
// Nested ones are ended innermost first, and others in order. If one fails, the later ones
// are not ok, but the earlier ones cannot be undone. [ToFile] renames its file in the same
// order, with one exception, which lets a run complete all its files before it replaces
// any: a Using that is inside a ToFile, and has none inside it, ends before the first rename.
//
// Under xf.GroupAdjacent and spill.GroupBy each group is a run of its own, which commits
// when that group ends. To commit all groups or none, use [Route].
func Using[T, R any](open func() (r Reducer[T, R], end func(ok bool) error, err error)) Reducer[T, R] {
	arg.Func(open != nil, "rf.Using")
	return using("rf.Using", func(_ reducers.Env, held *reducers.Resource) (Reducer[T, R], error) {
		r, end, err := open()
		if err == nil {
			held.End = end
		}
		return r, err
	})
}

// Route is [GroupBy] with a reducer of its own for each key, which r makes when the
// key first appears: a file for each day, say. All of them run until the end, so each holds its
// buffers, but a [ToFile] needs no descriptor of its own. For xf.Fold, put it inside [InOrder].
func Route[T any, K comparable, R any](key func(T) K, r func(K) Reducer[T, R]) Reducer[T, map[K]R] {
	const fn = "rf.Route"
	arg.Func(key != nil && r != nil, fn)
	return asReducer(reducers.New(stages.Traits{Name: fn, Serial: &stages.NotParallel{Name: fn, Reducer: true}}, func(env reducers.Env, at *int) reducers.States[T, map[K]R] {
		var latest K
		return valid(fn, GroupBy(
			func(v T) K {
				latest = key(v)
				return latest
			},
			using(fn, func(reducers.Env, *reducers.Resource) (Reducer[T, R], error) { return r(latest), nil }),
		)).States(env, at)
	}))
}

// using returns the reducer whose runs each call open. What that puts in its argument is
// ended with the run, even if it then panics.
func using[T, R any](name string, open func(reducers.Env, *reducers.Resource) (Reducer[T, R], error)) Reducer[T, R] {
	return asReducer(reducers.New(reducers.SharedTraits(name), func(env reducers.Env, at *int) reducers.States[T, R] {
		return &uses[T, R]{name: name, open: open, env: env, at: at}
	}))
}

// uses are the states of a Using. Each slot has a reducer of its own, with one slot.
type uses[T, R any] struct {
	reducers.NoQueue[T]
	name string
	open func(reducers.Env, *reducers.Resource) (Reducer[T, R], error)
	env  reducers.Env
	at   *int
	all  []*use[T, R]
}

type use[T, R any] struct {
	held   reducers.Resource
	states reducers.States[T, R] // nil if the reducer could not be started
	slot   int                   // always 0
	step   func(T) error
}

func (s *uses[T, R]) Add() (err error) {
	u := new(use[T, R])
	s.all = append(s.all, u)
	inner := reducers.Share(s.env, func() *reducers.Reducer[T, R] {
		var r reducers.Reducer[T, R]
		r, err = s.openReducer(&u.held)
		return &r
	})
	if err != nil {
		return err
	}
	u.states = inner.States(s.env, &u.slot)
	u.step = u.states.Consumer().Step
	return u.states.Add()
}

func (s *uses[T, R]) openReducer(held *reducers.Resource) (inner reducers.Reducer[T, R], _ error) {
	r, err := s.open(s.env, held)
	if err == ErrStop {
		return inner, fmt.Errorf("%s: open cannot stop the run, since there would be no result: %v", s.name, err)
	} else if err != nil {
		return inner, err
	}
	inner = valid(s.name, r)
	if fold, traits := s.env.Fold, inner.Traits; fold != nil {
		if fold.Keys = max(fold.Keys, traits.Keys); traits.Serial != nil {
			return inner, fmt.Errorf("xf.Fold: inside %s, %w", s.name, traits.Serial)
		}
	}
	return inner, inner.Traits.Err
}

func (s *uses[T, R]) Consumer() stages.Consumer[T] {
	return stages.Consumer[T]{Step: func(v T) error { return s.all[*s.at].step(v) }}
}

// Merge is called only by a fold, in which there is one slot.
func (s *uses[T, R]) Merge(right reducers.States[T, R], targets reducers.Targets, stop func(int)) error {
	return s.all[0].states.Merge(reducers.SameType[*uses[T, R]](right).all[0].states, targets, stop)
}

// Serialize is never called, since a reducer that cannot combine is refused first.
func (s *uses[T, R]) Serialize(c reducers.StateCodec, _ []int32) { c.Check(false) }

func (s *uses[T, R]) Result(slot int) (R, error) {
	u := s.all[slot]
	result, err := u.states.Result(0)
	if err == nil && u.held.File != nil {
		err = u.held.File.Flush()
	}
	u.held.HasResult = err == nil
	return result, err
}

func (s *uses[T, R]) Close(held *reducers.Resources) error {
	return errs.CloseAll(len(s.all), func(i int) error {
		u := s.all[i]
		defer held.Add(u.held, held.Len())
		if u.states == nil {
			return nil
		}
		return u.states.Close(held)
	})
}
