package rf_test

import (
	"fmt"
	"math"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func ExampleCorrelation() {
	type day struct{ degrees, iceCreams float64 }
	days := source.Of(day{14, 20}, day{18, 35}, day{25, 60}, day{30, 62})
	r, err := rf.Reduce(days, rf.Correlation(func(d day) float64 { return d.degrees }, func(d day) float64 { return d.iceCreams }))
	fmt.Printf("%.2f %v\n", r, err)
	// Output: 0.97 <nil>
}

func ExampleSummary_SampleVariance() {
	s, err := rf.Reduce(source.Of(2, 4, 6), rf.Stats[int]())
	fmt.Printf("variance %.1f, standard deviation %.1f, %v\n", s.SampleVariance(), math.Sqrt(s.SampleVariance()), err)
	// Output: variance 4.0, standard deviation 2.0, <nil>
}
