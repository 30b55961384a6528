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

// Then is [Comp] as a method.
func (e Expanding[A, B]) Then[C any](t Transducer[B, C]) Expanding[A, C] {
	return Comp(e, t).(Expanding[A, C])
}

// Identity is e followed by [Identity].
func (e Expanding[A, B]) Identity[_ []B]() Expanding[A, B] { return e.Then(Identity[B]()) }

// Map is e followed by [Map].
func (e Expanding[A, B]) Map[C any](f func(B) C) Expanding[A, C] { return e.Then(Map(f)) }

// TryMap is e followed by [TryMap].
func (e Expanding[A, B]) TryMap[C any](f func(B) (C, error)) Expanding[A, C] {
	return e.Then(TryMap(f))
}

// MapIndexed is e followed by [MapIndexed].
func (e Expanding[A, B]) MapIndexed[C any](f func(int, B) C) Expanding[A, C] {
	return e.Then(MapIndexed(f))
}

// Scan is e followed by [Scan].
func (e Expanding[A, B]) Scan[C any](init C, f func(C, B) C) Expanding[A, C] {
	return e.Then(Scan(init, f))
}

// Tap is e followed by [Tap].
func (e Expanding[A, B]) Tap[_ []B](f func(B)) Expanding[A, B] { return e.Then(Tap(f)) }

// Check is e followed by [Check].
func (e Expanding[A, B]) Check[_ []B](f func(B) error) Expanding[A, B] { return e.Then(Check(f)) }

// Filter is e followed by [Filter].
func (e Expanding[A, B]) Filter[_ []B](keep func(B) bool) Expanding[A, B] {
	return e.Then(Filter(keep))
}

// Remove is e followed by [Remove].
func (e Expanding[A, B]) Remove[_ []B](drop func(B) bool) Expanding[A, B] {
	return e.Then(Remove(drop))
}

// Keep is e followed by [Keep].
func (e Expanding[A, B]) Keep[C any](f func(B) (C, bool)) Expanding[A, C] { return e.Then(Keep(f)) }

// KeepIndexed is e followed by [KeepIndexed].
func (e Expanding[A, B]) KeepIndexed[C any](f func(int, B) (C, bool)) Expanding[A, C] {
	return e.Then(KeepIndexed(f))
}

// DedupeBy is e followed by [DedupeBy].
func (e Expanding[A, B]) DedupeBy[K comparable](key func(B) K) Expanding[A, B] {
	return e.Then(DedupeBy(key))
}

// DistinctBy is e followed by [DistinctBy].
func (e Expanding[A, B]) DistinctBy[K comparable](key func(B) K) Expanding[A, B] {
	return e.Then(DistinctBy(key))
}

// RandomSample is e followed by [RandomSample].
func (e Expanding[A, B]) RandomSample[_ []B](probability float64, seed uint64) Expanding[A, B] {
	return e.Then(RandomSample[B](probability, seed))
}

// Take is e followed by [Take].
func (e Expanding[A, B]) Take[_ []B](n int) Expanding[A, B] { return e.Then(Take[B](n)) }

// TakeWhile is e followed by [TakeWhile].
func (e Expanding[A, B]) TakeWhile[_ []B](holds func(B) bool) Expanding[A, B] {
	return e.Then(TakeWhile(holds))
}

// TakeUntil is e followed by [TakeUntil].
func (e Expanding[A, B]) TakeUntil[_ []B](last func(B) bool) Expanding[A, B] {
	return e.Then(TakeUntil(last))
}

// TakeNth is e followed by [TakeNth].
func (e Expanding[A, B]) TakeNth[_ []B](n int) Expanding[A, B] { return e.Then(TakeNth[B](n)) }

// Drop is e followed by [Drop].
func (e Expanding[A, B]) Drop[_ []B](n int) Expanding[A, B] { return e.Then(Drop[B](n)) }

// DropWhile is e followed by [DropWhile].
func (e Expanding[A, B]) DropWhile[_ []B](holds func(B) bool) Expanding[A, B] {
	return e.Then(DropWhile(holds))
}

// DropLast is e followed by [DropLast].
func (e Expanding[A, B]) DropLast[_ []B](n int) Expanding[A, B] { return e.Then(DropLast[B](n)) }

