package bench

import (
	"context"
	"iter"
	"slices"
	"sync"
	"testing"

	"github.com/samber/lo"
	"github.com/samber/lo/it"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func BenchmarkPipeline(b *testing.B)   { measure(b, pipeline) }
func BenchmarkFoldRandom(b *testing.B) { measure(b, foldRandom) }
func BenchmarkTwoStages(b *testing.B)  { measure(b, twoStages) }
func BenchmarkSetUp(b *testing.B)      { measure(b, setUp) }
func BenchmarkParallel(b *testing.B)   { measure(b, parallel) }

func triple(n int) int { return 3 * n }
func even(n int) bool  { return n%2 == 0 }
func succ(n int) int   { return n + 1 }

// mapFilterMap is one pipeline over ints, for the drivers in front of it.
var mapFilterMap = xf.Comp3(xf.Map(triple), xf.Filter(even), xf.Map(succ))

func mapFilterMapImpls(ints []int) []impl {
	return []impl{
		{"ours", func() int { return testkit.Must(xf.Transduce(source.Slice(ints), mapFilterMap, rf.Sum[int]())) }},
		{"lo-it", func() int { return it.Sum(it.Map(it.Filter(it.Map(slices.Values(ints), triple), even), succ)) }},
		{"lo", func() int {
			tripled := lo.Map(ints, func(n, _ int) int { return triple(n) })
			evens := lo.Filter(tripled, func(n, _ int) bool { return even(n) })
			return lo.Sum(lo.Map(evens, func(n, _ int) int { return succ(n) }))
		}},
		{"loop", func() (sum int) {
			for _, n := range ints {
				if n = triple(n); even(n) {
					sum += succ(n)
				}
			}
			return sum
		}},
	}
}

func pipeline(_ testing.TB, s scale) workload {
	return workload{elements: s.elements, impls: mapFilterMapImpls(lo.Range(s.elements))}
}

func setUp(testing.TB, scale) workload {
	return workload{elements: 10, impls: mapFilterMapImpls(lo.Range(10))}
}

func foldRandom(_ testing.TB, s scale) workload {
	ints := randomInts(s.elements)
	fold := impl{"ours-fold", func() int {
		return testkit.Must(xf.Fold(context.Background(), source.Slice(ints), mapFilterMap, rf.Sum[int]()))
	}}
	return workload{elements: len(ints), impls: append([]impl{fold}, mapFilterMapImpls(ints)...)}
}

func mapSeq[A, B any](seq iter.Seq[A], f func(A) B) iter.Seq[B] {
	return func(yield func(B) bool) { seq(func(a A) bool { return yield(f(a)) }) }
}

func filterSeq[T any](seq iter.Seq[T], p func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) { seq(func(v T) bool { return !p(v) || yield(v) }) }
}

// twoStages is short enough for the compiler to fuse plain iterators into a loop.
func twoStages(_ testing.TB, s scale) workload {
	ints := lo.Range(s.elements)
	return workload{elements: len(ints), impls: []impl{
		{"ours", func() int {
			return testkit.Must(xf.Transduce(source.Slice(ints), xf.Comp(xf.Map(triple), xf.Filter(even)), rf.Sum[int]()))
		}},
		{"iterators", func() (sum int) {
			for n := range filterSeq(mapSeq(slices.Values(ints), triple), even) {
				sum += n
			}
			return sum
		}},
		{"loop", func() (sum int) {
			for _, n := range ints {
				if n = triple(n); even(n) {
					sum += n
				}
			}
			return sum
		}},
	}}
}

// churn is about 700 ns of arithmetic that cannot be overlapped.
func churn(n int) int {
	x := uint64(n)
	for range 440 {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	return int(x >> 40)
}

// inOrder is a digest that depends on the order of the elements.
func inOrder(digest, n int) int { return 31*digest + n }

var digestInOrder = rf.New(func() int { return 0 }, inOrder)

func parallel(_ testing.TB, s scale) workload {
	ints := lo.Range(s.elements / 5)
	through := func(t xf.Transducer[int, int]) func() int {
		return func() int { return testkit.Must(xf.Transduce(source.Slice(ints), t, digestInOrder)) }
	}
	return workload{elements: len(ints), impls: []impl{
		{"ours", through(xf.Parallel(2, xf.Map(churn)))},
		{"ours-serial", through(xf.Map(churn))},
		{"channels", func() int { return churnByChannels(ints) }},
		{"loop", func() (digest int) {
			for _, n := range ints {
				digest = inOrder(digest, churn(n))
			}
			return digest
		}},
	}}
}

// churnByChannels deals the elements to two workers in turn, which keeps order.
func churnByChannels(ints []int) (digest int) {
	var in, out [2]chan int
	var wg sync.WaitGroup
	defer wg.Wait()
	for w := range in {
		in[w], out[w] = make(chan int, 1024), make(chan int, 1024)
		defer close(in[w])
		wg.Go(func() {
			for n := range in[w] {
				out[w] <- churn(n)
			}
		})
	}
	wg.Go(func() {
		for i, n := range ints {
			in[i%2] <- n
		}
	})
	for i := range ints {
		digest = inOrder(digest, <-out[i%2])
	}
	return digest
}
