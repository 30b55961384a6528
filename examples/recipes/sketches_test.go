package recipes_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"strconv"
	"testing"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/axiomhq/hyperloglog"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// approxDistinct estimates the number of distinct strings, with a standard error
// of 0.8%. Unlike rf.CountDistinct, it does not hold them.
func approxDistinct() rf.Reducer[string, uint64] {
	sketch := rf.New(hyperloglog.New14, func(s *hyperloglog.Sketch, v string) *hyperloglog.Sketch {
		s.Insert([]byte(v))
		return s
	}).WithCombine(func(left, right *hyperloglog.Sketch) *hyperloglog.Sketch {
		lo.Must0(left.Merge(right)) // Only sketches of different precisions fail to merge.
		return left
	})
	return rf.Finish(sketch, (*hyperloglog.Sketch).Estimate)
}

func Example_approximateDistinct() {
	visitor := xf.Map(func(i int) string { return "user" + strconv.Itoa(i%50_000) })
	n, err := xf.Fold(context.Background(), source.Range(0, 200_000), visitor, approxDistinct())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("about %.0f thousand visitors\n", float64(n)/1000)
	// Output: about 50 thousand visitors
}

// approxQuantiles returns a sketch that gives any quantile to within 1% of its
// value. Unlike rf.Quantile, it does not hold the elements. It has a counter for each
// step of 2% between them, which is about 1 MiB for the whole range of a float64.
func approxQuantiles() rf.Reducer[float64, *ddsketch.DDSketch] {
	const accuracy = 0.01
	// This is rf.Try and not rf.New, because a sketch refuses NaN and the infinities.
	return rf.Try(
		func() *ddsketch.DDSketch {
			return lo.Must(ddsketch.LogUnboundedDenseDDSketch(accuracy))
		},
		func(s *ddsketch.DDSketch, v float64) (*ddsketch.DDSketch, error) { return s, s.Add(v) },
	).WithCombine(func(left, right *ddsketch.DDSketch) *ddsketch.DDSketch {
		lo.Must0(left.MergeWith(right)) // Only sketches of different accuracies fail to merge.
		return left
	})
}

func Example_approximateQuantiles() {
	latency := xf.Map(func(i int) float64 { return float64(i%1000 + 1) })
	sketch, err := xf.Fold(context.Background(), source.Range(0, 200_000), latency, approxQuantiles())
	if err != nil {
		log.Fatal(err)
	}
	median, medianErr := sketch.GetValueAtQuantile(0.5)
	p99, p99Err := sketch.GetValueAtQuantile(0.99)
	if err := errors.Join(medianErr, p99Err); err != nil { // An empty sketch has no quantiles.
		log.Fatal(err)
	}
	// The exact answers are 500.5 and 990.01.
	fmt.Printf("median %.0f ms, 99th percentile %.0f ms\n", median, p99)
	// Output: median 498 ms, 99th percentile 983 ms
}

func TestQuantilesOfValuesThatAreFarApart(t *testing.T) {
	sketch := testkit.Must(rf.Reduce(source.Of(1e-300, 2, 2, 2, 1e300), approxQuantiles()))
	if median := testkit.Must(sketch.GetValueAtQuantile(0.5)); math.Abs(median-2) > 0.02 {
		t.Errorf("got a median of %v, want 2 to within 1%%", median)
	}
}
