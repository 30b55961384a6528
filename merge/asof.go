package merge

import (
	"fmt"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source"
)

// AsOf pairs each element of left with the last element of right that has the same key and whose time is not after
// its own: a trade with the latest quote, say. If there is none, the pair has no Right. The pairs are in the order of
// left. AsOf holds one element of right for each key, which must be safe to keep. Keys match as in [HashJoin].
//
// Both sources must be in order of time, or the run fails with [ErrUnsorted]. Both are read to their end
// unless downstream stops, so that an element out of order is always found.
func AsOf[A, B any, K comparable](left source.Source[A], right source.Source[B],
	leftKey func(A) (K, time.Time), rightKey func(B) (K, time.Time),
) source.Source[Pair[A, B]] {
	const fn = "merge.AsOf"
	arg.Func(leftKey != nil && rightKey != nil, fn)
	kind := keys.KindOf[K]()
	return ofTwo(fn, left, right, func(a *sources.LazyCursor[A], b *sources.LazyCursor[B]) func() (Pair[A, B], bool, error) {
		left, right := timedSide(fn+": the left source", a, leftKey), timedSide(fn+": the right source", b, rightKey)
		latest := keys.NewMap[K, B](kind)
		return func() (pair Pair[A, B], ok bool, err error) {
			if err := left.look(); err != nil {
				return pair, false, err
			}
			for {
				if err := right.look(); err != nil {
					return pair, false, err
				}
				if !right.alive || left.alive && right.key.at.After(left.key.at) {
					break
				}
				if b := right.take(); left.alive && (!kind.Nullable() || !kind.IsNull(mem.To(&right.key.key))) {
					latest.Set(right.key.key, b)
				}
			}
			if !left.alive {
				return pair, false, nil
			}
			pair.Right, pair.HasRight = latest.Get(left.key.key)
			pair.Left, pair.HasLeft = left.take(), true
			return pair, true, nil
		}
	})
}

// A timedKey is ordered by its time alone.
type timedKey[K any] struct {
	key K
	at  time.Time // in UTC, which drops the monotonic reading
}

func timedSide[T, K any](name string, input *sources.LazyCursor[T], keyOf func(T) (K, time.Time)) *side[T, timedKey[K]] {
	return &side[T, timedKey[K]]{
		name: name, input: input,
		keyOf: func(v T) timedKey[K] {
			key, at := keyOf(v)
			return timedKey[K]{key, at.UTC()}
		},
		cmp: func(a, b timedKey[K]) int { return a.at.Compare(b.at) },
		unsorted: func(input string, nth int, last, key timedKey[K]) error {
			return fmt.Errorf("%s is %w: its element %d is at %s, after one at %s; sort it by time with spill.SortBy, "+
				"or pass source.FromPush(xf.Eduction(src, xf.Reorder(...))) if it is nearly in order",
				input, ErrUnsorted, nth, key.at.Format(time.RFC3339Nano), last.at.Format(time.RFC3339Nano))
		},
	}
}
