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
			crossed := 0
			for range 2000 {
				writer, reader := random.IntN(len(alike)), random.IntN(len(alike))
				head, tail := random.Perm(6)[:random.IntN(6)], random.Perm(6)
				acc, err := alike[reader].Resume(testkit.Must(stored(alike[writer], head...)))
				if err != nil && writer != reader {
					continue
				}
				testkit.NoError(t, err)
				testkit.Equal(t, outcome(acc, tail...), outcome(alike[reader].Start(), append(head, tail...)...))
				if writer != reader && len(head) > 0 {
					crossed++
				}
			}
			if crossed == 0 {
				t.Errorf("%v: no bytes from the other side were resumed", alike[0])
			}
		}
	}
}
