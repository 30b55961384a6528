package rf_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// sumsExactly checks sums of the extremes of N against math/big: serial, folded, merged and stored.
func sumsExactly[N ~int8 | ~int32 | ~int64 | ~uint8 | ~uint64](t *testing.T, least, most N) {
	random, sum := rand.New(rand.NewPCG(1, 2)), rf.Sum[N]()
	exact := func(values ...N) *big.Int {
		total := new(big.Int)
		for _, v := range values {
			total.Add(total, lo.Ternary(v < 0, big.NewInt(int64(v)), new(big.Int).SetUint64(uint64(v))))
		}
		return total
	}
	fits := func(values []N) bool {
		return exact(values...).Cmp(exact(least)) >= 0 && exact(values...).Cmp(exact(most)) <= 0
	}
	for range 300 {
		values := lo.Times(random.IntN(8), func(int) N { return []N{least, least + 1, 0, 1, most / 2, most}[random.IntN(6)] })
		check := func(got N, err error) {
			if !fits(values) {
				testkit.Says(t, err, fmt.Sprintf("does not fit in %T", got))
			} else if err != nil || exact(got).Cmp(exact(values...)) != 0 {
				t.Fatalf("the sum of %v is %v, %v", values, got, err)
			}
		}
		check(rf.Reduce(source.Slice(values), sum))
		check(xf.Fold(t.Context(), source.Slice(values), xf.Identity[N](), sum, xf.Parts(3)))

		cut := random.IntN(len(values) + 1)
		left, right := sum.Start(), sum.Start()
		testkit.NoError(t, errors.Join(source.Slice(values[:cut]).Reduce(left.Step), source.Slice(values[cut:]).Reduce(right.Step)))
		if data, err := left.MarshalBinary(); fits(values[:cut]) {
			left = testkit.Must(sum.Resume(testkit.Must(data, err)))
		} else {
			testkit.Says(t, err, "MarshalBinary", "does not fit") // after which the run goes on
		}
		testkit.NoError(t, left.Merge(right))
		check(left.Result())
	}
}

func TestAnIntegerSumIsExactOrFails(t *testing.T) {
	sumsExactly[int8](t, math.MinInt8, math.MaxInt8)
	sumsExactly[int32](t, math.MinInt32, math.MaxInt32)
	sumsExactly[time.Duration](t, math.MinInt64, math.MaxInt64)
	sumsExactly[uint8](t, 0, math.MaxUint8)
	sumsExactly[uint64](t, 0, math.MaxUint64)
}

func TestTheRemedyForASumThatDoesNotFit(t *testing.T) {
	src := source.Of[int32](2.1e9, 1e9)
	testkit.Says(t, testkit.Err(rf.Reduce(src, rf.Sum[int32]())), "about 3.1e+09", "rf.SumBy")
	testkit.Equal(t, testkit.Must(rf.Reduce(src, rf.SumBy(func(n int32) int64 { return int64(n) }))), 3.1e9)
	testkit.Says(t, testkit.Err(rf.Reduce(source.Of[int8](-100, -100), rf.Sum[int8]())), "about -200")
	testkit.Says(t, testkit.Err(stored(rf.Both(rf.Sum[int32](), rf.Count[int32]()), 2.1e9, 1e9)), "does not fit")
}

// So many groups are queued, and a fold makes their results in shards.
func TestTheFirstOfManyGroupsWhoseSumDoesNotFitIsNamed(t *testing.T) {
	const groups = 40_000
	sums := rf.Groups(func(i int) int { return i % groups }, rf.SumBy(func(i int) int64 {
		if i == 3*groups+7000 || i == 3*groups+39_000 {
			return 1
		}
		return []int64{math.MaxInt64, math.MaxInt64, -math.MaxInt64, 0}[i/groups]
	}))
	for _, reduce := range []func(int) ([]lo.Entry[int, int64], error){
		func(n int) ([]lo.Entry[int, int64], error) { return rf.Reduce(source.Range(0, n), sums) },
		func(n int) ([]lo.Entry[int, int64], error) { return foldInts(t, n, sums, xf.Parts(5), xf.Workers(2)) },
	} {
		testkit.Equal(t, lo.CountBy(testkit.Must(reduce(3*groups)), func(e lo.Entry[int, int64]) bool { return e.Value == math.MaxInt64 }), groups)
		testkit.Says(t, testkit.Err(reduce(4*groups)), "group 7000: rf.Sum", "does not fit")
	}
}
