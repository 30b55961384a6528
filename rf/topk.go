package rf

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/reducers"
)

// TopK returns the k greatest elements by cmp, greatest first. Of equal
// elements the earlier comes first. It holds at most 2k elements, and panics if
// k is negative.
func TopK[T any](k int, cmp func(a, b T) int) Reducer[T, []T] {
	arg.AtLeast(0, k, "rf.TopK", "k")
	arg.Func(cmp != nil, "rf.TopK")
	rank := &ranking[T]{k, cmp}
	if k <= inlineElements/2 && reflect.TypeFor[T]().Size() <= mostInlineSize {
		return inlineTopK(rank)
	}
	return basic(reducers.Basic[T, podium[T], []T]{
		Name: "rf.TopK", Serialize: rank.serialize,
		Step: func(all *reducers.Slots[podium[T]]) func(T) error {
			return func(v T) error {
				if p := all.Current(); rank.admits(*p, v) {
					*p = rank.add(*p, v)
				}
				return nil
			}
		},
		Merge:  func(left, right *podium[T]) { *left = rank.merge(*left, *right) },
		Result: func(p *podium[T]) ([]T, error) { return rank.trim(*p).best, nil },
	})
}

// TopKBy is [TopK] by a key, in the order of [cmp.Compare]. It calls key once for each element.
func TopKBy[T any, K cmp.Ordered](k int, key func(T) K) Reducer[T, []T] {
	const fn = "rf.TopKBy"
	arg.AtLeast(0, k, fn, "k")
	arg.Func(key != nil, fn)
	top := TopK(k, func(a, b lo.Entry[K, T]) int { return cmp.Compare(a.Key, b.Key) })
	keyed := On(func(v T) lo.Entry[K, T] { return lo.Entry[K, T]{Key: key(v), Value: v} }, top)
	return renamed(fn, Finish(keyed, func(best []lo.Entry[K, T]) (values []T) {
		for _, e := range best {
			values = append(values, e.Value)
		}
		return values
	}))
}

// A podium has fewer than 2k elements, among which are the greatest so far. Its fields are part of the stored format.
type podium[T any] struct {
	best []T
	full bool // best[:k] is sorted, so best[k-1] is the element to beat
}

// A ranking is the arguments of TopK. Its methods change the elements of a podium in place, as append does.
type ranking[T any] struct {
	k   int
	cmp func(a, b T) int
}

func (r *ranking[T]) admits(p podium[T], v T) bool {
	return r.k > 0 && (!p.full || r.cmp(v, p.best[r.k-1]) > 0)
}

func (r *ranking[T]) add(p podium[T], v T) podium[T] {
	if p.best = append(p.best, v); len(p.best)/2 >= r.k {
		return r.trim(p)
	}
	return p
}

func (r *ranking[T]) trim(p podium[T]) podium[T] {
	slices.SortStableFunc(p.best, func(a, b T) int { return r.cmp(b, a) })
	if len(p.best) < r.k {
		return p
	}
	clear(p.best[r.k:])
	return podium[T]{p.best[:r.k], true}
}

func (r *ranking[T]) merge(left, right podium[T]) podium[T] {
	for _, v := range right.best {
		if r.admits(left, v) {
			left = r.add(left, v)
		}
	}
	return left
}

func (r *ranking[T]) serialize(c reducers.StateCodec, p *podium[T]) {
	c.Label(strconv.Itoa(r.k))
	c.Value(p)
	c.Check(!p.full || len(p.best) >= r.k)
}

const inlineElements, mostInlineSize = 6, 32

// An inlinePodium holds a few small elements in itself. A group then costs no allocation, and a step reads one place in memory.
type inlinePodium[T any] struct {
	count uint8
	full  bool
	best  [inlineElements]T
}

func (p *inlinePodium[T]) view() podium[T] { return podium[T]{p.best[:p.count], p.full} }

// update notes what has been done to a view.
func (p *inlinePodium[T]) update(view podium[T]) { p.count, p.full = uint8(len(view.best)), view.full }

func inlineTopK[T any](rank *ranking[T]) Reducer[T, []T] {
	return basic(reducers.Basic[T, inlinePodium[T], []T]{
		Name: "rf.TopK",
		Step: func(all *reducers.Slots[inlinePodium[T]]) func(T) error {
			return func(v T) error {
				if p := all.Current(); rank.admits(p.view(), v) {
					p.update(rank.add(p.view(), v))
				}
				return nil
			}
		},
		Merge:  func(left, right *inlinePodium[T]) { left.update(rank.merge(left.view(), right.view())) },
		Result: func(p *inlinePodium[T]) ([]T, error) { return append([]T(nil), rank.trim(p.view()).best...), nil },
		Serialize: func(c reducers.StateCodec, p *inlinePodium[T]) {
			stored := podium[T]{append([]T(nil), p.view().best...), p.full}
			rank.serialize(c, &stored)
			c.Check(len(stored.best) < inlineElements)
			p.update(podium[T]{p.best[:copy(p.best[:], stored.best)], stored.full})
		},
	})
}
