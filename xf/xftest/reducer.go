package xftest

import (
	stdcmp "cmp"
	"errors"
	"fmt"

	"github.com/google/go-cmp/cmp"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// CheckReducer runs r over input twice and interleaved, stops and fails it at
// every position and, if it can combine, compares split with serial. Wherever
// its accumulator can be marshalled, the run is also resumed from those bytes. The reducer
// must not fail on input, other than with rf.ErrEmpty. The input must not be empty.
//
// It catches state shared between runs, a combine that is not associative, an initial
// value that is not neutral, and a MarshalBinary method that loses some of the state.
// For floats, pass cmpopts.EquateApprox.
func CheckReducer[T, R any](r rf.Reducer[T, R], input []T, opts ...cmp.Option) error {
	traits := reducers.Of[T, R]("xftest.CheckReducer", r).Traits
	c := &reducerCheck[T, R]{judge: newJudge(opts), r: r, input: input}
	checks := []func() error{hasInput(input), c.twice, c.interleaved, c.cut}
	if stages.CannotCombine(traits) == nil {
		checks = append(checks, c.split, c.resumed)
	}
	return firstFailure("reducer "+traits.Name, checks...)
}

type reducerCheck[T, R any] struct {
	judge
	r     rf.Reducer[T, R]
	input []T
	want  outcome[R]
}

// An outcome is how a run ended. Its fields are exported for the diff.
type outcome[R any] struct {
	Result R
	Err    string
}

func outcomeOf[T, R any](acc *rf.Accumulator[T, R]) outcome[R] {
	result, err := acc.Result()
	if err != nil {
		return outcome[R]{Err: err.Error()}
	}
	return outcome[R]{Result: result}
}

// fill returns a run that has been given input. It keeps its own errors.
func (c *reducerCheck[T, R]) fill(input []T) *rf.Accumulator[T, R] {
	return stepAll(c.r.Start(), input)
}

func stepAll[T, R any](acc *rf.Accumulator[T, R], input []T) *rf.Accumulator[T, R] {
	errs.CloseOnPanic(func() { _ = stages.StepAll(stages.Consumer[T]{Step: acc.Step}, nil, input) }, acc.Close)
	return acc
}

const sharedByReducer = "state is shared between runs; have init make a new value each time, and keep all state in that"

func (c *reducerCheck[T, R]) twice() error {
	c.want = outcomeOf(c.fill(c.input))
	before := look(c.want.Result)
	second := outcomeOf(c.fill(c.input))
	return stdcmp.Or(
		same(c.judge, c.want, second, "a second run differs, so "+sharedByReducer),
		same(judge{}, before, look(c.want.Result), "a second run changes the result of the first, so "+sharedByReducer),
	)
}

func (c *reducerCheck[T, R]) interleaved() error {
	a, b := c.fill(nil), c.fill(nil)
	for _, v := range c.input {
		_, _ = a.Step(v), b.Step(v) // each keeps its error for its result
	}
	const problem = "two runs at once differ from one alone, so " + sharedByReducer
	return stdcmp.Or(same(c.judge, c.want, outcomeOf(a), problem), same(c.judge, c.want, outcomeOf(b), problem))
}

func (c *reducerCheck[T, R]) cut() error {
	before := look(c.want.Result)
	for n := len(c.input); n >= 0; n-- {
		if _, err := c.fill(c.input[:n]).Result(); err != nil && !errors.Is(err, rf.ErrEmpty) {
			return fmt.Errorf("it fails on the first %d of the inputs given: %w", n, err)
		}
		if err := c.fill(c.input[:n]).Close(); err != nil {
			return fmt.Errorf("when closed with no result, as after a failure at input %d: %w", n, err)
		}
	}
	return same(judge{}, before, look(c.want.Result), "a later run changes the result of the first, so "+sharedByReducer)
}

// split cuts the input in three, and combines the parts both ways.
func (c *reducerCheck[T, R]) split() error {
	merged := func(left, right *rf.Accumulator[T, R]) *rf.Accumulator[T, R] {
		_ = left.Merge(right) // left keeps the error for its result
		return left
	}
	var unlikeSerial error
	stride := len(c.input)/32 + 1
	for i := 0; i <= len(c.input); i += stride {
		for j := i; j <= len(c.input); j += stride {
			x, y, z := c.input[:i], c.input[i:j], c.input[j:]
			leftFirst := outcomeOf(merged(merged(c.fill(x), c.fill(y)), c.fill(z)))
			rightFirst := outcomeOf(merged(c.fill(x), merged(c.fill(y), c.fill(z))))
			where := fmt.Sprintf("with the input split at %d and %d, ", i, j)
			if err := same(c.judge, leftFirst, rightFirst, where+"combine is not associative: (a+b)+c differs from a+(b+c); "+
				"keep enough state to combine exactly, such as a sum and a count for a mean, or pass cmpopts.EquateApprox for rounding"); err != nil {
				return err
			}
			unlikeSerial = stdcmp.Or(unlikeSerial, same(c.judge, c.want, leftFirst, where+"the result differs from a serial run; "+
				"init must give a neutral value, and combine(left, right) must equal stepping left with right's elements"))
		}
	}
	return unlikeSerial
}

// resumed marshals a run at each position, and gives the rest of the input both to that run and to its copy.
func (c *reducerCheck[T, R]) resumed() error {
	const remedy = "the state's MarshalBinary must write every field and change none, and its UnmarshalBinary must read them all back"
	for n := range len(c.input) + 1 {
		acc := c.fill(c.input[:n])
		data, err := acc.MarshalBinary()
		original := outcomeOf(stepAll(acc, c.input[n:]))
		if err != nil {
			continue // a reducer need not be one that can be marshalled
		}
		where := fmt.Sprintf("when marshalled after %d of the inputs, ", n)
		if err := same(c.judge, c.want, original, where+"the run itself gives another result; "+remedy); err != nil {
			return err
		}
		if acc, err = c.r.Resume(data); err != nil {
			return fmt.Errorf("%sit cannot be resumed; %s: %w", where, remedy, err)
		}
		if err := same(c.judge, c.want, outcomeOf(stepAll(acc, c.input[n:])), where+"the resumed run gives another result; "+remedy); err != nil {
			return err
		}
	}
	return nil
}
