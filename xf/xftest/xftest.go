// Package xftest checks that your own stages, sources and reducers keep the
// rules of a run. Like testing/iotest, each check returns an error, which says
// what went wrong and how to mend it.
//
// The checks stop and fail a run at every position, so their time grows with the
// square of the input: a few dozen varied elements are enough. Values are
// compared by go-cmp, unexported fields included, with the options given.
package xftest

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/google/go-cmp/cmp"
)

// errInjected is the failure that the checks put into a run.
var errInjected = errors.New("a failure injected by xftest")

// hasInput is the check that there is something to check.
func hasInput[T any](input []T) func() error {
	return func() error {
		if len(input) == 0 {
			return errors.New("the input is empty, so nothing would be checked; give it a few varied elements")
		}
		return nil
	}
}

// A judge compares values by the caller's options.
type judge struct{ opts cmp.Options }

func newJudge(opts []cmp.Option) judge {
	return judge{cmp.Options{cmp.Options(opts), cmp.Exporter(func(reflect.Type) bool { return true })}}
}

// same returns the problem, with a diff, unless got equals want.
func same[T any](j judge, want, got T, problem string) error {
	if diff := cmp.Diff(want, got, j.opts); diff != "" {
		return fmt.Errorf("%s (-want +got):\n%s", problem, diff)
	}
	return nil
}

// firstFailure runs checks in order until one fails, and names the subject.
func firstFailure(subject string, checks ...func() error) error {
	for _, check := range checks {
		if err := check(); err != nil {
			return fmt.Errorf("xftest: %s: %w", subject, err)
		}
	}
	return nil
}

// A tape records elements, and how each looked on arrival.
type tape[T any] struct {
	values []T
	looks  []string
	err    error // what ended the run

	// After limit elements, step returns cut. A negative limit is none.
	limit int
	cut   error
	late  bool // step was called again after that
}

func newTape[T any](limit int, cut error) *tape[T] {
	return &tape[T]{values: []T{}, looks: []string{}, limit: limit, cut: cut}
}

func (t *tape[T]) step(v T) error {
	if len(t.values) == t.limit {
		t.late = true
		return t.cut
	}
	t.values, t.looks = append(t.values, v), append(t.looks, look(v))
	if len(t.values) == t.limit {
		return t.cut
	}
	return nil
}

func look[T any](v T) string { return fmt.Sprintf("%+v", v) }

const overwritten = "an element was changed after it had been emitted; emit a new buffer each time, or a copy"

// unchanged checks that the elements still look as they did.
func (t *tape[T]) unchanged() error {
	now := make([]string, len(t.values))
	for i, v := range t.values {
		now[i] = look(v)
	}
	return same(judge{}, t.looks, now, overwritten)
}

// cutShort checks a run that was cut at its limit against the whole one.
func (t *tape[T]) cutShort(j judge, whole []T) error {
	switch {
	case t.late:
		return fmt.Errorf("it goes on after its step has returned %q; return the step's error at once", t.cut)
	case !errors.Is(t.err, t.cut) || t.cut != errInjected && t.err != t.cut:
		return fmt.Errorf("when its step returns %q at element %d, it returns %v; hand that error back, and never wrap rf.ErrStop", t.cut, t.limit, t.err)
	}
	return same(j, t.values, whole[:t.limit], overwritten)
}
