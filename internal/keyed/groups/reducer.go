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
func Reducer[T any, K comparable, R, S any](fn string, key func(T) K, each reducers.Reducer[T, R], result func(*Groups[T, K, R]) (S, error)) reducers.Reducer[T, S] {
	traits := each.Traits
	if traits.Keys = stages.MergedKeys; traits.Batchable {
		traits.Keys = stages.QueuedKeys
	}
	if traits.Serial == nil && traits.Shared != nil {
		traits.Serial = &stages.NotParallel{Name: traits.Shared.Name, Reducer: true, InGroup: true}
	}
	traits.Name, traits.Batchable, traits.NeverStops = stages.Call(fn, traits.Name), false, true
	r := &recipe[T, K, R]{key: key, kind: keys.KindOf[K](), each: each}
	return reducers.New(traits, func(env reducers.Env, at *int) reducers.States[T, S] {
		return &states[T, K, R, S]{recipe: r, result: result, env: env, at: at}
	})
}

// states has several slots if it is inside another reducer that groups.
type states[T any, K comparable, R, S any] struct {
	reducers.NoQueue[T]
	recipe *recipe[T, K, R]
	result func(*Groups[T, K, R]) (S, error)
	env    reducers.Env
	at     *int
	all    []*Groups[T, K, R] // nil for one that a Merge has moved
}

func (s *states[T, K, R, S]) Add() error {
	s.all = append(s.all, newGroups(s.recipe, s.env))
	return nil
}

func (s *states[T, K, R, S]) Consumer() stages.Consumer[T] {
	key := s.recipe.key
	return stages.Consumer[T]{Step: func(v T) error {
		g := s.all[*s.at]
		if g.queue != nil {
			g.own.slot = g.queued.Add(key(v))
			if _ = g.queue(v); g.queued.Bytes() >= g.queueBytes { // the queue cannot fail
				g.drain()
			}
			return nil
		}
		own := &g.own
		group, isNew := own.keys.Number(key(v))
		if own.slot = group; isNew {
			if err := g.added(); err != nil {
				return err
			}
		} else if own.states.Stopped(group) {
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
	later := reducers.SameType[*states[T, K, R, S]](right).all
	for i, slot := range targets.Into {
		if from := targets.From[i]; int(slot) == len(s.all) {
			s.all, later[from] = append(s.all, later[from]), nil
		} else if err := s.all[slot].absorb(later[from]); err != nil {
			return err
		}
	}
	return nil
}

func (s *states[T, K, R, S]) Serialize(c reducers.StateCodec, slots int) {
	c.Label("rf.GroupBy")
	for slot := range slots {
		if c.Reading() {
			_ = s.Add() // which cannot fail
		}
		g := s.all[slot] // which has no shards, since the total of a fold is never stored
		g.drain()
		if numbers := g.own.keys.Serialize(c); len(numbers) > g.own.keys.Len() {
			g.readAndCombine(c, numbers)
		} else {
			g.own.states.Serialize(c, g.own.keys.Len())
		}
	}
}

func (s *states[T, K, R, S]) Result(slot int) (result S, err error) {
	if err = s.all[slot].finish(); err == nil {
		result, err = s.result(s.all[slot])
	}
	if err != nil {
		return *new(S), err
	}
	return result, nil
}

func (s *states[T, K, R, S]) Close(held *reducers.Resources) error {
	all := s.all
	s.all = nil
	return errs.CloseAll(len(all), func(i int) error {
		if all[i] == nil {
			return nil
		}
		return all[i].close(held)
	})
}
