package mmapvec_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/transduce/transduce/mmapvec"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

// write makes a temporary file, and returns its path and a func that removes it.
func write(content string) (path string, remove func()) {
	path = filepath.Join(os.TempDir(), fmt.Sprint("mmapvec-example-", os.Getpid()))
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		log.Fatal(err)
	}
	return path, func() { _ = os.Remove(path) }
}

// mapText maps such a file, and returns a func that closes and removes it.
func mapText(content string) (vec *mmapvec.Vec, done func()) {
	path, remove := write(content)
	vec, err := mmapvec.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	return vec, func() {
		_ = vec.Close()
		remove()
	}
}

func ExampleOpen() {
	path, remove := write("ant\nbee\ncat\n")
	defer remove()

	vec, err := mmapvec.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(vec.Len(), vec.IndexBytes() < 100)
	fmt.Println(vec.At(1))
	fmt.Println(xf.Fold(context.Background(), vec, xf.Map(strings.ToUpper), rf.Join(" ")))
	fmt.Println(vec.Close())
	// Output:
	// 3 true
	// bee <nil>
	// ANT BEE CAT <nil>
	// <nil>
}

func ExampleLines() {
	path, remove := write("a;b;c")
	defer remove()
	fmt.Println(rf.Reduce(mmapvec.Lines(path, mmapvec.Separator(";"), mmapvec.MaxLineBytes(80)), rf.Collect[string]()))
	// Output: [a b c] <nil>
}

func ExampleBorrowedLines() {
	path, remove := write("ant\nbeetle\n")
	defer remove()
	length := xf.Map(func(line []byte) int { return len(line) })
	fmt.Println(xf.Fold(context.Background(), mmapvec.BorrowedLines(path), length, rf.Max[int]()))
	// Output: 6 <nil>
}

func ExampleVec_AppendAt() {
	vec, done := mapText("ant\nbee\ncat\ndog\n")
	defer done()
	line, err := vec.AppendAt([]byte("the "), 2)
	fmt.Println(string(line), err)
	// Output: the cat <nil>
}

func ExampleVec_Sub() {
	vec, done := mapText("ant\nbee\ncat\ndog\n")
	defer done()
	middle, err := vec.Sub(1, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rf.Reduce(middle.Numbered(), rf.Collect[mmapvec.Line]()))
	// Output: [{1 bee} {2 cat}] <nil>
}

func ExampleVec_Backward() {
	vec, done := mapText("ant\nbee\ncat\ndog\n")
	defer done()
	fmt.Println(xf.Into(vec.Backward(), xf.Take[mmapvec.Line](2)))
	// Output: [{3 dog} {2 cat}] <nil>
}

func ExampleVec_BorrowedLines() {
	vec, done := mapText("ant\nbee\ncat\ndog\n")
	defer done()
	fmt.Println(rf.Reduce(vec.BorrowedLines(), rf.Any(func(line []byte) bool { return string(line) == "cat" })))
	// Output: true <nil>
}

func ExampleVec_Search() {
	vec, done := mapText("ant\nbee\ncat\ndog\n")
	defer done()
	fmt.Println(vec.Search(func(line string) bool { return line >= "c" }))
	// Output: 2 <nil>
}

func ExampleVec_Split() {
	vec, done := mapText("ant\nbee\ncat\ndog\n")
	defer done()
	parts, err := vec.Split(2)
	if err != nil {
		log.Fatal(err)
	}
	for _, part := range parts {
		fmt.Println(rf.Reduce(part, rf.Collect[string]()))
	}
	// Output:
	// [ant bee] <nil>
	// [cat dog] <nil>
}

func ExampleSkipLines() {
	path, remove := write("animal\nant\nbee\n")
	defer remove()

	fmt.Println(xf.Fold(context.Background(), mmapvec.Lines(path, mmapvec.SkipLines(1)), xf.Map(strings.ToUpper), rf.Join(" ")))
	// Output: ANT BEE <nil>
}
