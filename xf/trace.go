package xf

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Trace returns t with each failure or panic of its stages turned into a [*StageError], which names the stage and
// its input. A file source then adds the line, as in
//
//	orders.csv:250001: stage "convert" on {Oslo -3}: out of range
//
// An rf.ErrStop, a cancellation, and failures and panics further downstream pass as they are.
//
// The stages are those that t.String lists between ">" signs. Name one with [Pullable.Named]. [Catch], [ByKey] and
// [Parallel] each count as one stage: to see inside them, trace the stage that you give them. The result is of the same
// kind as t, so a [Pullable] stays one.
func Trace[A, B any, S Transducer[A, B]](t S) S {
	return watch[A, B]("xf.Trace", t, func(stage string) func(*stages.Hooks) *stages.Probe {
		return func(r *stages.Hooks) *stages.Probe {
			t := &tracer{stage: stage, hooks: r}
			t.AroundStep = func(step func() error) error { return t.call(step, t.Input) }
			t.AroundHook = func(hook func() error) error { return t.call(hook, func() any { return nil }) }
			return &t.Probe
		}
	})
}

// watch returns t, which was passed to fn, with its stages watched by w.
func watch[A, B any, S Transducer[A, B]](fn string, t S, w stages.Watcher) S {
	stage := stages.Watch(stages.StageOf[A, B](fn, t), w)
	var watched Transducer[A, B] = asExpanding(stage)
	if _, ok := Transducer[A, B](t).(Pullable[A, B]); ok {
		watched = asPullable(stage)
	}
	same, ok := watched.(S)
	arg.Check(ok, fn, "pass the Pullable, Expanding or Transducer itself, and not a pointer or a struct that embeds it")
	return same
}

// A StageError is a failure or a panic of a stage under [Trace].
type StageError struct {
	Stage string // its name
	Input any    // what the stage was given, or nil in a flush or a close
	Err   error  // for a panic, its value and stack
}

// Error returns the stage, the first 100 characters of its input, and the cause.
func (e *StageError) Error() string {
	var input string
	switch e.Input.(type) {
	case nil:
		return fmt.Sprintf("stage %q: %v", e.Stage, e.Err)
	case string, []byte:
		input = fmt.Sprintf("%q", e.Input)
	default:
		input = fmt.Sprint(e.Input)
	}
	if start := fmt.Sprintf("%.100s", input); len(start) < len(input) {
		input = start + "..."
	}
	return fmt.Sprintf("stage %q on %s: %v", e.Stage, input, e.Err)
}

// Unwrap returns the cause.
func (e *StageError) Unwrap() error { return e.Err }

// A tracer is one binding of one stage under Trace.
type tracer struct {
	stages.Probe
	stage string
	hooks *stages.Hooks
}

// call makes one step, flush or close of the stage.
func (t *tracer) call(work func() error, input func() any) (err error) {
	defer func() {
		if t.Inside { // so the stage itself has not returned
			if value := recover(); value != nil {
				err = t.wrap(panicError(value), input)
			}
		}
	}()
	t.Inside, t.Downstream, t.hooks.FailedInput = true, nil, nil
	err = work()
	if t.Inside = false; !errs.Failed(err) || errs.Failed(t.Downstream) || t.hooks.Scope.Caused(err) {
		return err
	}
	if _, traced := errors.AsType[*StageError](err); traced {
		return err
	}
	return t.wrap(err, input)
}

func (t *tracer) wrap(err error, input func() any) error {
	e := &StageError{Stage: t.stage, Input: t.hooks.FailedInput, Err: err}
	if e.Input != nil {
		_ = t.hooks.Scope.MarkNoLine(e) // which Parallel cannot do for a panic
	} else if !t.hooks.Scope.HasNoLine() {
		e.Input = input()
	}
	if borrowed, ok := e.Input.([]byte); ok {
		e.Input = bytes.Clone(borrowed)
	}
	return e
}

// panicError returns the error for a panic that is being recovered.
func panicError(value any) error {
	switch value := value.(type) {
	case *pool.Crash:
		return fmt.Errorf("panic: %w", value) // with the worker's stack
	case error:
		return fmt.Errorf("panic: %w\n\n%s", value, debug.Stack())
	}
	return fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
}
