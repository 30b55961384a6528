package xf

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/transduce/transduce/internal/arg"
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
// size, and one begins at each multiple of step since the Unix epoch. So they are tumbling if size equals step, and
// sliding if it is larger. For a result for each key in a window, let r be an rf.Groups.
//
// A window is emitted when an element at or after its End arrives, or when the input ends, and not when
// real time passes. A window with no elements is left out. The elements must be in order of time, or the
// run fails with [ErrOutOfOrder]; see [Reorder].
//
// Its state is one run of r for each open window. A run that has stopped ignores the rest of its elements. An
// rf.Using or rf.ToFile in r commits as its window is emitted, whatever happens later. Each element goes to about
// size/step windows. TimeWindows panics if that is more than 100,000, or if size or step is not positive.
func TimeWindows[T, R any](at func(T) time.Time, size, step time.Duration, r rf.Reducer[T, R]) Expanding[T, Span[R]] {
	const fn = "xf.TimeWindows"
	arg.Func(at != nil, fn)
	arg.Check(size > 0 && step > 0, fn, "size and step must be positive")
	arg.Check((size-1)/step < maxOpenWindows, fn, "size may be at most 100,000 times step; use a longer step")
	each, traits := reducers.Of[T, R](fn, r), stateful(fmt.Sprintf("TimeWindows(%v, %v)", size, step))
	traits.Err = each.Traits.Err
	return expander(traits, func(hooks *stages.Hooks, emit func(Span[R]) error) Sink[T] {
		now := clock{fn: fn}
		var open list[openSpan[T, R]] // the oldest first
		var nextStart time.Time       // of the window after the last that is open
		emitFirst := func() error {
			w := open.first
			open.remove(w)
			span, err := w.value.result()
			if err != nil {
				return errs.InGroup(span.Start.Format(time.RFC3339Nano), err)
			}
			return emit(span)
		}
		return Sink[T]{
			Step: func(v T) error {
				t, err := now.advanceInOrder(at(v))
				for err == nil && open.first != nil && !t.Before(open.first.value.end) {
					err = hooks.Scope.MarkEarlierLine(emitFirst())
				}
				if err != nil {
					return err
				}
				if open.first == nil {
					nextStart = firstWindow(t, size, step)
				}
				for ; !t.Before(nextStart); nextStart = nextStart.Add(step) {
					open.add(openSpan[T, R]{nextStart, nextStart.Add(size), each.Start(reducers.Env{Scope: hooks.Scope})})
				}
				for w := open.first; w != nil && err == nil; w = w.next {
					err = errs.Failure(w.value.acc.Step(v))
				}
				return err
			},
			Flush: func() (err error) {
				for open.first != nil && err == nil {
					err = emitFirst()
				}
				return err
			},
			Close: func() error { return open.closeAll(func(w *openSpan[T, R]) error { return w.acc.Close() }) },
		}
	})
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
