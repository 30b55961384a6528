package bench

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"
	"testing"

	"github.com/samber/lo"
	"github.com/samber/lo/it"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func BenchmarkZip(b *testing.B)      { measure(b, zip) }
func BenchmarkSorted(b *testing.B)   { measure(b, sorted) }
func BenchmarkJoin(b *testing.B)     { measure(b, join) }
func BenchmarkFromPush(b *testing.B) { measure(b, fromPush) }

func zip(_ testing.TB, s scale) workload {
	a, b := lo.Range(s.elements), randomInts(s.elements)
	return workload{elements: len(a), impls: []impl{
		{"ours", func() int {
			pairs := merge.Zip(source.Through(source.Slice(a), xf.Map(triple)), source.Through(source.Slice(b), xf.Map(succ)))
			return testkit.Must(rf.Reduce(pairs, rf.SumBy(func(p lo.Tuple2[int, int]) int { return p.A ^ p.B })))
		}},
		{"lo-it", func() (sum int) {
			for p := range it.Zip2(it.Map(slices.Values(a), triple), it.Map(slices.Values(b), succ)) {
				sum += p.A ^ p.B
			}
			return sum
		}},
		{"loop", func() (sum int) {
			for i := range a {
				sum += triple(a[i]) ^ succ(b[i])
			}
			return sum
		}},
	}}
}

// heads is a container/heap of the next element of each input.
type heads []head

type head struct {
	value int
	next  func() (int, bool)
}

func (h heads) Len() int           { return len(h) }
func (h heads) Less(i, j int) bool { return h[i].value < h[j].value }
func (h heads) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *heads) Push(x any)        { *h = append(*h, x.(head)) }

func (h *heads) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func mergeByHeap(runs [][]int) (digest int) {
	var h heads
	for _, run := range runs {
		next, stop := iter.Pull(slices.Values(run))
		defer stop()
		if v, ok := next(); ok {
			heap.Push(&h, head{v, next})
		}
	}
	for len(h) > 0 {
		digest = inOrder(digest, h[0].value)
		if v, ok := h[0].next(); ok {
			h[0].value = v
			heap.Fix(&h, 0)
		} else {
			heap.Pop(&h)
		}
	}
	return digest
}

// mergeByScan looks at every head for each element.
func mergeByScan(runs [][]int) (digest int) {
	for runs = slices.Clone(runs); len(runs) > 0; {
		least := 0
		for i, run := range runs {
			if run[0] < runs[least][0] {
				least = i
			}
		}
		digest = inOrder(digest, runs[least][0])
		if runs[least] = runs[least][1:]; len(runs[least]) == 0 {
			runs = slices.Delete(runs, least, least+1)
		}
	}
	return digest
}

func sorted(_ testing.TB, s scale) workload {
	runs := lo.Chunk(randomInts(s.elements), (s.elements+15)/16)
	var sources []source.Source[int]
	for _, run := range runs {
		slices.Sort(run)
		sources = append(sources, source.Slice(run))
	}
	return workload{elements: s.elements, impls: []impl{
		{"ours", func() int { return testkit.Must(rf.Reduce(merge.Sorted(cmp.Compare[int], sources...), digestInOrder)) }},
		{"heap-pull", func() int { return mergeByHeap(runs) }},
		{"loop", func() int { return mergeByScan(runs) }},
	}}
}

// join sums the keys that two sorted slices share. No key repeats on a side.
func join(_ testing.TB, s scale) workload {
	left, right := lo.RangeWithSteps(0, s.elements, 2), lo.RangeWithSteps(0, 3*s.elements/2, 3)
	key := func(n int) int { return n }
	return workload{elements: len(left) + len(right), impls: []impl{
		{"ours", func() int {
			pairs := merge.Join(merge.Inner, source.Slice(left), source.Slice(right), key, key)
			return testkit.Must(rf.Reduce(pairs, rf.SumBy(func(p merge.Pair[int, int]) int { return p.Left })))
		}},
		{"iter-pull", func() (sum int) {
			next, stop := iter.Pull(slices.Values(right))
			defer stop()
			b, ok := next()
			for _, a := range left {
				for ok && b < a {
					b, ok = next()
				}
				if ok && a == b {
					sum += a
				}
			}
			return sum
		}},
		{"loop", func() (sum int) {
			j := 0
			for _, a := range left {
				for j < len(right) && right[j] < a {
					j++
				}
				if j < len(right) && right[j] == a {
					sum += a
				}
			}
			return sum
		}},
	}}
}

// fromPush pulls through an expansion.
func fromPush(_ testing.TB, s scale) workload {
	chunks := lo.Chunk(lo.Range(s.elements), 100)
	return workload{elements: s.elements, impls: []impl{
		{"ours", func() (sum int) {
			cursor := source.FromPush(xf.Eduction(source.Slice(chunks), xf.Cat[int]())).Pull()
			for n, ok, _ := cursor.Next(); ok; n, ok, _ = cursor.Next() {
				sum += n
			}
			check(cursor.Close())
			return sum
		}},
		{"iter-pull", func() (sum int) {
			next, stop := iter.Pull(it.FlatMap(slices.Values(chunks), slices.Values))
			defer stop()
			for n, ok := next(); ok; n, ok = next() {
				sum += n
			}
			return sum
		}},
		{"loop", func() (sum int) {
			for _, chunk := range chunks {
				sum += lo.Sum(chunk)
			}
			return sum
		}},
	}}
}
