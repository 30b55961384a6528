package run

import (
	"cmp"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/errs"
)

// Traits is what is known of a stage or a reducer before it runs.
type Traits struct {
	Name string
	// Serial says what keeps it out of parallel runs, and what to do about
	// that. It is nil if nothing does.
	Serial *Obstacle
	// Err fails every run before anything is read.
	Err error
	// Keyed is set for a reducer that holds a table of keys. Every part of a fold
	// may then meet most keys, and all of those must be merged, one part at a time.
	Keyed bool
	// NeverStops is set for a reducer that is known to take all of its input.
	NeverStops bool
}

// Then returns the traits of t followed by next, under the given name.
func (t Traits) Then(next Traits, name string) Traits {
	return Traits{name, cmp.Or(t.Serial, next.Serial), cmp.Or(t.Err, next.Err), t.Keyed || next.Keyed, false}
}

// An Obstacle is the ErrNotParallel of one stage or reducer.
type Obstacle struct {
	Name    string
	Reducer bool
}

func (o *Obstacle) Error() string {
	if o.Reducer {
		return "the reducer " + o.Name + " " + errs.ErrNotParallel.Error() + ", because it cannot combine partial results: " +
			"use xf.Transduce (with xf.Parallel around a slow stage), or give an rf.New or rf.Try a WithCombine"
	}
	return "the stage " + o.Name + " " + errs.ErrNotParallel.Error() + ", because it keeps state between elements: " +
		"use xf.Transduce in place of xf.Fold, and keep it outside xf.Parallel; or, if it is your own and keeps none, mark it Stateless()"
}

func (o *Obstacle) Unwrap() error { return errs.ErrNotParallel }

// A Stage is the one form of every transducer, whether it is pushed, pulled or
// folded.
type Stage[A, B any] struct {
	Traits
	// Bind makes the state for one run, and registers with r what it owes.
	Bind func(r *Hooks, next Inlet[B]) Inlet[A]
}

// Compose returns the stage that passes the outputs of s to t.
func Compose[A, B, C any](s Stage[A, B], t Stage[B, C]) Stage[A, C] {
	first, second := s.Bind, t.Bind
	return Stage[A, C]{
		s.Then(t.Traits, s.Name+" > "+t.Name),
		func(r *Hooks, next Inlet[C]) Inlet[A] { return first(r, second(r, next)) },
	}
}

// StageOf returns the stage in b, which was passed to fn. It panics if there is
// none.
func StageOf[A, B any](fn string, b Boxed[Stage[A, B]]) Stage[A, B] {
	arg.Check(b != nil && b.unbox().Bind != nil, fn, "nil or zero-value stage; make one with a function of package xf")
	return b.unbox()
}
