package spill

import (
	"bytes"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// GroupBy runs r over the elements of src with each key, and returns the keys with the results,
// in order. Unlike for rf.GroupBy there may be any number of keys. The func key is called once more for the
// first element of each group.
//
// If r can be combined and stored, as a sum or a count can, the groups are reduced in memory for as long as they fit in about a fifth
// of the budget, and only later elements are sorted on disk. The results are the same either way. A Go map in a state is taken to
// have room for 1,024 entries, or for those that it has. Any other reducer has one run at a time, so an rf.Using
// or rf.ToFile in it commits as each group ends. The group that is being read from the disk is not part of the budget.
func GroupBy[T any, K comparable, R any](src rf.Reducible[T], key func(T) (K, error), r rf.Reducer[T, R], opts ...Option) source.Source[lo.Entry[K, R]] {
	const fn = "spill.GroupBy"
	each, in := reducers.Of[T, R](fn, r), newInput(newConfig(fn, opts), src, key)
	return public.Wrap(stages.Call(fn, in.src.Name), sources.Opened(func(scope *cancel.Scope) (sources.Cursor[lo.Entry[K, R]], error) {
		g := &grouping[T, K, R]{sorted: in.start(scope), key: key, each: each}
		var into recordSink = g.sorter
		if stages.CannotCombine(each.Traits) == nil && each.Traits.Err == nil {
			g.held = newHeldGroups(g)
			into = g.held
		}
		return sources.Over(g.held.close, func() (sources.Cursor[lo.Entry[K, R]], error) {
			return sources.Cursor[lo.Entry[K, R]]{Next: g.next, OnClose: g.Close}, in.fill(g.sorted, scope, into)
		})
	}, in.src.Contexts...))
}

// grouping is one run of GroupBy.
type grouping[T any, K comparable, R any] struct {
	*sorted[T]
	key     func(T) (K, error)
	each    reducers.Reducer[T, R]
	held    *heldGroups[T, K, R] // nil if the reducer does not allow that
	current []byte               // the key of the group that is being read
}

func (g *grouping[T, K, R]) startGroup() *reducers.Accumulator[T, R] {
	return g.each.Start(reducers.Env{Scope: g.scope})
}

func (g *grouping[T, K, R]) next() (group lo.Entry[K, R], ok bool, err error) {
	if ok, err = g.look(); !ok {
		return group, false, err
	}
	g.current = append(g.current[:0], g.head.key...)
	first, err := g.element(g.head.value)
	if err == nil {
		group.Key, err = g.key(first)
	}
	if err != nil {
		return group, false, err
	}
	run := g.held.take(g.current)
	isHeld := run != nil // and so has had first
	if !isHeld {
		run = g.startGroup()
	}
	defer errs.CloseInto(&err, run.Close)
	if !isHeld {
		_ = run.Step(first) // which keeps its error
	}
	if err := g.stepRest(run); err != nil {
		return group, false, err
	} else if group.Value, err = run.Result(); err != nil {
		return group, false, errs.InGroup(keys.Text(group.Key), err)
	}
	return group, true, nil
}

// stepRest gives run the elements of the current group after the record in view, until that fails.
func (g *grouping[T, K, R]) stepRest(run *reducers.Accumulator[T, R]) error {
	for !errs.Failed(run.Err()) {
		if ok, err := g.sorter.next(); !ok || !bytes.Equal(g.head.key, g.current) {
			return err
		} else if run.Err() == nil {
			v, err := g.element(g.head.value)
			if err != nil {
				return err
			}
			_ = run.Step(v) // which keeps its error
		}
	}
	return nil
}
