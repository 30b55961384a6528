package xf

import (
	"fmt"
	"iter"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Transducer is any stage, or chain of stages, from elements of type A to
// elements of type B. Make your own with [New] or [NewExpanding].
type Transducer[A, B any] interface {
	// String names the stages, as in "Map > Filter > Take(3)".
	String() string
	sealed[A, B]
}

type sealed[A, B any] = stages.Boxed[stages.Stage[A, B]]

// A Pullable is a [Transducer] with at most one output for each input, and one
// more at the end. It can be pushed or pulled. The zero value is not usable.
type Pullable[A, B any] struct{ pullable[A, B] }

// An Expanding is a [Transducer] that may emit any number of outputs for one input. It can only be pushed.
// If you must pull its outputs, pass an [Eduction] to source.FromPush. The zero value is not usable.
type Expanding[A, B any] struct{ expanding[A, B] }

// The two embedded fields differ in name, so neither kind converts to the other.
type (
	pullable[A, B any]  = stages.Box[stages.Stage[A, B]]
	expanding[A, B any] = stages.Box[stages.Stage[A, B]]
)

func asPullable[A, B any](s stages.Stage[A, B]) Pullable[A, B] {
	return Pullable[A, B]{stages.NewBox(s)}
}
func asExpanding[A, B any](s stages.Stage[A, B]) Expanding[A, B] {
	return Expanding[A, B]{stages.NewBox(s)}
}

// String names the stages, as in "Map > Filter > Take(3)".
func (p Pullable[A, B]) String() string { return stages.Unbox(p).Name }

// String names the stages, as in "Mapcat".
func (e Expanding[A, B]) String() string { return stages.Unbox(e).Name }

// Named returns p under another name, for String, [Trace], [Measure] and [ErrNotParallel].
// A composition with a name counts as one stage.
func (p Pullable[A, B]) Named(name string) Pullable[A, B] {
	return asPullable(named(stages.StageOf("xf.Pullable.Named", p), name))
}

// Named returns e under another name, for String, [Trace], [Measure] and [ErrNotParallel].
// A composition with a name counts as one stage.
func (e Expanding[A, B]) Named(name string) Expanding[A, B] {
	return asExpanding(named(stages.StageOf("xf.Expanding.Named", e), name))
}

// Stateless returns p marked as having no state, so that [Fold] and [Parallel] accept it. It is the
// author's promise that outputs depend on the current input alone, and that Flush emits nothing.
func (p Pullable[A, B]) Stateless() Pullable[A, B] {
	s := stages.StageOf("xf.Pullable.Stateless", p)
	s.Serial = nil
	return asPullable(s)
}

// Stateless returns e marked as having no state, so that [Fold] accepts it. It is the author's promise that
// outputs depend on the current input alone, and that Flush emits nothing.
func (e Expanding[A, B]) Stateless() Expanding[A, B] {
	s := stages.StageOf("xf.Expanding.Stateless", e)
	s.Serial = nil
	return asExpanding(s)
}

// MustSeq returns the outputs of p over in. The loop panics if a stage fails; to get
// the error, use source.Through.
//
//go:noinline
func (p Pullable[A, B]) MustSeq(in iter.Seq[A]) iter.Seq[B] {
	// This is compiled for every Pullable that a program has, so it uses little that is generic.
	bind := stages.StageOf("xf.Pullable.MustSeq", p).Bind
	return func(yield func(B) bool) {
		stages.Loop(func(r *stages.Hooks) (err error) {
			step := bind(r, stages.Consumer[B]{Step: func(b B) error {
				if !yield(b) {
					return errs.ErrStop
				}
				return nil
			}}).Step
			in(func(a A) bool {
				err = step(a)
				return err == nil
			})
			return err
		})
	}
}

func named[A, B any](s stages.Stage[A, B], name string) stages.Stage[A, B] {
	s.Name, s.Watched = name, nil // Trace and Measure see one stage
	if s.Serial != nil {
		s.Serial = &stages.NotParallel{Name: name}
	}
	return s
}

func stateless(name string) stages.Traits { return stages.Traits{Name: name} }
func stateful(name string) stages.Traits {
	return stages.Traits{Name: name, Serial: &stages.NotParallel{Name: name}}
}

// withCount names a stage with its number, as in "Take(3)".
func withCount(name string, n int) string { return fmt.Sprintf("%s(%d)", name, n) }

// stepper returns a Pullable that has nothing to flush or close. Each run calls
// bind, and the step that it returns must call next at most once.
func stepper[A, B any](traits stages.Traits, bind func(next func(B) error) func(A) error) Pullable[A, B] {
	return asPullable(stages.Stage[A, B]{Traits: traits, Bind: func(_ *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] {
		return stages.Consumer[A]{Step: bind(next.Step)}
	}})
}

// holder is stepper for a stage that holds elements back.
func holder[A, B any](traits stages.Traits, bind func(next func(B) error) func(A) error) Pullable[A, B] {
	return asPullable(stages.Stage[A, B]{Traits: traits, Bind: func(r *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] {
		return stages.Consumer[A]{Step: bind(stages.HeldBack(r, next.Step))}
	}})
}
