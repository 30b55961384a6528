package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/keys"
	"github.com/transduce/transduce/internal/reducers"
	"github.com/transduce/transduce/internal/run"
)

// GroupBy runs r once for each key, over the elements with that key, and
// returns the results by key. It holds one run of r for each key, and no
// elements. It never stops: a group that has stopped ignores what follows.
// Groups are flushed in the order in which they first appeared.
func GroupBy[T any, K comparable, R any](key func(T) K, r Reducer[T, R]) Reducer[T, map[K]R] {
	arg.Func(key != nil, "rf.GroupBy")
	each, kind := r.valid("rf.GroupBy"), keys.KindOf[K]()
	traits := each.Traits()
	traits.Keyed, traits.NeverStops = true, true
	if traits.Serial == nil && traits.Shared != nil {
		traits.Serial = &run.Obstacle{Name: traits.Shared.Name, Reducer: true, InGroup: true}
	}
	return asReducer(reducers.New(traits, func(env reducers.Env, at *int) reducers.States[T, map[K]R] {
		return &groupings[T, K, R]{key: key, kind: kind, each: each, env: env, at: at}
	}))
}

// groupings are the runs of a GroupBy. There are several if it is inside another.
type groupings[T any, K comparable, R any] struct {
	key  func(T) K
	kind *keys.Kind
	each reducers.Reducer[T, R]
	env  reducers.Env
	at   *int
	all  []*grouping[T, K, R] // nil for one that a Merge has moved
}

// A grouping is one run of a GroupBy, with a slot of the inner reducer for each key.
type grouping[T any, K comparable, R any] struct {
	keys  keys.Table[K]
	runs  reducers.Stoppable[T, R]
	step  func(T) error
	group int // the slot that step goes to
}

func (s *groupings[T, K, R]) Add() error {
	g := &grouping[T, K, R]{keys: keys.Table[K]{Kind: s.kind}}
	g.runs = reducers.NewStoppable(s.each, s.env, &g.group)
	g.step = g.runs.Inlet().Step
	s.all = append(s.all, g)
	return nil
}

func (s *groupings[T, K, R]) Inlet() run.Inlet[T] {
	key := s.key
	return run.Inlet[T]{Step: func(v T) error {
		g := s.all[*s.at]
		group, isNew := g.keys.Number(key(v))
		if g.group = group; isNew {
			if err := g.runs.Add(); err != nil {
				return err
			}
		} else if g.runs.Stopped(group) {
			return nil
		}
		err := g.step(v)
		if err != nil && err == ErrStop {
			g.runs.Stop(group)
			return nil
		}
		return err
	}}
}

func (s *groupings[T, K, R]) Merge(right reducers.States[T, map[K]R], into reducers.Targets, _ func(int)) error {
	later := reducers.SameType[*groupings[T, K, R]](right).all
	for i, slot := range into {
		if slot == len(s.all) {
			s.all, later[i] = append(s.all, later[i]), nil
		} else if slot >= 0 {
			g := s.all[slot]
			if err := g.runs.Absorb(&later[i].runs, g.keys.Absorb(&later[i].keys)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *groupings[T, K, R]) Serialize(c reducers.StateCodec, slots int) {
	c.Label("rf.GroupBy")
	for slot := range slots {
		if c.Reading() {
			_ = s.Add() // which cannot fail
		}
		g := s.all[slot]
		g.keys.Serialize(c)
		g.runs.Serialize(c, len(g.keys.All))
	}
}

func (s *groupings[T, K, R]) Result(slot int) (map[K]R, error) {
	g := s.all[slot]
	results := make(map[K]R, len(g.keys.All))
	for group, key := range g.keys.All {
		result, err := g.runs.Result(group)
		if err != nil {
			return nil, errs.InGroup(key, err)
		}
		results[key] = result
	}
	return results, nil
}

func (s *groupings[T, K, R]) Close(held *reducers.Resources) error {
	all := s.all
	s.all = nil
	return errs.CloseAll(len(all), func(i int) error {
		if all[i] == nil {
			return nil
		}
		return all[i].runs.Close(held)
	})
}
