package source

import (
	"context"
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/pool"
)

// Concurrent returns f of each element of src, called on the given number of goroutines. Each result is
// given, in order, as soon as it and those before it are ready, even while src waits. It suits slow calls
// on a live source; for quick ones on a file, use xf.Fold or xf.Parallel. It holds at most two elements for
// each worker, which must be safe to keep. It panics if workers is less than 1.
//
// It ends at the first failure, stop or panic of f or of src, in input order. A failure has no line number.
// The results before it are given first. The context that f gets has the values of the run's, and ends when
// the run does.
//
// The source is read on a goroutine of its own. When the run ends, that is interrupted if it waits in a
// [Chan], [Pages], [Query] or [NewContext]. The run waits for it and for the workers, so a Read or an f that
// cannot be interrupted delays the run's return.
func Concurrent[A, B any](src Source[A], workers int, f func(context.Context, A) (B, error)) Source[B] {
	const fn = "source.Concurrent"
	arg.AtLeast(1, workers, fn, "workers")
	arg.Func(f != nil, fn)
	type call struct {
		in  A
		out B
	}
	return inBackground(fn, src, func(b *background[A]) (next[B], func()) {
		work := func(j *pool.Job[call]) (err error) {
			if err = b.ctx.Err(); err == nil {
				j.Value.out, err = f(b.ctx, j.Value.in)
			}
			return err
		}
		calls := pool.New(pool.Config[call]{
			Workers: workers, Capacity: 2 * workers,
			NewWorker: func() func(*pool.Job[call]) error { return work },
			OnGiveUp:  func(iter.Seq[*call]) { b.stopReading() },
		})
		calls.AddFrom(func(add func(call) bool) error { return b.read(func(a A) bool { return add(call{in: a}) }) })
		return func() (B, bool, error) {
			done, ok, outcome := calls.Take()
			err := b.scope.CauseOf(outcome.Get())
			return done.out, ok && err == nil, err
		}, calls.Close
	})
}
