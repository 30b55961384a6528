package rf

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Both gives each element to a and then to b, and returns both results. It stops when both have stopped,
// and fails when either fails. For more results, or to name them, use [Struct].
func Both[T, A, B any](a Reducer[T, A], b Reducer[T, B]) Reducer[T, lo.Tuple2[A, B]] {
	const fn = "rf.Both"
	return fanOut(fn, nil,
		newField(fn, func(t *lo.Tuple2[A, B]) *A { return &t.A }, a),
		newField(fn, func(t *lo.Tuple2[A, B]) *B { return &t.B }, b))
}

// Three is [Both] for three reducers.
func Three[T, A, B, C any](a Reducer[T, A], b Reducer[T, B], c Reducer[T, C]) Reducer[T, lo.Tuple3[A, B, C]] {
	const fn = "rf.Three"
	return fanOut(fn, nil,
		newField(fn, func(t *lo.Tuple3[A, B, C]) *A { return &t.A }, a),
		newField(fn, func(t *lo.Tuple3[A, B, C]) *B { return &t.B }, b),
		newField(fn, func(t *lo.Tuple3[A, B, C]) *C { return &t.C }, c))
}

// Struct gives each element to the reducer of each field in turn, and returns an S with their results in
// those fields. It stops when all the reducers have stopped, and fails when any fails. It panics if there
// are no fields, or two have the same place in S.
func Struct[T, S any](fields ...StructField[T, S]) Reducer[T, S] {
	const fn = "rf.Struct"
	arg.Check(len(fields) > 0, fn, "no fields")
	var probe S
	for i, field := range fields {
		arg.Check(field.start != nil, fn, "zero-value field; make one with rf.Field")
		for j, earlier := range fields[:i] {
			arg.Check(field.place(&probe) != earlier.place(&probe), fn, fmt.Sprintf("fields %d and %d have the same place in %T", j+1, i+1, probe))
		}
	}
	return fanOut(fn, nil, append([]StructField[T, S](nil), fields...)...)
}

// A StructField is one result of a [Struct]. Make one with [Field].
type StructField[T, S any] struct {
	traits stages.Traits
	place  func(*S) any // the address of the field, to compare with those of others
	start  func(env reducers.Env, at *int) branch[T, S]
}

// Field tells [Struct] to put the result of r in one field. The func at returns the address of that field.
func Field[T, S, R any](at func(*S) *R, r Reducer[T, R]) StructField[T, S] {
	arg.Func(at != nil, "rf.Field")
	return newField("rf.Field", at, r)
}

func newField[T, S, R any](fn string, place func(*S) *R, r Reducer[T, R]) StructField[T, S] {
	inner := valid(fn, r)
	return StructField[T, S]{
		traits: inner.Traits,
		place:  func(s *S) any { return place(s) },
		start: func(env reducers.Env, at *int) branch[T, S] {
			return &fieldRuns[T, S, R]{reducers.NewStoppable(inner, env, at), place}
		},
	}
}

// A branch is the runs of one field's reducer, whatever the type of its result.
type branch[T, S any] interface {
	Add() error
	Consumer() stages.Consumer[T]
	Queue() stages.Consumer[T]
	Serialize(c reducers.StateCodec, slots []int32)
	Close(held *reducers.Resources) error
	stops() *reducers.Stops
	absorb(right branch[T, S], targets reducers.Targets) error
	store(slot int, s *S) error
}

type fieldRuns[T, S, R any] struct {
	reducers.Stoppable[T, R]
	place func(*S) *R
}

func (f *fieldRuns[T, S, R]) stops() *reducers.Stops { return &f.Stops }

// Serialize labels the runs with the name of their field, so that two alike cannot change places unnoticed.
func (f *fieldRuns[T, S, R]) Serialize(c reducers.StateCodec, slots []int32) {
	if d, ok := c.(*describer); ok {
		var probe S
		d.Label(fieldName(reflect.ValueOf(&probe).Elem(), reflect.ValueOf(f.place(&probe))))
	}
	f.Stoppable.Serialize(c, slots)
}

func (f *fieldRuns[T, S, R]) absorb(right branch[T, S], targets reducers.Targets) error {
	other, ok := right.(*fieldRuns[T, S, R])
	reducers.CheckSame(ok)
	return f.Absorb(&other.Stoppable, targets)
}

