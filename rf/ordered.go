package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/reducers"
	"github.com/transduce/transduce/internal/run"
)

// InOrder lets xf.Fold use any reducer. The workers read, parse and run the stages. Then r gets the
// elements in source order, on the caller's goroutine, and gets all that precede a failure. Under any other
// driver it is just r.
//
// At most a few times 32,768 elements wait for each worker, so a slow r holds the workers back. The
// elements must be safe to keep, and a failure of r may have no line number. Put InOrder around a
// [GroupBy], and not inside it. Its state cannot be merged or stored.
func InOrder[T, R any](r Reducer[T, R]) Reducer[T, R] {
	return asReducer(reducers.InOrder("rf.InOrder", r.valid("rf.InOrder"), 1))
}

// Chunked cuts the elements into chunks of the given size, and uses two reducers. The first, each, reduces
// one chunk. The second, then, gets those results in order. The last chunk may be shorter, and none is
// empty. To load a database in batches, use Chunked(n, Collect[T](), Each(insert)).
//
// Under xf.Fold, the first reducer runs on the workers, and the second as inside [InOrder]. A chunk also
// ends where a part of the source does, and a part of a text file has at most about 512 KiB. For chunks of
// the full size, put InOrder around Chunked.
//
// A chunk is a run of its own: one that has stopped ignores the rest of its elements, and a [Using] in it
// commits when it ends. Under xf.Fold that may be after an earlier one has failed, so commit in the second
// reducer. The state cannot be merged or stored. Chunked panics if size is less than 1.
func Chunked[T, C, R any](size int, each Reducer[T, C], then Reducer[C, R]) Reducer[T, R] {
	const fn = "rf.Chunked"
	arg.AtLeast(1, size, fn, "size")
	return asReducer(reducers.Before(run.Call(fn, each.String(), then.String()), chunks(size, each.valid(fn)), reducers.InOrder(fn, then.valid(fn), size)))
}

// chunks returns the stage that emits the result of each for every size elements.
func chunks[T, C any](size int, each reducers.Reducer[T, C]) run.Stage[T, C] {
	return run.Stage[T, C]{Traits: run.Traits{Err: each.Traits().Err}, Bind: func(hooks *run.Hooks, next run.Inlet[C]) run.Inlet[T] {
		var acc *reducers.Accumulator[T, C] // nil between chunks
		count := 0
		emit := func() error {
			if acc == nil {
				return nil
			}
			result, err := acc.Result()
			if acc, count = nil, 0; err != nil {
				return errs.FromInner(err)
			}
			return next.Step(result)
		}
		hooks.OnFlush(emit)
		hooks.OnClose(func() error { return reducers.CloseIfStarted(acc) })
		return run.Inlet[T]{Step: func(v T) error {
			if acc == nil {
				acc = each.Start(reducers.Env{Halt: hooks.Halt})
			}
			if err := acc.Step(v); errs.Failed(err) {
				return err
			}
			if count++; count < size {
				return nil
			}
			return hooks.Halt.Earlier(emit())
		}}
	}}
}