// PartitionAll is e followed by [PartitionAll].
func (e Expanding[A, B]) PartitionAll[S []B](n int) Expanding[A, S] {
	return e.Then(partitionAll[S](n))
}

// PartitionBy is e followed by [PartitionBy].
func (e Expanding[A, B]) PartitionBy[K comparable, S []B](key func(B) K) Expanding[A, S] {
	return e.Then(partitionBy[S](key))
}

// PartitionBefore is e followed by [PartitionBefore].
func (e Expanding[A, B]) PartitionBefore[S []B](starts func(B) bool) Expanding[A, S] {
	return e.Then(partitionBefore[S](starts))
}

// Window is e followed by [Window].
func (e Expanding[A, B]) Window[S []B](size, step int) Expanding[A, S] {
	return e.Then(window[S](size, step))
}

// GroupAdjacent is e followed by [GroupAdjacent].
func (e Expanding[A, B]) GroupAdjacent[K comparable, R any](key func(B) K, r rf.Reducer[B, R]) Expanding[A, lo.Entry[K, R]] {
	return e.Then(GroupAdjacent(key, r))
}

// Catch is e followed by [Catch].
func (e Expanding[A, B]) Catch[C any](t Pullable[B, C], handle func(B, error) error) Expanding[A, C] {
	return e.Then(Catch(t, handle))
}

// Mapcat is e followed by [Mapcat].
func (e Expanding[A, B]) Mapcat[C any](f func(B) iter.Seq[C]) Expanding[A, C] {
	return e.Then(Mapcat(f))
}

// MapcatSlice is e followed by [MapcatSlice].
func (e Expanding[A, B]) MapcatSlice[C any](f func(B) []C) Expanding[A, C] {
	return e.Then(MapcatSlice(f))
}

// MapcatSource is e followed by [MapcatSource].
func (e Expanding[A, B]) MapcatSource[C any, S rf.Reducible[C]](f func(B) S) Expanding[A, C] {
	return e.Then(MapcatSource[B, C](f))
}

// WithOpen is e followed by [WithOpen].
func (e Expanding[A, B]) WithOpen[R io.Closer](open func(B) (R, error)) Expanding[A, R] {
	return e.Then(WithOpen(open))
}

// Interpose is e followed by [Interpose].
func (e Expanding[A, B]) Interpose[_ []B](sep B) Expanding[A, B] { return e.Then(Interpose(sep)) }

// TakeLast is e followed by [TakeLast].
func (e Expanding[A, B]) TakeLast[_ []B](n int) Expanding[A, B] { return e.Then(TakeLast[B](n)) }

// Parallel is e followed by [Parallel].
func (e Expanding[A, B]) Parallel[C any](workers int, t Pullable[B, C]) Expanding[A, C] {
	return e.Then(Parallel(workers, t))
}

// ByKey is e followed by [ByKey].
func (e Expanding[A, B]) ByKey[C any, K comparable](key func(B) K, t Transducer[B, C]) Expanding[A, C] {
	return e.Then(ByKey(key, t))
}

// SortBy is e followed by [SortBy].
func (e Expanding[A, B]) SortBy[K cmp.Ordered](key func(B) K) Expanding[A, B] {
	return e.Then(SortBy(key))
}

// SortFunc is e followed by [SortFunc].
func (e Expanding[A, B]) SortFunc[_ []B](cmp func(a, b B) int) Expanding[A, B] {
	return e.Then(SortFunc(cmp))
}

// Reorder is e followed by [Reorder].
func (e Expanding[A, B]) Reorder[_ []B](at func(B) time.Time, lag time.Duration, late func(B) error) Expanding[A, B] {
	return e.Then(Reorder(at, lag, late))
}

// TimeWindows is e followed by [TimeWindows].
func (e Expanding[A, B]) TimeWindows[R any](at func(B) time.Time, size, step time.Duration, r rf.Reducer[B, R]) Expanding[A, Span[R]] {
	return e.Then(TimeWindows(at, size, step, r))
}

// Sessions is e followed by [Sessions].
func (e Expanding[A, B]) Sessions[K comparable, R any](key func(B) K, at func(B) time.Time, gap time.Duration, r rf.Reducer[B, R],
) Expanding[A, lo.Entry[K, Span[R]]] {
	return e.Then(Sessions(key, at, gap, r))
}
