package xf

import (
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/rf"
)

// Sessions runs r over each session, and emits the key with the result. A session is a series of elements with one key,
// each less than gap after the one before. It starts at the time of its first element, and ends gap after its last.
//
// A session is emitted when an element of any key at or after its End arrives, or when the input ends, and
// not when real time passes. Sessions come in the order of their last elements. The elements must be in
// order of time, or the run fails with [ErrOutOfOrder]; see [Reorder].
//
// Its state is one run of r for each open session, and nothing is kept of the others. A run that has stopped ignores
// the rest of its elements, though they keep the session open. An rf.Using or rf.ToFile in r commits as its session
// is emitted, whatever happens later. Sessions panics if gap is not positive.
func Sessions[T any, K comparable, R any](key func(T) K, at func(T) time.Time, gap time.Duration, r rf.Reducer[T, R],
) Expanding[T, lo.Entry[K, Span[R]]] {
	const fn = "xf.Sessions"
	arg.Func(key != nil && at != nil, fn)
	arg.Check(gap > 0, fn, "gap must be positive")
	each, traits := reducers.Of[T, R](fn, r), stateful(fmt.Sprintf("Sessions(%v)", gap))
	traits.Err = each.Traits.Err
	kind := keys.KindOf[K]()
	return expander(traits, func(hooks *stages.Hooks, emit func(lo.Entry[K, Span[R]]) error) Sink[T] {
		now := clock{fn: fn}
		var open list[session[T, K, R]] // in the order of their last elements, and so of their ends
		byKey := keys.NewMap[K, *node[session[T, K, R]]](kind)
		emitFirst := func() error {
			s := open.first
			open.remove(s)
			byKey.Delete(s.value.key)
			span, err := s.value.result()
			if err != nil {
				return errs.InGroup(keys.Text(s.value.key), err)
			}
			return emit(lo.Entry[K, Span[R]]{Key: s.value.key, Value: span})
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
				k := key(v)
				s, isOpen := byKey.Get(k)
				if isOpen {
					open.moveToEnd(s)
				} else {
					s = open.add(session[T, K, R]{k, openSpan[T, R]{start: t, acc: each.Start(reducers.Env{Scope: hooks.Scope})}})
					byKey.Set(k, s)
				}
				s.value.end = t.Add(gap)
				return errs.Failure(s.value.acc.Step(v))
			},
			Flush: func() (err error) {
				for open.first != nil && err == nil {
					err = emitFirst()
				}
				return err
			},
			Close: func() error { return open.closeAll(func(s *session[T, K, R]) error { return s.acc.Close() }) },
		}
	})
}

type session[T any, K comparable, R any] struct {
	key K
	openSpan[T, R]
}