func (f *fieldRuns[T, S, R]) store(slot int, s *S) (err error) {
	*f.place(s), err = f.Result(slot)
	return err
}

// fanOut returns the reducer that gives each element to all of fields or, if there is a func either, to the first or the second.
func fanOut[T, S any](name string, either func(T) bool, fields ...StructField[T, S]) Reducer[T, S] {
	traits, spares := stages.Traits{Batchable: either == nil, Exact: either == nil}, new(sync.Pool)
	names := make([]string, len(fields))
	for i, field := range fields {
		traits, names[i] = stages.Chain(traits, field.traits, name), field.traits.Name
	}
	traits.Name = stages.Call(name, names...)
	return asReducer(reducers.New(traits, func(env reducers.Env, at *int) reducers.States[T, S] {
		s := &fanned[T, S]{at: at, either: either, spares: spares, branches: make([]branch[T, S], len(fields))}
		for i, field := range fields {
			s.branches[i] = field.start(env, at)
		}
		return s
	}))
}

// fanned is the runs of a Both, a Three, a Struct or a Partition.
type fanned[T, S any] struct {
	at       *int
	either   func(T) bool
	branches []branch[T, S]
	spares   *sync.Pool // of *S, since taking the address of a field would otherwise allocate for each result
}

func (s *fanned[T, S]) Add() (err error) {
	for i := 0; i < len(s.branches) && err == nil; i++ {
		err = s.branches[i].Add()
	}
	return err
}

// A target is what stepping needs of a branch.
type target[T any] struct {
	step  func(T) error
	stops *reducers.Stops
}

func (s *fanned[T, S]) Consumer() stages.Consumer[T] {
	targets := make([]target[T], len(s.branches))
	for i, b := range s.branches {
		targets[i] = target[T]{b.Consumer().Step, b.stops()}
	}
	if s.either != nil {
		return toEither(s.either, s.at, targets[0], targets[1])
	}
	return stages.Consumer[T]{Step: func(v T) error {
		slot, listening := *s.at, false
		for _, t := range targets {
			if t.stops.Stopped(slot) {
				continue
			}
			if err := t.step(v); err == nil {
				listening = true
			} else if err == ErrStop {
				t.stops.Stop(slot)
			} else {
				return err
			}
		}
		if listening {
			return nil
		}
		return ErrStop
	}}
}

func (s *fanned[T, S]) Queue() stages.Consumer[T] {
	queues := make([]func(T) error, len(s.branches))
	for i, b := range s.branches {
		queues[i] = b.Queue().Step
	}
	return stages.Consumer[T]{Step: func(v T) error {
		for _, queue := range queues {
			_ = queue(v) // which cannot fail
		}
		return nil
	}}
}

func (s *fanned[T, S]) Merge(right reducers.States[T, S], targets reducers.Targets, stop func(int)) error {
	other := reducers.SameType[*fanned[T, S]](right)
	reducers.CheckSame(len(other.branches) == len(s.branches))
	for i, b := range s.branches {
		if err := b.absorb(other.branches[i], targets); err != nil {
			return err
		}
	}
	first := s.branches[0].stops()
	for i := 0; i < len(targets.Into) && !targets.Queued; i++ {
		if slot := int(targets.Into[i]); first.Stopped(slot) && lo.EveryBy(s.branches, func(b branch[T, S]) bool { return b.stops().Stopped(slot) }) {
			stop(slot)
		}
	}
	return nil
}

func (s *fanned[T, S]) Serialize(c reducers.StateCodec, slots []int32) {
	if s.either != nil {
		c.Label("rf.Partition")
	}
	c.Label("(")
	for _, b := range s.branches {
		b.Serialize(c, slots)
	}
	c.Label(")")
}

func (s *fanned[T, S]) Result(slot int) (result S, err error) {
	filling, ok := s.spares.Get().(*S)
	if !ok {
		filling = new(S)
	}
	for i := 0; i < len(s.branches) && err == nil; i++ {
		err = s.branches[i].store(slot, filling)
	}
	result, *filling = *filling, result
	s.spares.Put(filling)
	return result, errs.FromInner(err)
}

func (s *fanned[T, S]) Close(held *reducers.Resources) error {
	return errs.CloseAll(len(s.branches), func(i int) error { return s.branches[i].Close(held) })
}
