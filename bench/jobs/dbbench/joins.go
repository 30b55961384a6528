package main

import (
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

type x struct {
	ID1, ID2, ID3 int
	ID4, ID5, ID6 string
	V1            float64
}

type small struct {
	ID1 int
	ID4 string
	V2  float64
}

type medium struct {
	ID1, ID2 int
	ID4, ID5 string
	V2       float64
}

type big struct {
	ID1, ID2, ID3 int
	ID4, ID5, ID6 string
	V2            float64
}

// hold keeps every column of the answer in memory, as the benchmark demands.
func hold[R any](pairs source.Source[merge.Pair[x, R]], v2 func(*R) float64) {
	for _, chunk := range fold(pairs, rf.ChunkedUpTo(1<<14, rf.Collect[merge.Pair[x, R]](), rf.Collect[[]merge.Pair[x, R]]())) {
		for i := range chunk {
			answer.addRow(chunk[i].Left.V1, v2(&chunk[i].Right))
		}
	}
}

func j1() {
	pairs := merge.HashJoin(merge.Inner, open[x]("x"), open[small]("small"), func(l x) int { return l.ID1 }, func(r small) int { return r.ID1 })
	hold(pairs, func(r *small) float64 { return r.V2 })
}

func withMedium[K comparable](kind merge.Kind, leftKey func(x) K, rightKey func(medium) K) {
	hold(merge.HashJoin(kind, open[x]("x"), open[medium]("medium"), leftKey, rightKey), func(r *medium) float64 { return r.V2 })
}

func j2() {
	withMedium(merge.Inner, func(l x) int { return l.ID2 }, func(r medium) int { return r.ID2 })
}

func j3() {
	withMedium(merge.Left, func(l x) int { return l.ID2 }, func(r medium) int { return r.ID2 })
}

func j4() {
	withMedium(merge.Inner, func(l x) string { return l.ID5 }, func(r medium) string { return r.ID5 })
}

func j5() {
	pairs := merge.HashJoin(merge.Inner, open[x]("x"), open[big]("big"), func(l x) int { return l.ID3 }, func(r big) int { return r.ID3 })
	hold(pairs, func(r *big) float64 { return r.V2 })
}

// sum adds up the pairs as they come, and holds none.
func sum[L, R any](pairs source.Source[merge.Pair[L, R]], figures func(L, R) (a, b float64)) {
	answer = fold(pairs, rf.New(func() checksum { return checksum{} }, func(c checksum, p merge.Pair[L, R]) checksum {
		c.addRow(figures(p.Left, p.Right))
		return c
	}).WithCombine(func(c, d checksum) checksum { return c.plus(d) }))
}

// s2 is j2, summed.
func s2() {
	type left struct {
		ID2 int
		V1  float64
	}
	type right struct {
		ID2 int
		V2  float64
	}
	pairs := merge.HashJoin(merge.Inner, open[left]("x"), open[right]("medium"), func(l left) int { return l.ID2 }, func(r right) int { return r.ID2 })
	sum(pairs, func(l left, r right) (a, b float64) { return l.V1, r.V2 })
}

// s5 is j5, summed.
func s5() {
	type left struct {
		ID3 int
		V1  float64
	}
	type right struct {
		ID3 int
		V2  float64
	}
	pairs := merge.HashJoin(merge.Inner, open[left]("x"), open[right]("big"), func(l left) int { return l.ID3 }, func(r right) int { return r.ID3 })
	sum(pairs, func(l left, r right) (a, b float64) { return l.V1, r.V2 })
}
