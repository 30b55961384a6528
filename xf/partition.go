package xf

import (
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// Each stage here has a twin that is generic in its slice type too. The methods of a chain call those,
// since a method of Pullable[A, B] that mentioned Pullable[B, []B] would have no end of instances.

// PartitionAll emits the elements in batches (chunks) of n, as lo.Chunk does, and a shorter last batch if any are left. Each
// batch is a new slice, safe to keep. It has state: the batch being filled. It panics if n is less than 1.
func PartitionAll[T any](n int) Pullable[T, []T] {
	return partitionAll[[]T](n)
}

func partitionAll[S []T, T any](n int) Pullable[T, S] {
	arg.AtLeast(1, n, "xf.PartitionAll", "n")
	return machine(stateful(withCount("PartitionAll", n)), func() Machine[T, S] {
		var batch S
		room := 1 // until a batch fills, n may be far more than there is
		return Machine[T, S]{
			Step: func(v T) (S, bool, error) {
				if batch == nil {
					batch = make(S, 0, room)
				}
				if batch = append(batch, v); len(batch) < n {
					return nil, false, nil
				}
				full := batch
				batch, room = nil, n
				return full, true, nil
			},
			Flush: func() (S, bool, error) { return batch, len(batch) > 0, nil },
		}
	})
}

// PartitionBy emits each series of consecutive elements with the same key, as a new slice. Its state is the
// current series, however long that is.
func PartitionBy[T any, K comparable](key func(T) K) Pullable[T, []T] {
	return partitionBy[[]T](key)
}

func partitionBy[S []T, T any, K comparable](key func(T) K) Pullable[T, S] {
	arg.Func(key != nil, "xf.PartitionBy")
	kind := keys.KindOf[K]()
	return machine(stateful("PartitionBy"), func() Machine[T, S] {
		var group S
		var current K
		return Machine[T, S]{
			Step: func(v T) (ended S, ok bool, err error) {
				if k := key(v); !keys.Equal(kind, k, current) {
					ended, group, current = group, nil, k
				}
				group = append(group, v)
				return ended, len(ended) > 0, nil
			},
			Flush: func() (S, bool, error) { return group, len(group) > 0, nil },
		}
	})
}

// PartitionBefore emits the elements in batches, and begins a new batch with each element for which starts
// returns true: a log record with the lines of its stack trace, say. Elements before the first such one are
// a batch too. Each batch is a new slice. Its state is the current batch, however long that is.
func PartitionBefore[T any](starts func(T) bool) Pullable[T, []T] {
	return partitionBefore[[]T](starts)
}

func partitionBefore[S []T, T any](starts func(T) bool) Pullable[T, S] {
	arg.Func(starts != nil, "xf.PartitionBefore")
	return machine(stateful("PartitionBefore"), func() Machine[T, S] {
		var batch S
		return Machine[T, S]{
			Step: func(v T) (ended S, ok bool, err error) {
				if starts(v) {
					ended, batch = batch, nil
				}
				batch = append(batch, v)
				return ended, len(ended) > 0, nil
			},
			Flush: func() (S, bool, error) { return batch, len(batch) > 0, nil },
		}
	})
}

// Window emits a window of size elements that moves on by step each time, as a
// new slice. Only full windows are emitted. It holds size elements as its state,
// and panics if size or step is less than 1.
func Window[T any](size, step int) Pullable[T, []T] {
	return window[[]T](size, step)
}

func window[S []T, T any](size, step int) Pullable[T, S] {
	arg.AtLeast(1, size, "xf.Window", "size")
	arg.AtLeast(1, step, "xf.Window", "step")
	return holder(stateful(fmt.Sprintf("Window(%d, %d)", size, step)), func(next func(S) error) func(T) error {
		last, wait := ring[T]{size: size}, size
		return func(v T) error {
			last.push(v)
			if wait--; wait > 0 {
				return nil
			}
			wait = step
			return next(last.snapshot())
		}
	})
}
