package xf

import (
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/rf"
)

// GroupAdjacent runs r over each series of consecutive elements with the same key, and
// emits the key with the result. On input that is sorted by key, that is rf.GroupBy in
// constant memory. It does not check the order, so a key that comes back makes a second
// group. To group by time, use [TimeWindows] or [Sessions], which check it, after [Reorder].
//
// Its state is one run of r. A group that has stopped ignores the rest of its elements. One
// that has failed stays failed, so to skip bad elements put [Catch] before this stage, and not
// around it. An rf.Using or rf.ToFile in r commits as each group ends, whatever happens later.
func GroupAdjacent[T any, K comparable, R any](key func(T) K, r rf.Reducer[T, R]) Pullable[T, lo.Entry[K, R]] {
	arg.Func(key != nil, "xf.GroupAdjacent")
	each, traits := reducers.Of[T, R]("xf.GroupAdjacent", r), stateful("GroupAdjacent")
	traits.Err = each.Traits.Err
	kind := keys.KindOf[K]()
	return asPullable(stages.Stage[T, lo.Entry[K, R]]{Traits: traits, Bind: func(hooks *stages.Hooks, next stages.Consumer[lo.Entry[K, R]]) stages.Consumer[T] {
		var current K
		var acc *reducers.Accumulator[T, R] // of the current key; nil if there is none to emit
		hooks.HoldsBack = true
		emit := func() error {
			if acc == nil {
				return nil
			}
			result, err := acc.Result()
			if acc = nil; err != nil {
				return errs.InGroup(keys.Text(current), err)
			}
			return next.Step(lo.Entry[K, R]{Key: current, Value: result})
		}
		begin := func(k K, v T) error {
			current, acc = k, each.Start(reducers.Env{Scope: hooks.Scope})
			return errs.Failure(acc.Step(v))
		}
		// If emitting a group fails, the element after it waits in case the failure is caught.
		var waiting *lo.Entry[K, T]
		resume := func() error {
			if first := waiting; first != nil {
				waiting = nil
				return hooks.Scope.MarkEarlierLine(begin(first.Key, first.Value))
			}
			return nil
		}
		hooks.OnFlush(func() error {
			if err := resume(); err != nil {
				return err
			}
			return emit()
		})
		hooks.OnClose(func() error { return reducers.CloseIfStarted(acc) })
		return stages.Consumer[T]{Step: func(v T) error {
			if err := resume(); err != nil {
				return err
			}
			k := key(v)
			if acc != nil && keys.Equal(kind, k, current) {
				return errs.Failure(acc.Step(v))
			}
			err := hooks.Scope.MarkEarlierLine(emit())
			if err == nil {
				return begin(k, v)
			} else if !hooks.Stopped(err) {
				waiting = &lo.Entry[K, T]{Key: k, Value: v}
			}
			return err
		}}
	}})
}
