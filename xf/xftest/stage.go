package xftest

import (
	stdcmp "cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// CheckStage runs t over input twice and interleaved, stops and fails it at
// every position, and compares push with pull and, if t is marked stateless,
// split with serial. The stage must not fail on input, which must not be empty.
//
// It catches state shared between runs, a false Stateless, emitting after a stop,
// ignoring emit's error, and an emitted buffer that is later overwritten. It
// does not know which outputs are right: test those with xf.Into.
func CheckStage[A, B any](t xf.Transducer[A, B], input []A, opts ...cmp.Option) error {
	c := &stageCheck[A, B]{judge: newJudge(opts), t: t, stage: stages.StageOf("xftest.CheckStage", t), input: input}
	return firstFailure("stage "+t.String(), hasInput(input), c.twice, c.interleaved, c.cutDownstream, c.cutUpstream, c.pulled, c.split)
}

type stageCheck[A, B any] struct {
	judge
	t     xf.Transducer[A, B]
	stage stages.Stage[A, B]
	input []A
	want  []B
}

// A stageRun is one run of the stage, with everything that it does recorded.
type stageRun[A, B any] struct {
	*tape[B]
	stages   stages.Hooks
	consumer stages.Consumer[A]
	misuse   error
	flushed  int // how many outputs came from the flush
}

func (c *stageCheck[A, B]) start(out *tape[B]) *stageRun[A, B] {
	r := &stageRun[A, B]{tape: out}
	r.stages.OnMisuse = func(problem string) { r.misuse = stdcmp.Or(r.misuse, errors.New(problem)) }
	errs.CloseOnPanic(func() { r.consumer = c.stage.Bind(&r.stages, stages.Consumer[B]{Step: out.step}) }, r.stages.Close)
	r.err = c.stage.Err
	return r
}

func (r *stageRun[A, B]) feed(input ...A) {
	if r.err == nil {
		errs.CloseOnPanic(func() { r.err = stages.StepAll(r.consumer, nil, input) }, r.stages.Close)
	}
}

func (r *stageRun[A, B]) finish() {
	defer errs.CloseInto(&r.err, r.stages.Close)
	if !errs.Failed(r.err) {
		before := len(r.values)
		r.err = stdcmp.Or(r.stages.Flush(), r.err)
		r.flushed = len(r.values) - before
	}
}

// fault returns what is wrong with a run that nothing interfered with.
func (r *stageRun[A, B]) fault() error {
	if errs.Failed(r.err) {
		return fmt.Errorf("it fails on the input given: %w", r.err)
	}
	return stdcmp.Or(r.misuse, r.unchanged())
}

func (c *stageCheck[A, B]) run(input []A, out *tape[B]) *stageRun[A, B] {
	r := c.start(out)
	r.feed(input...)
	r.finish()
	return r
}

const sharedByStage = "state is shared between runs; make it inside the func that is passed to xf.New or xf.NewExpanding, " +
	"and do not change an input in place"

func (c *stageCheck[A, B]) twice() error {
	first := c.run(c.input, newTape[B](-1, nil))
	if err := first.fault(); err != nil {
		return err
	}
	c.want = first.values
	second := c.run(c.input, newTape[B](-1, nil))
	return stdcmp.Or(same(c.judge, c.want, second.values, "a second run differs, so "+sharedByStage), second.fault(), first.unchanged())
}

func (c *stageCheck[A, B]) interleaved() error {
	a := c.start(newTape[B](-1, nil))
	defer func() { _ = a.stages.Close() }() // for a panic in b
	b := c.start(newTape[B](-1, nil))
	defer func() { _ = b.stages.Close() }()
	for i, v := range c.input {
		a.feed(v)
		b.feed(c.input[max(i-1, 0):i]...) // one behind, so that the two differ
	}
	b.feed(c.input[max(len(c.input)-1, 0):]...)
	a.finish()
	b.finish()
	const problem = "two runs at once differ from one alone, so " + sharedByStage
	return stdcmp.Or(same(c.judge, c.want, a.values, problem), same(c.judge, c.want, b.values, problem), a.fault(), b.fault())
}

func (c *stageCheck[A, B]) cutDownstream() error {
	for limit := 1; limit <= len(c.want); limit++ {
		for _, cut := range []error{rf.ErrStop, errInjected} {
			r := c.run(c.input, newTape[B](limit, cut))
			if r.err == nil && cut == rf.ErrStop {
				r.err = cut // it came during the flush, which has nobody to hand it to
			}
			if err := stdcmp.Or(r.misuse, r.cutShort(c.judge, c.want)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *stageCheck[A, B]) cutUpstream() error {
	for n := range len(c.input) + 1 {
		r := c.start(newTape[B](-1, nil))
		r.feed(c.input[:n]...)
		if err := stdcmp.Or(r.stages.Close(), r.misuse); err != nil {
			return fmt.Errorf("when closed with no flush, as after a failure at input %d: %w", n, err)
		}
		if err := c.run(c.input[:n], newTape[B](-1, nil)).fault(); err != nil {
			return fmt.Errorf("when stopped after %d inputs: %w", n, err)
		}
	}
	return nil
}

func (c *stageCheck[A, B]) pulled() error {
	pullable, ok := c.t.(xf.Pullable[A, B])
	if !ok {
		return nil
	}
	out := pull(source.Through(source.Slice(c.input), pullable).Pull(), -1)
	return stdcmp.Or(out.err, same(c.judge, c.want, out.values, "pulling it differs from pushing it, so "+sharedByStage))
}

func (c *stageCheck[A, B]) split() error {
	if c.stage.Serial != nil {
		return nil
	}
	const remedy = "; remove Stateless(), and run it under xf.Transduce"
	for at := range len(c.input) + 1 {
		left := c.run(c.input[:at], newTape[B](-1, nil))
		if left.flushed > 0 {
			return errors.New("it is marked Stateless(), but its Flush emits" + remedy)
		}
		got := left.values
		if left.err == nil {
			got = slices.Concat(got, c.run(c.input[at:], newTape[B](-1, nil)).values)
		}
		problem := fmt.Sprintf("it is marked Stateless(), but its outputs change when the input is split at %d%s", at, remedy)
		if err := same(c.judge, c.want, append([]B{}, got...), problem); err != nil {
			return err
		}
	}
	return nil
}
