package rf_test

import (
	"math/rand/v2"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
)

func TestBytesFromBeforeOnTheOtherSideOfGroupByAreRightOrRefused(t *testing.T) {
	half, random := func(n int) int { return n / 2 }, rand.New(rand.NewPCG(1, 2))
	for _, r := range []rf.Reducer[int, string]{printed(rf.First[int]()), printed(rf.Count[int]()), printed(rf.Sum[int]())} {
		for _, alike := range [][]rf.Reducer[int, string]{
			{printed(rf.GroupBy(parity, before(r))), before(printed(rf.GroupBy(parity, r)))},
			{
				printed(rf.GroupBy(half, rf.GroupBy(parity, before(r)))), printed(rf.GroupBy(half, before(rf.GroupBy(parity, r)))),
				printed(before(rf.GroupBy(half, rf.GroupBy(parity, r)))),
			},
		} {
			for range 2000 {
				writer, reader := alike[random.IntN(len(alike))], alike[random.IntN(len(alike))]
				head, tail := random.Perm(6)[:random.IntN(6)], random.Perm(6)
				if acc, err := reader.Resume(testkit.Must(stored(writer, head...))); err == nil {
					testkit.Equal(t, outcome(acc, tail...), outcome(reader.Start(), append(head, tail...)...))
				}
			}
		}
	}
}
