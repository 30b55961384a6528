package source_test

import (
	"compress/zlib"
	"context"
	"fmt"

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
