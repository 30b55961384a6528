package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/reducers"
)

// An Accumulator is one run of a [Reducer], driven by hand. It is not for
// concurrent use.
type Accumulator[T, R any] struct {
	acc     *reducers.Accumulator[T, R]
	reducer *reducers.Reducer[T, R]
}

// Start begins a run. End it with [Accumulator.Result], and defer [Accumulator.Close] in case you return
// before that.
func (r Reducer[T, R]) Start() *Accumulator[T, R] {
	reducer := valid("rf.Reducer.Start", r)
	return &Accumulator[T, R]{reducer.Start(reducers.Env{Scope: cancel.New()}), &reducer}
}

// Step adds v. Once it has returned [ErrStop] or a failure, it adds nothing
// more and returns the same again.
func (a *Accumulator[T, R]) Step(v T) error { return a.acc.Step(v) }

// Merge adds what right has gathered, as if its elements had come after a's,
// and closes right. It returns what Step would have, or xf.ErrNotParallel if
// the reducer cannot combine. Both must be runs of the same reducer.
func (a *Accumulator[T, R]) Merge(right *Accumulator[T, R]) error {
	arg.Check(right != nil && right != a, "rf.Accumulator.Merge", "right must be another accumulator")
	return a.acc.Merge(right.acc)
}

// MarshalBinary returns what a has gathered so far, for [Reducer.Resume] in another process
// or on another day. The run goes on. Every later release will read the bytes.
//
// It fails if the run has failed or ended, if the reducer cannot combine, or if the type of its state
// cannot be copied exactly, as an interface or a func cannot. Those last two faults are reported even with
// no elements, so you can check for them early. It also fails while the total of an integer [Sum] does
// not fit its type.
func (a *Accumulator[T, R]) MarshalBinary() ([]byte, error) {
	if err := a.acc.Failure(); err != nil {
		return nil, err
	}
	data, err := save(a.reducer.Traits, a.describe, a.acc.Serialize)
	return data, inFunc("rf.Accumulator.MarshalBinary", err)
}

// Resume is [Reducer.Start] from the bytes of [Accumulator.MarshalBinary]. It fails if they are
// damaged, or come from other reducers or other kinds of values. It cannot tell whether your funcs and
// stages are the same, nor always on which side of a [GroupBy] an xf.Before was. docs/format.md lists
// what it compares.
func (r Reducer[T, R]) Resume(data []byte) (*Accumulator[T, R], error) {
	const fn = "rf.Reducer.Resume"
	a := &Accumulator[T, R]{reducer: new(valid(fn, r))}
	err := load(a.reducer.Traits, a.describe, data, func(c reducers.StateCodec) { a.acc = reducers.Restore(a.reducer, c) })
	if err == nil {
		return a, nil
	} else if a.acc != nil {
		_ = a.Close() // no stage has been bound, so there is nothing that could fail
	}
	return nil, inFunc(fn, err)
}

// describe shows c all that a run of the reducer carries.
func (a *Accumulator[T, R]) describe(c reducers.StateCodec) {
	_ = reducers.Restore(a.reducer, c).Close()
}

// Result flushes and closes the run, and returns its result or its failure.
// It can be called once.
func (a *Accumulator[T, R]) Result() (R, error) { return a.acc.Result() }

// Close releases the run without flushing it. It is idempotent.
func (a *Accumulator[T, R]) Close() error { return a.acc.Close() }
