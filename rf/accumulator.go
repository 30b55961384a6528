package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// An Accumulator is one run of a [Reducer], driven by hand. It is not for
// concurrent use.
type Accumulator[T, R any] struct{ acc *run.Accumulator[T, R] }

// Start begins a run. End it with [Accumulator.Result], and defer
// [Accumulator.Close] for the paths that do not get there.
func (r Reducer[T, R]) Start() *Accumulator[T, R] {
	return &Accumulator[T, R]{r.valid("rf.Reducer.Start").Start(nil)}
}

// Step adds v. Once it has returned [ErrStop] or a failure, it adds nothing
// more and returns the same again.
func (a *Accumulator[T, R]) Step(v T) error { return run.Unmarked(a.acc.Step(v)) }

// Merge adds what right has gathered, as if its elements had come after a's,
// and closes right. It returns what Step would have, or xf.ErrNotParallel if
// the reducer cannot combine. Both must be runs of the same reducer.
func (a *Accumulator[T, R]) Merge(right *Accumulator[T, R]) error {
	arg.Check(right != nil && right != a, "rf.Accumulator.Merge", "right must be another accumulator")
	return run.Unmarked(a.acc.Merge(right.acc))
}

// Result flushes and closes the run, and returns its result or its failure.
// It can be called once.
func (a *Accumulator[T, R]) Result() (R, error) { return a.acc.Result() }

// Close releases the run without flushing it. It is idempotent.
func (a *Accumulator[T, R]) Close() error { return a.acc.Close() }
