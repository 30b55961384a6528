package reducers

import (
	"sync"

	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/value/mem"
)

// A Basic describes a reducer that wraps no other. It keeps an S for each run, and
// has nothing to close.
type Basic[T, S, R any] struct {
	Name string
	Keys stages.Keys // as in Traits
	// Batchable is set if Step never stops or fails, and neither it nor Result calls a user's func. Step must not
	// look into an element that may have been borrowed, unless it keeps that.
	Batchable bool
	Exact     bool // as in Traits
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

// Slots are the states of a Basic.
type Slots[S any] struct {
	all []S
	at  *int
}

// Current returns the state that is being stepped.
func (s *Slots[S]) Current() *S { return &s.all[*s.at] }

// FromBasic returns the reducer that l describes.
//
//go:noinline
func FromBasic[T, S, R any](l Basic[T, S, R]) Reducer[T, R] {
	traits := stages.Traits{Name: l.Name, Keys: l.Keys, Batchable: l.Batchable, Exact: l.Exact && l.Batchable}
	if l.Merge == nil {
		traits.Serial = &stages.NotParallel{Name: l.Name, Reducer: true}
	}
	basic := &sharedBasic[T, S, R]{Basic: l}
	return New(traits, func(env Env, at *int) States[T, R] {
		s := &basicStates[T, S, R]{basic: basic, slots: Slots[S]{at: at}}
		if s.slots.all = s.first[:0]; basic.Prepare != nil && env.Prepare != nil {
			*env.Prepare = append(*env.Prepare, func() {
				for i := range s.slots.all {
					basic.Prepare(&s.slots.all[i])
				}
			})
		}
		return s
	})
}

// A sharedBasic is what all the runs of a Basic share.
type sharedBasic[T, S, R any] struct {
	Basic[T, S, R]
	queues sync.Pool // the memory of queues that have been closed, for later parts to use
}

type basicStates[T, S, R any] struct {
	basic   *sharedBasic[T, S, R]
	slots   Slots[S]
	step    func(T) error
	queued  *[][]T // by shard
	touched byte   // keeps the reads of stepQueued from being optimised away
	first   [1]S   // holds the only slot of an ordinary run, which spares an allocation
}

func (s *basicStates[T, S, R]) Add() error {
	var state S
	if s.basic.Init != nil {
		state = s.basic.Init()
	}
	s.slots.all = append(mem.Grow(s.slots.all), state)
	return nil
}

func (s *basicStates[T, S, R]) Consumer() stages.Consumer[T] {
	s.step = s.basic.Step(&s.slots)
	return stages.Consumer[T]{Step: s.step}
}

func (s *basicStates[T, S, R]) Merge(right States[T, R], targets Targets, _ func(int)) error {
	other := SameType[*basicStates[T, S, R]](right)
	CheckSame(other.basic.Name == s.basic.Name)
	if targets.Queued {
		s.stepQueued(other, targets)
		return nil
	}
	for i, slot := range targets.Into {
		if from := &other.slots.all[targets.From[i]]; int(slot) == len(s.slots.all) {
			s.slots.all = append(mem.Grow(s.slots.all), *from)
		} else {
			s.basic.Merge(&s.slots.all[slot], from)
		}
	}
	return nil
}

func (s *basicStates[T, S, R]) Serialize(c StateCodec, slots []int32) {
	if c.Label(s.basic.Name); c.Reading() {
		s.slots.all = append(s.slots.all, make([]S, len(slots))...)
	}
	for _, i := range slots {
		if s.basic.Serialize != nil {
			s.basic.Serialize(c, &s.slots.all[i])
		} else {
			c.Value(&s.slots.all[i])
		}
	}
}

func (s *basicStates[T, S, R]) Result(slot int) (R, error) { return s.basic.Result(&s.slots.all[slot]) }

func (s *basicStates[T, S, R]) Close(*Resources) error {
	if s.queued != nil {
		s.basic.queues.Put(s.queued)
	}
	s.slots.all, s.queued, s.first = nil, nil, [1]S{}
	return nil
}
