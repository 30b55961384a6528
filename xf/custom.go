package xf

import (
	"cmp"
	"errors"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Machine is one run of a stage made by [New]. Its funcs return their output, so it emits at most one for
// each input, and can be pulled.
type Machine[A, B any] struct {
	// Step takes an input, and emits out if ok. Returning (out, true,
	// rf.ErrStop) emits out and then stops. With a failure nothing is emitted.
	Step func(A) (out B, ok bool, err error)
	// Flush, if set, may emit one more output. It is called once, when the
	// input has ended and downstream still listens, and never after a failure.
	// A stage with a Flush is taken to hold elements back; see source.Error. So give one
	// to any stage that does, or a failure and source.Checked will name a later line.
	Flush func() (out B, ok bool, err error)
	// Close, if set, is called once, however the run ends.
	Close func() error
}

// New returns a stage of your own that can be pushed or pulled. Each run calls
// start, which is where the stage's state belongs. The stage counts as having
// state until it is marked [Pullable.Stateless].
func New[A, B any](start func() Machine[A, B]) Pullable[A, B] {
	arg.Func(start != nil, "xf.New")
	return machine(stateful("New"), start)
}

//go:noinline
func machine[A, B any](traits stages.Traits, start func() Machine[A, B]) Pullable[A, B] {
	return asPullable(stages.Stage[A, B]{Traits: traits, Bind: func(r *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] {
		m := start()
		if m.Close != nil {
			r.OnClose(m.Close)
		}
		arg.Check(m.Step != nil, "xf.New", "the Machine has no Step")
		if m.Flush != nil {
			next.Step = stages.HeldBack(r, next.Step)
		}
		listening := true
		deliver := func(out B, ok bool, err error) error {
			if !ok || errs.Failed(err) {
				return err
			}
			emitted := next.Step(out)
			listening = !r.Stopped(emitted)
			if err != nil {
				return r.Stop(emitted)
			}
			return emitted
		}
		if m.Flush != nil {
			r.OnFlush(func() error {
				if !listening {
					return nil
				}
				return deliver(m.Flush())
			})
		}
		step, pass := m.Step, next.Step
		return stages.Consumer[A]{Step: func(a A) error {
			out, ok, err := step(a)
			if err != nil {
				return deliver(out, ok, err)
			} else if ok { // the usual case, with one call less
				if err = pass(out); err != nil {
					listening = !r.Stopped(err)
				}
			}
			return err
		}}
	}})
}

// A Sink is one run of a stage made by [NewExpanding]. Its Step and Flush may
// call emit any number of times, and return emit's error as soon as there is
// one.
type Sink[A any] struct {
	// Step takes an input. It returns rf.ErrStop if it wants no more.
	Step func(A) error
	// Flush, if set, is called once, when the input has ended and downstream
	// still listens, and never after a failure. A stage with a Flush is taken to
	// hold elements back, as for a [Machine].
	Flush func() error
	// Close, if set, is called once, however the run ends.
	Close func() error
}

// NewExpanding returns a stage of your own that can emit many outputs for one
// input. Each run calls start, which is where the stage's state belongs. Only
// Step and Flush may call emit, on their own goroutine. The stage counts as
// having state until it is marked [Expanding.Stateless].
func NewExpanding[A, B any](start func(emit func(B) error) Sink[A]) Expanding[A, B] {
	arg.Func(start != nil, "xf.NewExpanding")
	return expander(stateful("NewExpanding"), func(r *stages.Hooks, emit func(B) error) Sink[A] {
		// Outside Step and Flush an output would break the order of a run.
		active := false
		sink := start(func(b B) error {
			if !active {
				r.Misuse(errIdleEmit.Error())
				return errIdleEmit
			}
			return emit(b)
		})
		checked := Sink[A]{Close: sink.Close}
		if sink.Step != nil {
			checked.Step = func(a A) error {
				active = true
				defer func() { active = false }()
				return sink.Step(a)
			}
		}
		if sink.Flush != nil {
			emit = stages.HeldBack(r, emit)
			checked.Flush = func() error {
				active = true
				defer func() { active = false }()
				return sink.Flush()
			}
		}
		return checked
	})
}

var errIdleEmit = errors.New("xf.NewExpanding: emit was called outside Step and Flush; emit only from those two")

// expander is the body of every Expanding stage. Its gate keeps the rules of a
// run even if the sink does not, and sees a cancellation inside an expansion.
func expander[A, B any](traits stages.Traits, start func(r *stages.Hooks, emit func(B) error) Sink[A]) Expanding[A, B] {
	return asExpanding(stages.Stage[A, B]{Traits: traits, Bind: func(r *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] {
		gate := stages.NewGate(r.Scope, next.Step)
		sink := start(r, gate.Step)
		if sink.Close != nil {
			r.OnClose(sink.Close)
		}
		arg.Check(sink.Step != nil, "xf.NewExpanding", "the Sink has no Step")
		outcome := func(err error) error {
			switch {
			case gate.Err == nil:
				return err
			case gate.Ignored:
				r.Misuse("it emits again after emit has returned an error; return emit's error at once")
			case err == nil:
				r.Misuse("it ignores the error from emit; return that error from Step and Flush")
			}
			return gate.Outcome(err)
		}
		if sink.Flush != nil {
			r.OnFlush(func() error {
				if gate.Err != nil {
					return nil
				}
				return outcome(sink.Flush())
			})
		}
		return stages.Consumer[A]{Step: func(a A) error { return outcome(sink.Step(a)) }}
	}})
}

// Catch hands each failure of t, with the input that caused it, to handle. If
// handle returns nil the input is skipped and the run goes on; otherwise its
// error, or rf.ErrStop, takes the failure's place. Failures further downstream
// are not caught, nor is one in t's flush, which belongs to no input. Catch has
// state if t has. Compose t with [CompPull].
//
// Keep a stage that holds elements back, such as [DropLast], out of t. Otherwise
// handle gets the newest input, and not the one at fault.
func Catch[A, B any](t Pullable[A, B], handle func(A, error) error) Pullable[A, B] {
	arg.Func(handle != nil, "xf.Catch")
	inner := stages.StageOf("xf.Catch", t)
	traits := inner.Traits
	traits.Name = "Catch(" + inner.Name + ")"
	return asPullable(stages.Stage[A, B]{Traits: traits, Bind: func(r *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] {
		var downstream error
		in := inner.Bind(r, stages.Consumer[B]{Step: func(b B) error {
			downstream = next.Step(b)
			return downstream
		}})
		return stages.Consumer[A]{Step: func(a A) error {
			downstream = nil
			err := in.Step(a)
			if !errs.Failed(err) || downstream != nil {
				return err
			}
			if err = handle(a, err); errs.Failed(err) {
				return err
			}
			r.Scope.Caught()
			return cmp.Or(r.TakePendingStop(), err)
		}}
	}})
}
