// Package groups runs a reducer for each key. It is the inside of rf.GroupBy and rf.Groups.
//
// With few keys, each element is looked up and stepped at once. With many, both would wait on memory, so the
// keys are queued, with the values of a reducer that is Batchable, and are looked up and stepped in batches.
// The total of a fold divides many keys among shards, so that all cores can merge one part into it.
package groups

import (
	"sync"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// ManyKeys is from how many keys a table is too large to be stepped one element at a time. Tests lower it.
var ManyKeys = 1024

// A recipe is what all states of one reducer have in common.
type recipe[T any, K comparable, R any] struct {
	key  func(T) K
	kind *keys.Kind
	each reducers.Reducer[T, R]
	// spares has the memory of queues that have been merged, for later parts to use.
	spares sync.Pool
}

// Reducer returns the reducer that runs each for every key, and makes its result from the groups.
func Reducer[T any, K comparable, R, S any](fn string, key func(T) K, each reducers.Reducer[T, R], result func(g *Groups[T, K, R], slot int) (S, error)) reducers.Reducer[T, S] {
	traits := each.Traits
	if traits.Keys = stages.MergedKeys; traits.Batchable {
		traits.Keys = stages.QueuedKeys
	}
	if traits.Serial == nil && traits.Shared != nil {
		traits.Serial = &stages.NotParallel{Name: traits.Shared.Name, Reducer: true, InGroup: true}
	}
	traits.Name, traits.NeverStops = stages.Call(fn, traits.Name), true
	r := &recipe[T, K, R]{key: key, kind: keys.KindOf[K](), each: each}
	return reducers.New(traits, func(env reducers.Env, at *int) reducers.States[T, S] {
		return &states[T, K, R, S]{newGroups(r, env, at), result, at}
	})
}

// states has several slots if it is inside another reducer that groups.
type states[T any, K comparable, R, S any] struct {
	*Groups[T, K, R]
	result func(g *Groups[T, K, R], slot int) (S, error)
	at     *int
}

func (s *states[T, K, R, S]) Add() error {
	if s.own.members != nil {
		s.own.members.addOwner()
	}
	return nil
}

//go:noinline
func (s *states[T, K, R, S]) Consumer() stages.Consumer[T] {
	g, own, key := s.Groups, &s.own, s.recipe.key
	return stages.Consumer[T]{Step: func(v T) error {
		if g.queue != nil {
			if own.slot = g.queued.Add(key(v)); own.members != nil {
				g.owners = append(g.owners, int32(*s.at))
			}
			if _ = g.queue(v); g.queued.Bytes() >= g.queueBytes { // the queue cannot fail
				g.drain()
			}
			return nil
		}
		k := key(v)
		group, isNew := own.keys.NumberAt(own.keys.Kind, mem.To(&k))
		if own.slot = group; isNew {
			own.keys.Keep(k)
			if err := g.added(); err != nil {
				return err
			}
		} else if group < len(own.states.Stops) && own.states.Stops[group] { // since Stopped would not be inlined here
			return nil
		}
		err := own.step(v)
		if err != nil && err == errs.ErrStop {
			own.states.Stop(group)
			return nil
		}
		return err
	}}
}

func (s *states[T, K, R, S]) Merge(right reducers.States[T, S], targets reducers.Targets, _ func(int)) error {
	later := reducers.SameType[*states[T, K, R, S]](right).Groups
	switch {
	case len(targets.Into) == 0: // as when the slot has stopped
		return nil
	case s.own.members != nil:
		return s.absorbNested(later, targets)
	}
	return s.absorb(later)
}

// Serialize meets no shards, since the total of a fold is never stored.
func (s *states[T, K, R, S]) Serialize(c reducers.StateCodec, slots []int32) {
	c.Label("rf.GroupBy")
	s.drain()
	own := &s.own
	for _, slot := range slots {
		if !c.Reading() {
			own.states.Serialize(c, own.keys.Serialize(c, s.numbers(slot)))
			continue
		}
		_, *s.at = s.Add(), int(slot) // which cannot fail
		known := own.keys.Len()
		numbers := own.keys.Serialize(c, nil)
		for own.members != nil && len(own.members.next) < own.keys.Len() {
			own.members.add(slot)
		}
		if known+len(numbers) > own.keys.Len() {
			s.readAndCombine(c, numbers)
		} else {
			own.states.Serialize(c, numbers)
		}
	}
}

func (s *states[T, K, R, S]) Result(slot int) (result S, err error) {
	if err = s.finish(); err == nil {
		result, err = s.result(s.Groups, slot)
	}
	if err != nil {
		return *new(S), err
	}
	return result, nil
}

func (s *states[T, K, R, S]) Close(held *reducers.Resources) error { return s.close(held) }
