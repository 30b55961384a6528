package source_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleSource_pull() {
	cursor := source.Of("a", "b").Pull()
	defer func() { _ = cursor.Close() }()
	fmt.Println(cursor.Next())
	fmt.Println(cursor.Next())
	_, ok, err := cursor.Next()
	fmt.Println(ok, err)
	// Output:
	// a true <nil>
	// b true <nil>
	// false <nil>
}

func ExampleSource_all() {
	for n, err := range source.JSONLines[int](source.Text("1\n2\n")).All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(n)
	}
	// Output:
	// 1
	// 2
}

func ExampleSource_seq() {
	lines, failure := source.Lines(source.Text("b\na\n")).Seq()
	fmt.Println(slices.Sorted(lines), failure())
	// Output: [a b] <nil>
}

// countdown is a cursor: one run of a source.
type countdown struct{ left int }

func (c *countdown) Next() (n int, ok bool, err error) {
	if c.left == 0 {
		return 0, false, nil
	}
	c.left--
	return c.left + 1, true, nil
}

func (c *countdown) Close() error {
	fmt.Println("closed")
	return nil
}

func ExampleNew() {
	fromTen := source.New(func() (source.Cursor[int], error) { return &countdown{10}, nil })
	fmt.Println(xf.Into(fromTen, xf.Take[int](3)))
	// Output:
	// closed
	// [10 9 8] <nil>
}

func ExampleThrough() {
	upper := source.Through(source.Of("a", "b"), xf.Map(strings.ToUpper))
	fmt.Println(slices.Collect(upper.MustSeq()))
	// Output: [A B]
}

func ExampleFromPush() {
	words := source.FromPush(xf.Eduction(source.Of("to be", "or not"), xf.Mapcat(strings.FieldsSeq)))
	fmt.Println(rf.Reduce(merge.Zip(source.Range(1, 4), words), rf.Collect[lo.Tuple2[int, string]]()))
	// Output: [{1 to} {2 be} {3 or}] <nil>
}

func ExampleWithContext() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for n, err := range source.WithContext(ctx, source.Repeat(7)).All() {
		fmt.Println(n, err)
		cancel()
	}
	// Output:
	// 7 <nil>
	// 0 context canceled
}

func ExampleOf() {
	fmt.Println(rf.Reduce(source.Of(1, 2, 3), rf.Sum[int]()))
	// Output: 6 <nil>
}

func ExampleSlice() {
	fmt.Println(rf.Reduce(source.Slice([]string{"a", "b"}), rf.Join("-")))
	// Output: a-b <nil>
}

func ExampleRange() {
	fmt.Println(slices.Collect(source.Range(2, 5).MustSeq()))
	// Output: [2 3 4]
}

func ExampleEntries() {
	stock := source.Entries(map[string]int{"figs": 3, "pears": 8})
	fmt.Println(rf.Reduce(stock, rf.MaxBy(func(e lo.Entry[string, int]) int { return e.Value })))
	// Output: {pears 8} <nil>
}

func ExampleRepeat() {
	fmt.Println(xf.Into(source.Repeat(0), xf.Take[int](3)))
	// Output: [0 0 0] <nil>
}

func ExampleIterate() {
	fmt.Println(xf.Into(source.Iterate(1, func(n int) int { return 2 * n }), xf.Take[int](5)))
	// Output: [1 2 4 8 16] <nil>
}

func ExampleConcat() {
	fmt.Println(slices.Collect(source.Concat(source.Range(0, 2), source.Of(9)).MustSeq()))
	// Output: [0 1 9]
}

func ExampleFromSeq() {
	fmt.Println(rf.Reduce(source.FromSeq(strings.SplitSeq("a,b,c", ",")), rf.Count[string]()))
	// Output: 3 <nil>
}

func ExampleFromSeq2() {
	numbers := source.FromSeq2(func(yield func(int, error) bool) {
		for field := range strings.FieldsSeq("1 2 x") {
			if !yield(strconv.Atoi(field)) {
				return
			}
		}
	})
	fmt.Println(rf.Reduce(numbers, rf.Sum[int]()))
	// Output: 0 strconv.Atoi: parsing "x": invalid syntax
}

func ExampleChan() {
	ch := make(chan int, 2)
	ch <- 1
	ch <- 2
	close(ch)
	fmt.Println(rf.Reduce(source.Chan(context.Background(), ch), rf.Sum[int]()))
	// Output: 3 <nil>
}

func ExampleBatches() {
	ch := make(chan int, 5)
	for n := range 5 {
		ch <- n
	}
	close(ch)
	fmt.Println(rf.Reduce(source.Batches(context.Background(), ch, 2, time.Minute), rf.Collect[[]int]()))
	// Output: [[0 1] [2 3] [4]] <nil>
}

func ExamplePages() {
	pages := map[string][]int{"": {1, 2}, "p2": {3}}
	following := map[string]string{"": "p2"}
	items := source.Pages(context.Background(), func(_ context.Context, token string) ([]int, string, error) {
		return pages[token], following[token], nil
	})
	fmt.Println(rf.Reduce(items, rf.Collect[int]()))
	// Output: [1 2 3] <nil>
}
