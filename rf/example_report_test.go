package rf_test

import (
	"fmt"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleStruct() {
	type report struct {
		Count, Largest int
		Median         float64
	}
	all := rf.Struct(
		rf.Field(func(r *report) *int { return &r.Count }, rf.Count[int]()),
		rf.Field(func(r *report) *int { return &r.Largest }, rf.Max[int]()),
		rf.Field(func(r *report) *float64 { return &r.Median }, rf.Quantile[int](0.5)),
	)
	result, err := rf.Reduce(source.Of(3, 1, 4, 10), all)
	fmt.Printf("%+v %v\n", result, err)
	// Output: {Count:4 Largest:10 Median:3.5} <nil>
}

func ExampleOrElse() {
	// No refund is even, so that group has no largest one.
	refunds := xf.Before(xf.Filter(func(n int) bool { return n < 0 }), rf.OrElse(rf.Min[int](), 0))
	fmt.Println(rf.Reduce(source.Of(4, -3, 8, -7), rf.GroupBy(func(n int) bool { return n%2 == 0 }, refunds)))
	// Output: map[false:-7 true:0] <nil>
}

func ExampleQuantile() {
	fmt.Println(rf.Reduce(source.Range(1, 101), rf.Quantile[int](0.25)))
	// Output: 25.75 <nil>
}

func ExampleCountDistinct() {
	fmt.Println(rf.Reduce(source.Of("ann", "bo", "ann"), rf.CountDistinct[string]()))
	// Output: 2 <nil>
}

func ExampleMinFunc() {
	day := func(d int) time.Time { return time.Date(2026, 5, d, 0, 0, 0, 0, time.UTC) }
	span, err := rf.Reduce(source.Of(day(9), day(2), day(30)), rf.Both(rf.MinFunc(time.Time.Compare), rf.MaxFunc(time.Time.Compare)))
	fmt.Println(span.A.Day(), span.B.Day(), err)
	// Output: 2 30 <nil>
}

func ExampleGroups() {
	words := source.Of("pear", "fig", "plum", "kiwi", "lime", "yam")
	fmt.Println(rf.Reduce(words, rf.Groups(func(word string) int { return len(word) }, rf.Count[string]())))
	// Output: [{4 4} {3 2}] <nil>
}
