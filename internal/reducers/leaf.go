package reducers

import (
	"github.com/transduce/transduce/internal/run"
)

// A Leaf describes a reducer that wraps no other. It keeps an S for each run, and
// has nothing to close.
type Leaf[T, S, R any] struct {
	Name  string
	Keyed bool     // as in Traits
	Init  func() S // nil for the zero value
	// Step is called once for all slots, so that an element costs one func call.
	Step   func(*Slots[S]) func(T) error
	Merge  func(left, right *S) // nil if it cannot combine
	Result func(*S) (R, error)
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
func (l Leaf[T, S, R]) Reducer() Reducer[T, R] {
	traits := run.Traits{Name: l.Name, Keyed: l.Keyed}
	if l.Merge == nil {
		traits.Serial = &run.Obstacle{Name: l.Name, Reducer: true}
	}
	return New(traits, func(_ Env, at *int) States[T, R] {
		s := &leafStates[T, S, R]{leaf: &l, slots: Slots[S]{at: at}}
		s.slots.all = s.first[:0]
		return s
	})
}

type leafStates[T, S, R any] struct {
	leaf  *Leaf[T, S, R]
	slots Slots[S]
	first [1]S // holds the only slot of an ordinary run, which spares an allocation
}

func (s *leafStates[T, S, R]) Add() error {
	var state S
	if s.leaf.Init != nil {
		state = s.leaf.Init()
	}
	s.slots.all = append(Grow(s.slots.all), state)
	return nil
}

func (s *leafStates[T, S, R]) Inlet() run.Inlet[T] { return run.Inlet[T]{Step: s.leaf.Step(&s.slots)} }

func (s *leafStates[T, S, R]) Merge(right States[T, R], into Targets, _ func(int)) error {
	other := SameType[*leafStates[T, S, R]](right)
	CheckSame(other.leaf.Name == s.leaf.Name)
	for i, slot := range into {
		if slot == len(s.slots.all) {
			s.slots.all = append(Grow(s.slots.all), other.slots.all[i])
		} else if slot >= 0 {
			s.leaf.Merge(&s.slots.all[slot], &other.slots.all[i])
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
	s.slots.all, s.first = nil, [1]S{}
	return nil
}

// Grow returns s with room for one more. It doubles a full slice, where append
// would add a quarter, and leave four times its size as garbage.
func Grow[S any](s []S) []S {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]S, 0, max(2*len(s), 1)), s...)
}
