package main

import (
	"cmp"
	"math"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
)

func by[T any, K comparable, R any](key func(T) K, r rf.Reducer[T, R]) map[K]R {
	return fold(open[T]("groups"), rf.GroupBy(key, r))
}

// g1 sums v1 by id1.
func g1() {
	type row struct {
		ID1 string
		V1  int
	}
	for _, sum := range by(func(r row) string { return r.ID1 }, rf.SumBy(func(r row) int { return r.V1 })) {
		answer.addRow(float64(sum), float64(sum))
	}
}

// g2 sums v1 by id1 and id2.
func g2() {
	type row struct {
		ID1, ID2 string
		V1       int
	}
	for _, sum := range by(func(r row) [2]string { return [2]string{r.ID1, r.ID2} }, rf.SumBy(func(r row) int { return r.V1 })) {
		answer.addRow(float64(sum), float64(sum))
	}
}

// g3 sums v1 and averages v3 by id3.
func g3() {
	type row struct {
		ID3 string
		V1  int
		V3  float64
	}
	sum, mean := rf.SumBy(func(r row) int { return r.V1 }), rf.On(func(r row) float64 { return r.V3 }, rf.Mean[float64]())
	for _, group := range by(func(r row) string { return r.ID3 }, rf.Both(sum, mean)) {
		answer.addRow(float64(group.A), group.B)
	}
}

// g4 averages v1, v2 and v3 by id4.
func g4() {
	type row struct {
		ID4, V1, V2 int
		V3          float64
	}
	mean := func(f func(row) float64) rf.Reducer[row, float64] { return rf.On(f, rf.Mean[float64]()) }
	means := rf.Three(mean(func(r row) float64 { return float64(r.V1) }), mean(func(r row) float64 { return float64(r.V2) }), mean(func(r row) float64 { return r.V3 }))
	for _, group := range by(func(r row) int { return r.ID4 }, means) {
		answer.addRow(group.A+group.B, group.C)
	}
}

// g5 sums v1, v2 and v3 by id6.
func g5() {
	type row struct {
		ID6, V1, V2 int
		V3          float64
	}
	v1, v2, v3 := func(r row) int { return r.V1 }, func(r row) int { return r.V2 }, func(r row) float64 { return r.V3 }
	for _, group := range by(func(r row) int { return r.ID6 }, rf.Three(rf.SumBy(v1), rf.SumBy(v2), rf.SumBy(v3))) {
		answer.addRow(float64(group.A+group.B), group.C)
	}
}

// g6 finds the median and the standard deviation of v3 by id4 and id5.
func g6() {
	type row struct {
		ID4, ID5 int
		V3       float64
	}
	spread := rf.On(func(r row) float64 { return r.V3 }, rf.Both(rf.Quantile[float64](0.5), rf.Stats[float64]()))
	for _, group := range by(func(r row) [2]int { return [2]int{r.ID4, r.ID5} }, spread) {
		answer.addRow(group.A, math.Sqrt(group.B.SampleVariance()))
	}
}

// g7 takes the least v2 from the greatest v1, by id3.
func g7() {
	type row struct {
		ID3    string
		V1, V2 int
	}
	most, least := rf.On(func(r row) int { return r.V1 }, rf.Max[int]()), rf.On(func(r row) int { return r.V2 }, rf.Min[int]())
	for _, group := range by(func(r row) string { return r.ID3 }, rf.Both(most, least)) {
		answer.addRow(float64(group.A-group.B), float64(group.A-group.B))
	}
}

// g8 finds the two greatest v3 by id6.
func g8() {
	type row struct {
		ID6 int
		V3  float64
	}
	for _, two := range by(func(r row) int { return r.ID6 }, rf.On(func(r row) float64 { return r.V3 }, rf.TopK(2, cmp.Compare[float64]))) {
		for _, v := range two {
			answer.addRow(v, v)
		}
	}
}

// g9 squares the correlation of v1 and v2 by id2 and id4.
func g9() {
	type row struct {
		ID2    string
		ID4    int
		V1, V2 float64
	}
	key := func(r row) lo.Tuple2[string, int] { return lo.T2(r.ID2, r.ID4) }
	for _, r := range by(key, rf.Correlation(func(r row) float64 { return r.V1 }, func(r row) float64 { return r.V2 })) {
		answer.addRow(r*r, r*r)
	}
}

type ids struct {
	ID1, ID2, ID3 string
	ID4, ID5, ID6 int
}

type wideRow struct {
	ids
	V3 float64
}

func allIDs(r wideRow) ids { return r.ids }

var sumAndCount = rf.Both(rf.SumBy(func(r wideRow) float64 { return r.V3 }), rf.Count[wideRow]())

// g10 sums v3 and counts by all six ids, so that almost every row is a group.
func g10() {
	for _, group := range fold(open[wideRow]("groups"), rf.Groups(allIDs, sumAndCount)) {
		answer.addRow(group.Value.A, float64(group.Value.B))
	}
}

func g10InMap() {
	for _, group := range by(allIDs, sumAndCount) {
		answer.addRow(group.A, float64(group.B))
	}
}
