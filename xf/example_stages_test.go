package xf_test

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleIdentity() {
	fmt.Println(xf.Into(source.Of(1, 2), xf.Identity[int]()))
	// Output: [1 2] <nil>
}

func ExampleMap() {
	fmt.Println(xf.Into(source.Of("a", "b"), xf.Map(strings.ToUpper)))
	// Output: [A B] <nil>
}

func ExampleTryMap() {
	fmt.Println(xf.Into(source.Lines(source.Text("1\n2\n")), xf.TryMap(strconv.Atoi)))
	fmt.Println(xf.Into(source.Lines(source.Text("1\ntwo\n")), xf.TryMap(strconv.Atoi)))
	// Output:
	// [1 2] <nil>
	// [] text:2: strconv.Atoi: parsing "two": invalid syntax
}

func ExampleFilter() {
	fmt.Println(xf.Into(source.Range(0, 6), xf.Filter(func(n int) bool { return n%2 == 0 })))
	// Output: [0 2 4] <nil>
}

func ExampleRemove() {
	fmt.Println(xf.Into(source.Of(1, math.NaN(), 2), xf.Remove(math.IsNaN)))
	// Output: [1 2] <nil>
}

func ExampleKeep() {
	errorText := func(line string) (string, bool) { return strings.CutPrefix(line, "error: ") }
	fmt.Println(xf.Into(source.Of("ok", "error: disk"), xf.Keep(errorText)))
	// Output: [disk] <nil>
}

func ExampleReplace() {
	fmt.Println(xf.Into(source.Of("y", "?", "n"), xf.Replace(map[string]string{"y": "yes", "n": "no"})))
	// Output: [yes ? no] <nil>
}

func ExampleTap() {
	fmt.Println(xf.Into(source.Of(1, 2), xf.Tap(func(n int) { fmt.Println("saw", n) })))
	// Output:
	// saw 1
	// saw 2
	// [1 2] <nil>
}

func ExampleCheck() {
	positive := xf.Check(func(n int) error {
		if n <= 0 {
			return fmt.Errorf("%d is not positive", n)
		}
		return nil
	})
	fmt.Println(xf.Into(source.Of(1, -2), positive))
	// Output: [] -2 is not positive
}

func ExampleCatch() {
	numbers := xf.Catch(xf.TryMap(strconv.Atoi), func(text string, _ error) error {
		fmt.Println("skipping", text)
		return nil
	})
	fmt.Println(xf.Into(source.Of("1", "two", "3"), numbers))
	// Output:
	// skipping two
	// [1 3] <nil>
}

func ExampleMapIndexed() {
	fmt.Println(xf.Into(source.Of("a", "b"), xf.MapIndexed(func(i int, s string) string { return fmt.Sprint(i, s) })))
	// Output: [0a 1b] <nil>
}

func ExampleKeepIndexed() {
	blanks := xf.KeepIndexed(func(i int, s string) (int, bool) { return i, s == "" })
	fmt.Println(xf.Into(source.Of("a", "", "b", ""), blanks))
	// Output: [1 3] <nil>
}

func ExampleTake() {
	fmt.Println(xf.Into(source.Repeat("ha"), xf.Take[string](3)))
	// Output: [ha ha ha] <nil>
}

func ExampleTakeWhile() {
	fmt.Println(xf.Into(source.Of(1, 2, 9, 3), xf.TakeWhile(func(n int) bool { return n < 5 })))
	// Output: [1 2] <nil>
}

func ExampleTakeUntil() {
	fmt.Println(xf.Into(source.Of(1, 2, 9, 3), xf.TakeUntil(func(n int) bool { return n > 5 })))
	// Output: [1 2 9] <nil>
}

func ExampleTakeNth() {
	fmt.Println(xf.Into(source.Range(0, 10), xf.TakeNth[int](4)))
	// Output: [0 4 8] <nil>
}

func ExampleTakeLast() {
	fmt.Println(xf.Into(source.Range(0, 10), xf.TakeLast[int](2)))
	// Output: [8 9] <nil>
}

