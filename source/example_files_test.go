package source_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing/fstest"

	"golang.org/x/text/encoding/charmap"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleLines() {
	fmt.Println(rf.Reduce(source.Lines(source.Text("a\r\n\nb")), rf.Join("|")))
	// Output: a||b <nil>
}

func ExampleBorrowedLines() {
	isError := func(line []byte) bool { return bytes.HasPrefix(line, []byte("E")) }
	keep := xf.Map(func(line []byte) string { return string(line) }) // a copy, since the bytes are reused
	fmt.Println(xf.Into(source.BorrowedLines(source.Text("I up\nE disk\n")), xf.Comp(xf.Filter(isError), keep)))
	// Output: [E disk] <nil>
}

func ExampleJSONLines() {
	type event struct{ User string }
	fmt.Println(rf.Reduce(source.JSONLines[event](source.Text(`{"user":"u1"}`+"\n"+`{"user":"u2"}`)), rf.Collect[event]()))
	// Output: [{u1} {u2}] <nil>
}

func ExampleSeparator() {
	fmt.Println(rf.Reduce(source.Lines(source.Text("a\x00b\x00"), source.Separator("\x00")), rf.Collect[string]()))
	// Output: [a b] <nil>
}

func ExampleOnError() {
	lines := source.Lines(source.Text("a\nfar too long\nb\n"), source.MaxLineBytes(5), source.OnError(func(e *source.Error) error {
		fmt.Println("skipping line", e.Line)
		return nil
	}))
	fmt.Println(rf.Reduce(lines, rf.Collect[string]()))
	// Output:
	// skipping line 2
	// [a b] <nil>
}

func ExampleError() {
	_, err := xf.Into(source.Lines(source.Text("1\ntwo\n")), xf.TryMap(strconv.Atoi))
	if e, ok := errors.AsType[*source.Error](err); ok {
		fmt.Println(e.Name, e.Line, e.Record, errors.Is(e, strconv.ErrSyntax))
	}
	// Output: text 2 two true
}

func ExampleFile() {
	path := filepath.Join(os.TempDir(), fmt.Sprint("source-example-", os.Getpid()))
	if err := os.WriteFile(path, []byte("a\nb\n"), 0o600); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.Remove(path) }()

	fmt.Println(rf.Reduce(source.Lines(source.File(path)), rf.Count[string]()))
	// Output: 2 <nil>
}

func ExampleFS() {
	files := fstest.MapFS{"notes/a.txt": {Data: []byte("hello\n")}}
	fmt.Println(rf.Reduce(source.Lines(source.FS(files, "notes/a.txt")), rf.First[string]()))
	// Output: hello <nil>
}

func ExampleReader() {
	lines := source.Lines(source.Reader(strings.NewReader("a\nb\n")))
	fmt.Println(rf.Reduce(lines, rf.Count[string]()))
	_, err := rf.Reduce(lines, rf.Count[string]())
	fmt.Println(errors.Is(err, source.ErrConsumed))
	// Output:
	// 2 <nil>
	// true
}

func ExampleText() {
	fmt.Println(rf.Reduce(source.Lines(source.Text("a\nb\n")), rf.Last[string]()))
	// Output: b <nil>
}

func ExampleOpener() {
	in := source.Opener("greeting", func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("hello")), nil })
	first, err := rf.Reduce(source.Lines(in), rf.First[string]())
	fmt.Println(in.Name(), first, err)
	// Output: greeting hello <nil>
}

func ExampleInput_Gzip() {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(w, "a\nb\n"); err != nil || w.Close() != nil {
		log.Fatal("cannot compress")
	}
	fmt.Println(rf.Reduce(source.Lines(source.Reader(&zipped).Gzip()), rf.Collect[string]()))
	// Output: [a b] <nil>
}

func ExampleInput_Encoding() {
	in := source.Text("Z\xfcrich").Encoding(charmap.Windows1252)
	fmt.Println(rf.Reduce(source.Lines(in), rf.First[string]()))
	// Output: Zürich <nil>
}

func ExampleInput_Progress() {
	in := source.Text("a\nb\n").Progress(func(read, total int64) { fmt.Println(read, "of", total) })
	fmt.Println(rf.Reduce(source.Lines(in), rf.Count[string]()))
	// Output:
	// 4 of 4
	// 2 <nil>
}

func ExampleInput_Open() {
	r, err := source.Text("\uFEFFhello").Open()
	if err != nil {
		log.Fatal(err)
	}
	text, err := io.ReadAll(r)
	fmt.Printf("%q %v\n", text, errors.Join(err, r.Close()))
	// Output: "hello" <nil>
}
