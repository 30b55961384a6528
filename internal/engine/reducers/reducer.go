// Package reducers is how a reducer and its running state are represented.
package reducers

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Reducer is the recipe for States.
type Reducer[T, R any] struct {
	Traits stages.Traits
	// States returns states with no slot yet. A reducer that wraps this one calls it if it passes on all the stops.
	States func(env Env, at *int) States[T, R]
	// WithCombine returns the reducer with a way to combine. It is nil for one that takes none.
	WithCombine func(combine func(left, right R) R) Reducer[T, R]
}

// States holds any number of runs of one reducer, in slots that are numbered from
// 0. An ordinary run has one slot, and GroupBy has one for each key. A reducer that
// wraps others gives them the same slots, so a group costs only one more element
// in a flat slice for each innermost reducer.
//
// Its owner takes each result at most once. It steps no slot that has stopped or failed, and takes no result from one that has failed.
type States[T, R any] interface {
	// Add starts a run in the next slot.
	Add() error
	// Consumer is called once. It steps the slot whose number is then in the variable
	// that Reducer.States was given.
	Consumer() stages.Consumer[T]
	// Queue is Consumer for elements whose slot is not known yet. It calls users' funcs at once, and keeps what they
	// return for a Merge, in the shard whose number is in the variable for the slot. So it holds no element that a Step would not. Each call forgets what was kept
	// before. Only a reducer that is Batchable has it.
	Queue() stages.Consumer[T]
	// Merge absorbs the states of the same reducer whose elements came later. It
	// calls stop for a slot that the two together have stopped.
	Merge(right States[T, R], targets Targets, stop func(slot int)) error
	// Serialize passes all that some slots hold through c, which copies it to or from bytes.
	// In the second case they are the next free ones, and it makes them.
	Serialize(c StateCodec, slots []int32)
	Result(slot int) (R, error)
	// Close releases every slot. It is called once. What must commit or roll back is
	// added to held, for the owner of the whole run to end.
	Close(held *Resources) error
}

// Targets says what a Merge absorbs: slot From[i] of the right goes into slot Into[i] of the left. That is the
// next free one for a new group.
type Targets struct {
	From, Into []int32
	// If Queued is set, the elements that the right has queued in a Shard take the place of From, and every slot of Into exists.
	Queued bool
	Shard  int
}

// New returns the reducer whose runs begin with start.
func New[T, R any](traits stages.Traits, start func(env Env, at *int) States[T, R]) Reducer[T, R] {
	return Reducer[T, R]{Traits: traits, States: start}
}

// Of returns the reducer in b, which was passed to fn. It panics if there
// is none.
//
//go:noinline
func Of[T, R any](fn string, b stages.Boxed[Reducer[T, R]]) Reducer[T, R] {
	r := stages.Unbox(b)
	arg.Check(r.States != nil, fn, "zero-value reducer; make one with a function of package rf")
	return *r
}

// Named returns r under another name. What its stored bytes hold is not changed.
func Named[T, R any](name string, r Reducer[T, R]) Reducer[T, R] {
	r.Traits.Name = name
	return r
}

// NewStoppable is r.States for a reducer that goes on after r has stopped.
func NewStoppable[T, R any](r Reducer[T, R], env Env, at *int) Stoppable[T, R] {
	if env.Fold != nil && env.Part == nil {
		env.branch = &branch{outer: env.branch}
	}
	return Stoppable[T, R]{States: r.States(env, at), neverStops: r.Traits.NeverStops, branch: env.branch}
}

// Stoppable is States with a note of the slots that have stopped.
type Stoppable[T, R any] struct {
	States[T, R]
	Stops
	neverStops bool
	branch     *branch // nil except in the total of a fold
}

// Absorb merges right into r, passing over the slots of r that have stopped.
func (r *Stoppable[T, R]) Absorb(right *Stoppable[T, R], targets Targets) error {
	if len(r.Stops) > 0 && !targets.Queued {
		var wanted Targets
		for i, slot := range targets.Into {
			if !r.Stopped(int(slot)) {
				wanted.From, wanted.Into = append(wanted.From, targets.From[i]), append(wanted.Into, slot)
			}
		}
		targets = wanted
	}
	if err := r.Merge(right.States, targets, r.Stop); err != nil {
		return err
	}
	for i := 0; i < len(targets.From) && right.Stops != nil; i++ {
		if right.Stopped(int(targets.From[i])) {
			r.Stop(int(targets.Into[i]))
		}
	}
	if r.branch != nil {
		r.branch.stopped = r.Stopped(0) // a reducer that is Shared has no other slot
	}
	return nil
}

// Serialize is that of the States, and carries the stops too.
func (r *Stoppable[T, R]) Serialize(c StateCodec, slots []int32) {
	r.States.Serialize(c, slots)
	r.serialize(c, slots)
	// The fingerprint does not say on which side of a GroupBy a Before is, so these may be another's stops.
	c.Check(!r.neverStops || r.Stops == nil)
}

// Stops is a set of slots. It takes no memory while it is empty, as it usually is.
type Stops []bool

// Stopped reports whether a slot is in the set.
func (s *Stops) Stopped(slot int) bool { return slot < len(*s) && (*s)[slot] }

// Stop adds a slot to the set.
func (s *Stops) Stop(slot int) {
	for len(*s) <= slot {
		*s = append(*s, false)
	}
	(*s)[slot] = true
}

// SameType returns right, the argument of a Merge, as the type S of the receiver.
func SameType[S States[T, R], T, R any](right States[T, R]) S {
	other, ok := right.(S)
	CheckSame(ok)
	return other
}

// CheckSame panics unless ok, which tells whether the two sides of a Merge are
// runs of the same reducer.
func CheckSame(ok bool) {
	arg.Check(ok, "rf.Accumulator.Merge", "the accumulators come from different reducers")
}

// NoQueue gives its Queue to the states of a reducer that is not Batchable.
type NoQueue[T any] struct{}

// Queue is never called.
func (NoQueue[T]) Queue() stages.Consumer[T] { panic("the reducer is not Batchable") }
