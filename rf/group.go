package rf

import (
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// GroupBy runs r once for each key, over the elements with that key, and
// returns the results by key. It holds one run of r for each key, and no
// elements. It never stops: a group that has stopped ignores what follows.
// Groups are flushed in the order in which they first appeared.
func GroupBy[T any, K comparable, R any](key func(T) K, r Reducer[T, R]) Reducer[T, map[K]R] {
	arg.Func(key != nil, "rf.GroupBy")
	each := r.valid("rf.GroupBy")
	return asReducer(run.NewReducer(each.Traits(), func(halt *run.Halt) run.State[T, map[K]R] {
		return &groups[T, K, R]{key: key, each: each, halt: halt, byKey: map[K]*run.Accumulator[T, R]{}}
	}))
}

type groups[T any, K comparable, R any] struct {
	key   func(T) K
	each  run.Reducer[T, R]
	halt  *run.Halt
	byKey map[K]*run.Accumulator[T, R]
	order []group[T, K, R]
}

type group[T any, K comparable, R any] struct {
	key K
	acc *run.Accumulator[T, R] // nil once a Merge has moved it
}

func (g *groups[T, K, R]) add(key K, acc *run.Accumulator[T, R]) {
	g.order = append(g.order, group[T, K, R]{key, acc})
	g.byKey[key] = acc
}

func (g *groups[T, K, R]) Inlet() run.Inlet[T] {
	return run.Inlet[T]{Step: func(v T) error {
		key := g.key(v)
		acc := g.byKey[key]
		if acc == nil {
			acc = g.each.Start(g.halt)
			g.add(key, acc)
		}
		return run.Failure(acc.Step(v))
	}}
}

func (g *groups[T, K, R]) Merge(right run.State[T, map[K]R]) error {
	later := run.Twin[*groups[T, K, R]](right).order
	for i, other := range later {
		acc := g.byKey[other.key]
		if acc == nil {
			g.add(other.key, other.acc)
			later[i].acc = nil
		} else if err := acc.Merge(other.acc); run.Failed(err) {
			return err
		}
	}
	return nil
}

func (g *groups[T, K, R]) Result() (map[K]R, error) {
	results := make(map[K]R, len(g.order))
	for _, one := range g.order {
		result, err := one.acc.Result()
		if err != nil {
			return nil, fmt.Errorf("group %v: %w", one.key, err)
		}
		results[one.key] = result
	}
	return results, nil
}

func (g *groups[T, K, R]) Close() error {
	return run.CloseAll(len(g.order), func(i int) error {
		if acc := g.order[i].acc; acc != nil {
			return acc.Close()
		}
		return nil
	})
}
