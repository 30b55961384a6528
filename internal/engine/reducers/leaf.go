package reducers

import (
	"sync"

	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/value/mem"
)

// A Leaf describes a reducer that wraps no other. It keeps an S for each run, and
// has nothing to close.
type Leaf[T, S, R any] struct {
	Name string
	Keys stages.Keys // as in Traits
	// Batchable is set if Step never stops or fails, and neither it nor Result calls a user's func. Step must not
	// look into an element that may have been borrowed, unless it keeps that.
	Batchable bool
	// Counts is set if Step does not look at the element at all.
	Counts bool
	Init   func() S // nil for the zero value
	// Step is called once for all slots, so that an element costs one func call.
	Step   func(*Slots[S]) func(T) error
	Merge  func(left, right *S) // nil if it cannot combine
	Result func(*S) (R, error)
	// Prepare, if set, does some of the work of Result ahead of it, as for Env.Prepare.
	Prepare func(*S)
	// Serialize passes one state through c. If it is nil, the state is one Value.
	Serialize func(c StateCodec, state *S)
}

// Slots are the states of a Leaf.
type Slots[S any] struct {
	all []S
	at  *int
}

// Current returns the state that is being stepped.
func (s *Slots[S]) Current() *S { return &s.all[*s.at] }

// Reducer returns the reducer that l describes.
//
//go:noinline
func (l Leaf[T, S, R]) Reducer() Reducer[T, R] {
	traits := stages.Traits{Name: l.Name, Keys: l.Keys, Batchable: l.Batchable}
	if l.Merge == nil {
		traits.Serial = &stages.Obstacle{Name: l.Name, Reducer: true}
	}
	leaf := &sharedLeaf[T, S, R]{Leaf: l}
	return New(traits, func(env Env, at *int) States[T, R] {
		s := &leafStates[T, S, R]{leaf: leaf, slots: Slots[S]{at: at}}
		if s.slots.all = s.first[:0]; leaf.Prepare != nil && env.Prepare != nil {
			*env.Prepare = append(*env.Prepare, func() {
				for i := range s.slots.all {
					leaf.Prepare(&s.slots.all[i])
				}
			})
		}
		return s
	})
}

// A sharedLeaf is what all the runs of a Leaf share.
type sharedLeaf[T, S, R any] struct {
	Leaf[T, S, R]
	queues sync.Pool // the memory of queues that have been closed, for later parts to use
}

type leafStates[T, S, R any] struct {
	leaf   *sharedLeaf[T, S, R]
	slots  Slots[S]
	step   func(T) error
	queued *[][]T // by tray
	first  [1]S   // holds the only slot of an ordinary run, which spares an allocation
}

func (s *leafStates[T, S, R]) Add() error {
	var state S
	if s.leaf.Init != nil {
		state = s.leaf.Init()
	}
	s.slots.all = append(mem.Grow(s.slots.all), state)
	return nil
}

func (s *leafStates[T, S, R]) Inlet() stages.Inlet[T] {
	s.step = s.leaf.Step(&s.slots)
	return stages.Inlet[T]{Step: s.step}
}

func (s *leafStates[T, S, R]) Merge(right States[T, R], targets Targets, _ func(int)) error {
	other := SameType[*leafStates[T, S, R]](right)
	CheckSame(other.leaf.Name == s.leaf.Name)
	if targets.Queued {
		s.stepQueued(other, targets)
		return nil
	}
	for i, slot := range targets.Into {
		if from := &other.slots.all[targets.From[i]]; int(slot) == len(s.slots.all) {
			s.slots.all = append(mem.Grow(s.slots.all), *from)
		} else {
			s.leaf.Merge(&s.slots.all[slot], from)
		}
	}
	return nil
}

func (s *leafStates[T, S, R]) Serialize(c StateCodec, slots int) {
	if c.Label(s.leaf.Name); c.Reading() {
		s.slots.all = make([]S, slots)
	}
	for i := range s.slots.all {
		if s.leaf.Serialize != nil {
			s.leaf.Serialize(c, &s.slots.all[i])
		} else {
			c.Value(&s.slots.all[i])
		}
	}
}

func (s *leafStates[T, S, R]) Result(slot int) (R, error) { return s.leaf.Result(&s.slots.all[slot]) }

func (s *leafStates[T, S, R]) Close(*Resources) error {
	if s.queued != nil {
		s.leaf.queues.Put(s.queued)
	}
	s.slots.all, s.queued, s.first = nil, nil, [1]S{}
	return nil
}
