//go:build go1.27

package xf

import (
	"cmp"
	"io"
	"iter"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
)

// Every method of a chain is generic, if only by a [_ []B] that callers never write. A generic method is
// compiled where it is used, and any other for every Pullable that a program has.

// Then is [CompPull] as a method.
func (p Pullable[A, B]) Then[C any](t Pullable[B, C]) Pullable[A, C] { return CompPull(p, t) }

// Expand is [Comp] as a method. It takes a stage of either kind, and so cannot be pulled.
func (p Pullable[A, B]) Expand[C any](t Transducer[B, C]) Expanding[A, C] {
	return Comp(p, t).(Expanding[A, C])
}

// Identity is p followed by [Identity].
func (p Pullable[A, B]) Identity[_ []B]() Pullable[A, B] { return p.Then(Identity[B]()) }

// Map is p followed by [Map].
func (p Pullable[A, B]) Map[C any](f func(B) C) Pullable[A, C] { return p.Then(Map(f)) }

// TryMap is p followed by [TryMap].
func (p Pullable[A, B]) TryMap[C any](f func(B) (C, error)) Pullable[A, C] { return p.Then(TryMap(f)) }

// MapIndexed is p followed by [MapIndexed].
func (p Pullable[A, B]) MapIndexed[C any](f func(int, B) C) Pullable[A, C] {
	return p.Then(MapIndexed(f))
}

// Scan is p followed by [Scan].
func (p Pullable[A, B]) Scan[C any](init C, f func(C, B) C) Pullable[A, C] {
	return p.Then(Scan(init, f))
}

// Tap is p followed by [Tap].
func (p Pullable[A, B]) Tap[_ []B](f func(B)) Pullable[A, B] { return p.Then(Tap(f)) }

// Check is p followed by [Check].
func (p Pullable[A, B]) Check[_ []B](f func(B) error) Pullable[A, B] { return p.Then(Check(f)) }

// Filter is p followed by [Filter].
func (p Pullable[A, B]) Filter[_ []B](keep func(B) bool) Pullable[A, B] { return p.Then(Filter(keep)) }

// Remove is p followed by [Remove].
func (p Pullable[A, B]) Remove[_ []B](drop func(B) bool) Pullable[A, B] { return p.Then(Remove(drop)) }

// Keep is p followed by [Keep].
func (p Pullable[A, B]) Keep[C any](f func(B) (C, bool)) Pullable[A, C] { return p.Then(Keep(f)) }

// KeepIndexed is p followed by [KeepIndexed].
func (p Pullable[A, B]) KeepIndexed[C any](f func(int, B) (C, bool)) Pullable[A, C] {
	return p.Then(KeepIndexed(f))
}

// DedupeBy is p followed by [DedupeBy].
func (p Pullable[A, B]) DedupeBy[K comparable](key func(B) K) Pullable[A, B] {
	return p.Then(DedupeBy(key))
}

// DistinctBy is p followed by [DistinctBy].
func (p Pullable[A, B]) DistinctBy[K comparable](key func(B) K) Pullable[A, B] {
	return p.Then(DistinctBy(key))
}

// RandomSample is p followed by [RandomSample].
func (p Pullable[A, B]) RandomSample[_ []B](probability float64, seed uint64) Pullable[A, B] {
	return p.Then(RandomSample[B](probability, seed))
}

// Take is p followed by [Take].
func (p Pullable[A, B]) Take[_ []B](n int) Pullable[A, B] { return p.Then(Take[B](n)) }

// TakeWhile is p followed by [TakeWhile].
func (p Pullable[A, B]) TakeWhile[_ []B](holds func(B) bool) Pullable[A, B] {
	return p.Then(TakeWhile(holds))
}

// TakeUntil is p followed by [TakeUntil].
func (p Pullable[A, B]) TakeUntil[_ []B](last func(B) bool) Pullable[A, B] {
	return p.Then(TakeUntil(last))
}

// TakeNth is p followed by [TakeNth].
func (p Pullable[A, B]) TakeNth[_ []B](n int) Pullable[A, B] { return p.Then(TakeNth[B](n)) }

// Drop is p followed by [Drop].
func (p Pullable[A, B]) Drop[_ []B](n int) Pullable[A, B] { return p.Then(Drop[B](n)) }

// DropWhile is p followed by [DropWhile].
func (p Pullable[A, B]) DropWhile[_ []B](holds func(B) bool) Pullable[A, B] {
	return p.Then(DropWhile(holds))
}

