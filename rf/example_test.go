package rf_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleReduce() {
	fmt.Println(rf.Reduce(source.Of(1, 2, 3), rf.Sum[int]()))
	// Output: 6 <nil>
}

func ExampleNew() {
	product := rf.New(func() int { return 1 }, func(p, n int) int { return p * n })
	fmt.Println(rf.Reduce(source.Range(1, 6), product))
	// Output: 120 <nil>
}

func ExampleTry() {
	untilFull := rf.Try(func() int { return 0 }, func(load, weight int) (int, error) {
		if load+weight > 10 {
			return load, rf.ErrStop
		}
		return load + weight, nil
	})
	fmt.Println(rf.Reduce(source.Of(4, 5, 3, 1), untilFull))
	// Output: 9 <nil>
}

func ExampleReducer_WithCombine() {
	times := func(a, b int) int { return a * b }
	product := rf.New(func() int { return 1 }, times).WithCombine(times)
	fmt.Println(xf.Fold(context.Background(), source.Range(1, 11), xf.Identity[int](), product))
	// Output: 3628800 <nil>
}

func ExampleReducer_Start() {
	morning, evening := rf.Mean[int]().Start(), rf.Mean[int]().Start()
	defer func() { _, _ = morning.Close(), evening.Close() }()
	if err := errors.Join(morning.Step(10), morning.Step(14), evening.Step(6), morning.Merge(evening)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(morning.Result())
	// Output: 10 <nil>
}

func ExampleFinish() {
	sorted := rf.Finish(rf.Set[string](), func(set map[string]struct{}) []string { return slices.Sorted(maps.Keys(set)) })
	fmt.Println(rf.Reduce(source.Of("b", "a", "b"), sorted))
	// Output: [a b] <nil>
}

func ExampleOn() {
	longest := rf.On(func(s string) int { return len(s) }, rf.Max[int]())
	fmt.Println(rf.Reduce(source.Of("fig", "quince", "pear"), longest))
	// Output: 6 <nil>
}

func ExampleBoth() {
	ends, err := rf.Reduce(source.Of(3, 1, 4), rf.Both(rf.Min[int](), rf.Max[int]()))
	fmt.Println(ends.A, ends.B, err)
	// Output: 1 4 <nil>
}

func ExampleThree() {
	all, err := rf.Reduce(source.Of(3, 1, 5), rf.Three(rf.Count[int](), rf.Mean[int](), rf.Last[int]()))
	fmt.Println(all.A, all.B, all.C, err)
	// Output: 3 3 5 <nil>
}

func ExampleGroupBy() {
	initial := func(s string) string { return s[:1] }
	fmt.Println(rf.Reduce(source.Of("ant", "bee", "asp"), rf.GroupBy(initial, rf.Join("+"))))
	// Output: map[a:ant+asp b:bee] <nil>
}

func ExampleEach() {
	fmt.Println(rf.Reduce(source.Of("a", "b"), rf.Each(func(s string) error {
		_, err := fmt.Println("got", s)
		return err
	})))
	// Output:
	// got a
	// got b
	// 2 <nil>
}

func ExampleCollect() {
	fmt.Println(rf.Reduce(source.Range(0, 3), rf.Collect[int]()))
	// Output: [0 1 2] <nil>
}

func ExampleCount() {
	fmt.Println(rf.Reduce(source.Lines(source.Text("a\nb\nc\n")), rf.Count[string]()))
	// Output: 3 <nil>
}

func ExampleCountBy() {
	fmt.Println(rf.Reduce(source.Of("Go", "GO", "C"), rf.CountBy(strings.ToLower)))
	// Output: map[c:1 go:2] <nil>
}

func ExampleSum() {
	fmt.Println(rf.Reduce(source.Of(0.5, 2), rf.Sum[float64]()))
	// Output: 2.5 <nil>
}

func ExampleSumBy() {
	fmt.Println(rf.Reduce(source.Of(time.Hour, time.Minute), rf.SumBy(time.Duration.Seconds)))
	// Output: 3660 <nil>
}

func ExampleMean() {
	fmt.Println(rf.Reduce(source.Of(1, 2), rf.Mean[int]()))
	fmt.Println(rf.Reduce(source.Of[int](), rf.Mean[int]()))
	// Output:
	// 1.5 <nil>
	// 0 rf.Mean: no elements
}

func ExampleStats() {
	summary, err := rf.Reduce(source.Of(1, 3, 5, 7), rf.Stats[int]())
	fmt.Printf("%+v %v\n", summary, err)
	// Output: {Count:4 Min:1 Max:7 Mean:4 Variance:5} <nil>
}

func ExampleMin() {
	fmt.Println(rf.Reduce(source.Of(3, 1, 4), rf.Min[int]()))
	// Output: 1 <nil>
}

func ExampleMax() {
	fmt.Println(rf.Reduce(source.Of(3, 1, 4), rf.Max[int]()))
	// Output: 4 <nil>
}

func ExampleMinBy() {
	fmt.Println(rf.Reduce(source.Of(-3.0, 2, -1), rf.MinBy(math.Abs)))
	// Output: -1 <nil>
}

func ExampleMaxBy() {
	fmt.Println(rf.Reduce(source.Of(-3.0, 2, -1), rf.MaxBy(math.Abs)))
	// Output: -3 <nil>
}

func ExampleFirst() {
	fmt.Println(rf.Reduce(source.Repeat("again"), rf.First[string]()))
	// Output: again <nil>
}

func ExampleLast() {
	fmt.Println(rf.Reduce(source.Range(0, 10), rf.Last[int]()))
	// Output: 9 <nil>
}

func ExampleAny() {
	fmt.Println(rf.Reduce(source.Of(1, math.NaN()), rf.Any(math.IsNaN)))
	// Output: true <nil>
}

func ExampleAll() {
	fmt.Println(rf.Reduce(source.Of(2, 3), rf.All(func(n int) bool { return n%2 == 0 })))
	// Output: false <nil>
}

func ExampleSet() {
	fmt.Println(rf.Reduce(source.Of(1, 2, 1), rf.Set[int]()))
	// Output: map[1:{} 2:{}] <nil>
}

func ExampleToMap() {
	setting := func(line string) (key, value string) {
		key, value, _ = strings.Cut(line, "=")
		return key, value
	}
	fmt.Println(rf.Reduce(source.Of("a=1", "b=2", "a=3"), rf.ToMap(setting)))
	// Output: map[a:3 b:2] <nil>
}

func ExampleFrequencies() {
	fmt.Println(rf.Reduce(source.Of(200, 404, 200), rf.Frequencies[int]()))
	// Output: map[200:2 404:1] <nil>
}

func ExampleTopK() {
	fmt.Println(rf.Reduce(source.Of(3, 9, 1, 7), rf.TopK(2, cmp.Compare[int])))
	// Output: [9 7] <nil>
}

func ExampleJoin() {
	fmt.Println(rf.Reduce(source.Of("a", "b", "c"), rf.Join(", ")))
	// Output: a, b, c <nil>
}

func ExampleSend() {
	ch := make(chan int, 2)
	sent, err := rf.Reduce(source.Of(7, 8), rf.Send(context.Background(), ch))
	fmt.Println(sent, err, <-ch, <-ch)
	// Output: 2 <nil> 7 8
}

func ExampleWriteJSONLines() {
	type point struct{ X, Y int }
	fmt.Println(rf.Reduce(source.Of(point{1, 2}, point{3, 4}), rf.WriteJSONLines[point](os.Stdout)))
	// Output:
	// {"X":1,"Y":2}
	// {"X":3,"Y":4}
	// 2 <nil>
}
