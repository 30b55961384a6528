package source_test

import (
	"compress/zlib"
	"context"
	"fmt"
	"strconv"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleFiles() {
	lines := source.Files("testdata/app-*.log*", func(in source.Input) source.Source[string] { return source.Lines(in) })
	fmt.Println(xf.Fold(context.Background(), lines, xf.Identity[string](), rf.Join(", ")))
	// Output: plain, gzip, bzip2 <nil>
}

func ExampleJSONArray() {
	type point struct{ X, Y int }
	fmt.Println(rf.Reduce(source.JSONArray[point](source.Text(`[{"x": 1, "y": 2}, {"x": 3}]`)), rf.Collect[point]()))
	// Output: [{1 2} {3 0}] <nil>
}

func ExampleInput_Decompress() {
	stored := source.Text("x\x9cK\xe4J\xe2\x02\x00\x02t\x00\xd8")
	fmt.Println(rf.Reduce(source.Lines(stored.Decompress(zlib.NewReader)), rf.Collect[string]()))
	// Output: [a b] <nil>
}

func ExampleCatch() {
	lines := func(in source.Input) source.Source[string] {
		return source.Catch(source.Lines(in), func(err error) error {
			fmt.Println("passed over", in.Name())
			return nil // or err, to end the run
		})
	}
	// source.Files(pattern, lines) does the same for each file that matches.
	fmt.Println(source.Collect(source.Concat(lines(source.Text("a\nb")), lines(source.File("missing.log")), lines(source.Text("c")))))
	// Output:
	// passed over missing.log
	// [a b c] <nil>
}

func ExampleSkipLines() {
	sizes := source.Lines(source.Text("size\n10\n32\n"), source.SkipLines(1)) // or source.File("sizes.txt")
	fmt.Println(xf.Fold(context.Background(), sizes, xf.TryMap(strconv.Atoi), rf.Sum[int]()))
	// Output: 42 <nil>
}

func ExampleCollect() {
	fmt.Println(source.Collect(source.Range(0, 4)))
	// Output: [0 1 2 3] <nil>
}
