package rf_test

import (
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// The workers square the numbers. The running total has state, so it goes behind InOrder.
func ExampleInOrder() {
	square := xf.Map(func(n int) int { return n * n })
	total := xf.Scan(0, func(sum, n int) int { return sum + n })
	fmt.Println(xf.Fold(context.Background(), source.Range(1, 6), square, rf.InOrder(xf.Before(total, rf.Collect[int]()))))
	// Output: [1 5 14 30 55] <nil>
}

// The workers read, and insert gets the batches one at a time, in order.
func ExampleChunked() {
	insert := func(batch []int) error {
		fmt.Println("inserting", batch)
		return nil
	}
	load := rf.Chunked(3, rf.Collect[int](), rf.Each(insert))
	fmt.Println(xf.Fold(context.Background(), source.Range(0, 8), xf.Identity[int](), load, xf.Parts(2)))
	// Output:
	// inserting [0 1 2]
	// inserting [3 4 5]
	// inserting [6 7]
	// 3 <nil>
}

// The workers make the batches too, so one ends with each of the two parts.
func ExampleChunkedUpTo() {
	batches := rf.ChunkedUpTo(3, rf.Collect[int](), rf.Collect[[]int]())
	fmt.Println(xf.Fold(context.Background(), source.Range(0, 8), xf.Identity[int](), batches, xf.Parts(2)))
	// Output: [[0 1 2] [3] [4 5 6] [7]] <nil>
}

func ExampleToCompressedFile() {
	dir, _ := os.MkdirTemp("", "example")
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "numbers.jsonl.z")

	compress := func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil }
	fmt.Println(rf.Reduce(source.Of(1, 2, 3), rf.ToCompressedFile(path, compress, rf.WriteJSONLines[int])))
	fmt.Println(rf.Reduce(source.JSONLines[int](source.File(path).Decompress(zlib.NewReader)), rf.Collect[int]()))
	// Output:
	// 3 <nil>
	// [1 2 3] <nil>
}
