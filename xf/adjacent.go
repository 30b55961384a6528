package xf

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// GroupAdjacent runs r over each run of consecutive elements with the same key, and
// emits the key with the result. On input that is sorted by key, or by time, that
// is rf.GroupBy in constant memory. Its state is one run of r. A group that has
// stopped ignores the rest of its elements.
func GroupAdjacent[T any, K comparable, R any](key func(T) K, r rf.Reducer[T, R]) Pullable[T, lo.Entry[K, R]] {
	arg.Func(key != nil, "xf.GroupAdjacent")
	each, traits := run.ReducerOf[T, R]("xf.GroupAdjacent", r), stateful("GroupAdjacent")
	traits.Err = each.Traits().Err
	return asPullable(run.Stage[T, lo.Entry[K, R]]{Traits: traits, Bind: func(stages *run.Run, next run.Inlet[lo.Entry[K, R]]) run.Inlet[T] {
		var current K
		var acc *run.Accumulator[T, R] // of the current key; nil if there is none to emit
		emit := func() error {
			if acc == nil {
				return nil
			}
			result, err := acc.Result()
			if acc = nil; err != nil {
				return run.InGroup(current, err)
			}
			return next.Step(lo.Entry[K, R]{Key: current, Value: result})
		}
		stages.OnFlush(emit)
		stages.OnClose(func() error { return closeIfStarted(acc) })
		return run.Inlet[T]{Step: func(v T) (err error) {
			if k := key(v); acc == nil || k != current {
				// After a failure v still begins its group, since Catch may go on.
				if err = emit(); stages.Stopped(err) {
					return err
				}
				current, acc = k, each.Start(stages.Halt)
			}
			return cmp.Or(err, run.Failure(acc.Step(v)))
		}}
	}})
}
