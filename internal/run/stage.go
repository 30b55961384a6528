package run

import (
	"cmp"

	"github.com/transduce/transduce/internal/arg"
)

// Traits is what is known of a stage or a reducer before it runs.
type Traits struct {
	Name string
	// Serial says what keeps it out of parallel runs, and what to do about
	// that. It is nil if nothing does.
	Serial *Obstacle
	// Err fails every run before anything is read.
	Err error
}

// Then returns the traits of t followed by next, under the given name.
func (t Traits) Then(next Traits, name string) Traits {
	return Traits{name, cmp.Or(t.Serial, next.Serial), cmp.Or(t.Err, next.Err)}
}

// An Obstacle is the ErrNotParallel of one stage or reducer.
type Obstacle struct {
	Name    string
	Reducer bool
}

func (o *Obstacle) Error() string {
	if o.Reducer {
		return "the reducer " + o.Name + " " + ErrNotParallel.Error() + ", because it cannot combine partial results: " +
			"use xf.Transduce (with xf.Parallel around a slow stage), or give an rf.New or rf.Try a WithCombine"
	}
	return "the stage " + o.Name + " " + ErrNotParallel.Error() + ", because it keeps state between elements: " +
		"run it under xf.Transduce and outside xf.Parallel or, if it is your own and keeps none, mark it Stateless()"
}

func (o *Obstacle) Unwrap() error { return ErrNotParallel }

// A Stage is the one form of every transducer, whether it is pushed, pulled or
// folded.
type Stage[A, B any] struct {
	Traits
	// Bind makes the state for one run, and registers with r what it owes.
	Bind func(r *Run, next Inlet[B]) Inlet[A]
}

// Compose returns the stage that passes the outputs of s to t.
func Compose[A, B, C any](s Stage[A, B], t Stage[B, C]) Stage[A, C] {
	first, second := s.Bind, t.Bind
	return Stage[A, C]{
		s.Then(t.Traits, s.Name+" > "+t.Name),
		func(r *Run, next Inlet[C]) Inlet[A] { return first(r, second(r, next)) },
	}
}

// A Holder is a value with a Stage inside. Embedding it seals an interface.
type Holder[A, B any] interface{ stage() Stage[A, B] }

// Held is the Holder to embed in a struct. It adds no exported name.
type Held[A, B any] struct{ held Stage[A, B] }

func (h Held[A, B]) stage() Stage[A, B] { return h.held }

// Hold returns the Held with s inside.
func Hold[A, B any](s Stage[A, B]) Held[A, B] { return Held[A, B]{s} }

// NameOf returns the name of the stage in h.
func NameOf[A, B any](h Holder[A, B]) string { return h.stage().Name }

// StageOf returns the stage in h, which was passed to fn. It panics if there is
// none.
func StageOf[A, B any](fn string, h Holder[A, B]) Stage[A, B] {
	arg.Check(h != nil && h.stage().Bind != nil, fn, "nil or zero-value stage; make one with a function of package xf")
	return h.stage()
}