// DropLast is p followed by [DropLast].
func (p Pullable[A, B]) DropLast[_ []B](n int) Pullable[A, B] { return p.Then(DropLast[B](n)) }

// PartitionAll is p followed by [PartitionAll].
func (p Pullable[A, B]) PartitionAll[S []B](n int) Pullable[A, S] { return p.Then(partitionAll[S](n)) }

// PartitionBy is p followed by [PartitionBy].
func (p Pullable[A, B]) PartitionBy[K comparable, S []B](key func(B) K) Pullable[A, S] {
	return p.Then(partitionBy[S](key))
}

// PartitionBefore is p followed by [PartitionBefore].
func (p Pullable[A, B]) PartitionBefore[S []B](starts func(B) bool) Pullable[A, S] {
	return p.Then(partitionBefore[S](starts))
}

// Window is p followed by [Window].
func (p Pullable[A, B]) Window[S []B](size, step int) Pullable[A, S] {
	return p.Then(window[S](size, step))
}

// GroupAdjacent is p followed by [GroupAdjacent].
func (p Pullable[A, B]) GroupAdjacent[K comparable, R any](key func(B) K, r rf.Reducer[B, R]) Pullable[A, lo.Entry[K, R]] {
	return p.Then(GroupAdjacent(key, r))
}

// Catch is p followed by [Catch].
func (p Pullable[A, B]) Catch[C any](t Pullable[B, C], handle func(B, error) error) Pullable[A, C] {
	return p.Then(Catch(t, handle))
}

// Mapcat is p followed by [Mapcat].
func (p Pullable[A, B]) Mapcat[C any](f func(B) iter.Seq[C]) Expanding[A, C] {
	return p.Expand(Mapcat(f))
}

// MapcatSlice is p followed by [MapcatSlice].
func (p Pullable[A, B]) MapcatSlice[C any](f func(B) []C) Expanding[A, C] {
	return p.Expand(MapcatSlice(f))
}

// MapcatSource is p followed by [MapcatSource].
func (p Pullable[A, B]) MapcatSource[C any, S rf.Reducible[C]](f func(B) S) Expanding[A, C] {
	return p.Expand(MapcatSource[B, C](f))
}

// WithOpen is p followed by [WithOpen].
func (p Pullable[A, B]) WithOpen[R io.Closer](open func(B) (R, error)) Expanding[A, R] {
	return p.Expand(WithOpen(open))
}

// Interpose is p followed by [Interpose].
func (p Pullable[A, B]) Interpose[_ []B](sep B) Expanding[A, B] { return p.Expand(Interpose(sep)) }

// TakeLast is p followed by [TakeLast].
func (p Pullable[A, B]) TakeLast[_ []B](n int) Expanding[A, B] { return p.Expand(TakeLast[B](n)) }

// Parallel is p followed by [Parallel].
func (p Pullable[A, B]) Parallel[C any](workers int, t Pullable[B, C]) Expanding[A, C] {
	return p.Expand(Parallel(workers, t))
}

// ByKey is p followed by [ByKey].
func (p Pullable[A, B]) ByKey[C any, K comparable](key func(B) K, t Transducer[B, C]) Expanding[A, C] {
	return p.Expand(ByKey(key, t))
}

// SortBy is p followed by [SortBy].
func (p Pullable[A, B]) SortBy[K cmp.Ordered](key func(B) K) Expanding[A, B] {
	return p.Expand(SortBy(key))
}

// SortFunc is p followed by [SortFunc].
func (p Pullable[A, B]) SortFunc[_ []B](cmp func(a, b B) int) Expanding[A, B] {
	return p.Expand(SortFunc(cmp))
}

// Reorder is p followed by [Reorder].
func (p Pullable[A, B]) Reorder[_ []B](at func(B) time.Time, lag time.Duration, late func(B) error) Expanding[A, B] {
	return p.Expand(Reorder(at, lag, late))
}

// TimeWindows is p followed by [TimeWindows].
func (p Pullable[A, B]) TimeWindows[R any](at func(B) time.Time, size, step time.Duration, r rf.Reducer[B, R]) Expanding[A, Span[R]] {
	return p.Expand(TimeWindows(at, size, step, r))
}

// Sessions is p followed by [Sessions].
func (p Pullable[A, B]) Sessions[K comparable, R any](key func(B) K, at func(B) time.Time, gap time.Duration, r rf.Reducer[B, R],
) Expanding[A, lo.Entry[K, Span[R]]] {
	return p.Expand(Sessions(key, at, gap, r))
}
