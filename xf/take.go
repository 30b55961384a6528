package xf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Take emits the first n elements and stops with the nth, so that no more are read. Take(0) stops when the
// first element reaches it. It has state: a count. It panics if n is negative.
func Take[T any](n int) Pullable[T, T] {
	arg.AtLeast(0, n, "xf.Take", "n")
	return machine(stateful(withCount("Take", n)), func() Machine[T, T] {
		taken := 0
		return Machine[T, T]{Step: func(v T) (T, bool, error) {
			if taken++; taken >= n {
				return v, taken == n, errs.ErrStop
			}
			return v, true, nil
		}}
	})
}

// TakeWhile emits elements while p returns true. It stops at the first for which p returns false, and does
// not emit that one. [Fold] treats it as a stage with state.
func TakeWhile[T any](p func(T) bool) Pullable[T, T] {
	arg.Func(p != nil, "xf.TakeWhile")
	return stepper(stateful("TakeWhile"), func(next func(T) error) func(T) error {
		return func(v T) error {
			if !p(v) {
				return errs.ErrStop
			}
			return next(v)
		}
	})
}

// TakeUntil emits elements up to and including the first for which p returns true, and then stops. [Fold]
// treats it as a stage with state.
func TakeUntil[T any](p func(T) bool) Pullable[T, T] {
	arg.Func(p != nil, "xf.TakeUntil")
	return machine(stateful("TakeUntil"), func() Machine[T, T] {
		return Machine[T, T]{Step: func(v T) (T, bool, error) {
			if p(v) {
				return v, true, errs.ErrStop
			}
			return v, true, nil
		}}
	})
}

// TakeNth emits the first element and every nth after it. It has state: a count. It panics if n is less
// than 1.
func TakeNth[T any](n int) Pullable[T, T] {
	arg.AtLeast(1, n, "xf.TakeNth", "n")
	return sieve(stateful(withCount("TakeNth", n)), func() func(T) bool {
		phase := -1
		return func(T) bool {
			phase = (phase + 1) % n
			return phase == 0
		}
	})
}

// TakeLast emits the last n elements when its input ends. It holds n elements
// as its state, and panics if n is negative.
func TakeLast[T any](n int) Expanding[T, T] {
	arg.AtLeast(0, n, "xf.TakeLast", "n")
	return expander(stateful(withCount("TakeLast", n)), func(_ *stages.Hooks, emit func(T) error) Sink[T] {
		last := ring[T]{size: n}
		return Sink[T]{
			Step: func(v T) error {
				last.push(v)
				return nil
			},
			Flush: func() error { return stages.StepAll(stages.Consumer[T]{Step: emit}, nil, last.snapshot()) },
		}
	})
}

// Drop emits all but the first n elements. It has state: a count. It panics if n is negative.
// To skip the header of a file under [Fold], use source.SkipLines.
func Drop[T any](n int) Pullable[T, T] {
	arg.AtLeast(0, n, "xf.Drop", "n")
	traits := stateful(withCount("Drop", n))
	traits.Serial.Advice = "to skip the first lines of a file, give its source the option SkipLines"
	return sieve(traits, func() func(T) bool {
		left := n
		return func(T) bool {
			if left == 0 {
				return true
			}
			left--
			return false
		}
	})
}

// DropWhile drops elements while p returns true, and emits all the rest. It has state, but holds no
// elements.
func DropWhile[T any](p func(T) bool) Pullable[T, T] {
	arg.Func(p != nil, "xf.DropWhile")
	return sieve(stateful("DropWhile"), func() func(T) bool {
		open := false
		return func(v T) bool {
			open = open || !p(v)
			return open
		}
	})
}

// DropLast emits all but the last n elements, so it runs n behind its input. It
// holds n elements as its state, and panics if n is negative.
func DropLast[T any](n int) Pullable[T, T] {
	arg.AtLeast(0, n, "xf.DropLast", "n")
	return holder(stateful(withCount("DropLast", n)), func(next func(T) error) func(T) error {
		last := ring[T]{size: n}
		return func(v T) error {
			if oldest, ok := last.push(v); ok {
				return next(oldest)
			}
			return nil
		}
	})
}
