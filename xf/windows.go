package xf

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// A Span is the result of a reducer over the elements whose times are from Start up to, but not including, End.
// Both are in UTC.
type Span[R any] struct {
	Start, End time.Time
	Value      R
}

// maxOpenWindows limits size/step, since each element goes to that many windows.
const maxOpenWindows = 100_000

// TimeWindows runs r over the elements of each window of time, and emits the results in order. A window lasts for
// size, and one begins at each multiple of step since the Unix epoch. That was a Thursday, so
// for weeks from Monday, have at add three days, and take those off the Span. Windows are tumbling if size equals step, and
// sliding if it is larger. For a result for each key in a window, let r be an rf.Groups.
//
// A window is emitted when an element at or after its End arrives, or when the input ends, and not when
// real time passes. A window with no elements is left out. The elements must be in order of time, or the
// run fails with [ErrOutOfOrder]; see [Reorder].
//
// Its state is one run of r for each open window. A run that has stopped ignores the rest of its elements. An
// rf.Using or rf.ToFile in r commits as its window is emitted, whatever happens later. Each element goes to about
// size/step windows, but counts, sums of integers, minima and maxima are worked out once for all of those. TimeWindows
// panics if size/step is more than 100,000, or if size or step is not positive.
func TimeWindows[T, R any](at func(T) time.Time, size, step time.Duration, r rf.Reducer[T, R]) Expanding[T, Span[R]] {
	const fn = "xf.TimeWindows"
	arg.Func(at != nil, fn)
	arg.Check(size > 0 && step > 0, fn, "size and step must be positive")
	arg.Check((size-1)/step < maxOpenWindows, fn, "size may be at most 100,000 times step; use a longer step")
	each, traits := reducers.Of[T, R](fn, r), stateful(fmt.Sprintf("TimeWindows(%v, %v)", size, step))
	traits.Err = each.Traits.Err
	return expander(traits, func(hooks *stages.Hooks, emit func(Span[R]) error) Sink[T] {
		w := &windows[T, R]{size: size, step: step, each: each, scope: hooks.Scope, emit: emit}
		now := clock{fn: fn}
		return Sink[T]{
			Step: func(v T) error {
				t, err := now.advanceInOrder(at(v))
				if err == nil && (w.open.first == nil || !t.Before(w.nextChange)) {
					err = w.moveTo(t)
				}
				if err != nil {
					return err
				}
				return w.add(v)
			},
			Flush: func() (err error) {
				for w.endPane(); w.open.first != nil && err == nil; {
					err = w.emitFirst()
				}
				return err
			},
			Close: func() error { return w.open.closeAll(func(w *openSpan[T, R]) error { return w.acc.Close() }) },
		}
	})
}

// windows is the state of one run of TimeWindows.
type windows[T, R any] struct {
	size, step time.Duration
	each       reducers.Reducer[T, R]
	scope      *cancel.Scope
	emit       func(Span[R]) error

	open       list[openSpan[T, R]] // the oldest first
	nextStart  time.Time            // of the window after the last that is open
	nextChange time.Time            // when a window next begins or ends

	// The elements between two changes are called a pane, and all go to the same windows. If there are many, and the reducer is
	// Exact, they are reduced once, in pane, which is then merged into each window. Such a reducer has nothing to close.
	pane   *reducers.Accumulator[T, R]
	inPane int
}

// smallPane is how many elements cost less to give to each window than a merge does.
const smallPane = 8

func (w *windows[T, R]) add(v T) (err error) {
	if w.pane == nil && w.inPane >= smallPane && w.each.Traits.Exact && w.open.first != w.open.last {
		w.pane = w.each.Start(reducers.Env{Scope: w.scope})
	}
	if w.pane != nil {
		return w.pane.Step(v)
	}
	w.inPane++
	for n := w.open.first; n != nil && err == nil; n = n.next {
		err = errs.Failure(n.value.acc.Step(v))
	}
	return err
}

func (w *windows[T, R]) endPane() {
	for n := w.open.first; n != nil && w.pane != nil; n = n.next {
		reducers.AddExact(n.value.acc, w.pane)
	}
	w.pane, w.inPane = nil, 0
}

// moveTo emits the windows that have ended by t, and opens those that have begun.
func (w *windows[T, R]) moveTo(t time.Time) error {
	for w.endPane(); w.open.first != nil && !t.Before(w.open.first.value.end); {
		if err := w.scope.MarkEarlierLine(w.emitFirst()); err != nil {
			return err
		}
	}
	if w.open.first == nil {
		w.nextStart = firstWindow(t, w.size, w.step)
	}
	for ; !t.Before(w.nextStart); w.nextStart = w.nextStart.Add(w.step) {
		w.open.add(openSpan[T, R]{w.nextStart, w.nextStart.Add(w.size), w.each.Start(reducers.Env{Scope: w.scope})})
	}
	if w.nextChange = w.nextStart; w.open.first != nil && w.open.first.value.end.Before(w.nextStart) {
		w.nextChange = w.open.first.value.end
	}
	return nil
}

func (w *windows[T, R]) emitFirst() error {
	first := w.open.first
	w.open.remove(first)
	span, err := first.value.result()
	if err != nil {
		return errs.InGroup(span.Start.Format(time.RFC3339Nano), err)
	}
	return w.emit(span)
}

// firstWindow returns the start of the earliest window that ends after t.
func firstWindow(t time.Time, size, step time.Duration) time.Time {
	// It begins at the first multiple of step after t-size. The nanoseconds since 1970 can need more than 64 bits.
	t = t.Add(-size)
	seconds := t.Unix() % int64(step)
	if seconds < 0 {
		seconds += int64(step)
	}
	high, low := bits.Mul64(uint64(seconds), uint64(time.Second))
	past := (bits.Rem64(high, low, uint64(step)) + uint64(t.Nanosecond())) % uint64(step)
	return t.Add(step - time.Duration(past))
}

// An openSpan is a window or a session that still takes elements.
type openSpan[T, R any] struct {
	start, end time.Time
	acc        *reducers.Accumulator[T, R]
}

// result ends the run of s.
func (s *openSpan[T, R]) result() (Span[R], error) {
	value, err := s.acc.Result()
	return Span[R]{s.start, s.end, value}, err
}