func ExampleDrop() {
	fmt.Println(xf.Into(source.Range(0, 5), xf.Drop[int](3)))
	// Output: [3 4] <nil>
}

func ExampleDropWhile() {
	fmt.Println(xf.Into(source.Of(1, 2, 9, 3), xf.DropWhile(func(n int) bool { return n < 5 })))
	// Output: [9 3] <nil>
}

func ExampleDropLast() {
	fmt.Println(xf.Into(source.Of("a", "b", "total"), xf.DropLast[string](1)))
	// Output: [a b] <nil>
}

func ExampleDedupe() {
	fmt.Println(xf.Into(source.Of(1, 1, 2, 1), xf.Dedupe[int]()))
	// Output: [1 2 1] <nil>
}

func ExampleDedupeBy() {
	fmt.Println(xf.Into(source.Of("a", "A", "b", "a"), xf.DedupeBy(strings.ToLower)))
	// Output: [a b a] <nil>
}

func ExampleDistinct() {
	fmt.Println(xf.Into(source.Of(1, 1, 2, 1), xf.Distinct[int]()))
	// Output: [1 2] <nil>
}

func ExampleDistinctBy() {
	fmt.Println(xf.Into(source.Of("a", "b", "A"), xf.DistinctBy(strings.ToLower)))
	// Output: [a b] <nil>
}

func ExamplePartitionAll() {
	fmt.Println(xf.Into(source.Range(0, 5), xf.PartitionAll[int](2)))
	// Output: [[0 1] [2 3] [4]] <nil>
}

func ExamplePartitionBy() {
	fmt.Println(xf.Into(source.Of(1, 2, -3, 4), xf.PartitionBy(func(n int) bool { return n < 0 })))
	// Output: [[1 2] [-3] [4]] <nil>
}

func ExampleWindow() {
	fmt.Println(xf.Into(source.Range(0, 5), xf.Window[int](3, 1)))
	// Output: [[0 1 2] [1 2 3] [2 3 4]] <nil>
}

func ExampleScan() {
	fmt.Println(xf.Into(source.Of(5, -2, 4), xf.Scan(100, func(balance, change int) int { return balance + change })))
	// Output: [105 103 107] <nil>
}

func ExampleRandomSample() {
	sample := xf.RandomSample[int](0.25, 1)
	first, _ := xf.Into(source.Range(0, 1000), sample)
	second, _ := xf.Into(source.Range(0, 1000), sample)
	fmt.Println(len(first), slices.Equal(first, second))
	// Output: 240 true
}

func ExampleMapcat() {
	fmt.Println(xf.Into(source.Of("to be", "or not"), xf.Mapcat(strings.FieldsSeq)))
	// Output: [to be or not] <nil>
}

func ExampleMapcatSlice() {
	fmt.Println(xf.Transduce(source.Of("to be", "or not"), xf.MapcatSlice(strings.Fields), rf.Count[string]()))
	// Output: 4 <nil>
}

func ExampleMapcatSource() {
	upTo := xf.MapcatSource(func(n int) source.Source[int] { return source.Range(0, n) })
	fmt.Println(xf.Into(source.Of(2, 3), upTo))
	// Output: [0 1 0 1 2] <nil>
}

func ExampleCat() {
	fmt.Println(xf.Into(source.Of([]int{1, 2}, nil, []int{3}), xf.Cat[int]()))
	// Output: [1 2 3] <nil>
}

func ExampleInterpose() {
	fmt.Println(xf.Into(source.Of("a", "b", "c"), xf.Interpose("or")))
	// Output: [a or b or c] <nil>
}

func ExampleWithOpen() {
	files := fstest.MapFS{"a.txt": {Data: []byte("one\ntwo\n")}, "b.txt": {Data: []byte("three\n")}}
	lines := xf.Comp(
		xf.WithOpen(files.Open), // or os.Open
		xf.MapcatSource(func(f fs.File) source.Source[string] { return source.Lines(source.Reader(f)) }),
	)
	fmt.Println(xf.Into(source.Of("a.txt", "b.txt"), lines))
	// Output: [one two three] <nil>
}
