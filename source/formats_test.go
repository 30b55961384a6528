package source_test

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func linesOf(in source.Input) source.Source[string] { return source.Lines(in) }

func TestFormatsThatAreNotTextAreNamed(t *testing.T) {
	bz2 := string(testkit.Must(os.ReadFile("testdata/app-3.log.bz2")))
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	testkit.Must(io.WriteString(testkit.Must(w.Create("in.txt")), "zip\n"))
	testkit.NoError(t, w.Close())
	for content, says := range map[string][]string{
		bz2: {"bzip2", ".bz2"}, archive.String(): {"zip", "source.FS"}, "\x28\xb5\x2f\xfd\n": {"zstd", "Decompress"},
		"\xfd7zXZ\x00\x00": {"xz", "Decompress"}, "PAR1\x15\x04": {"Parquet"},
	} {
		path := testkit.File(t, "in", content)
		for _, in := range []source.Input{source.File(path), source.File(path).Encoding(charmap.Windows1252), source.Text(testkit.Gzip(content)).Gzip()} {
			testkit.Says(t, testkit.Err(xf.Fold(t.Context(), linesOf(in), xf.Identity[string](), rf.Count[string]())), says...)
		}
	}
	gives(t, linesOf(source.File(testkit.File(t, "in.BZ2", bz2))), "bzip2")
	gives(t, linesOf(source.FS(testkit.Must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))), "in.txt")), "zip")
	gives(t, linesOf(source.Text("PAR1\nBZh9\nPK")), "PAR1", "BZh9", "PK")
	gives(t, linesOf(source.Text("PK")), "PK")

	var ledger testkit.Ledger
	gives(t, linesOf(source.File(testkit.File(t, "in.gz", bz2)).Decompress(func(r io.Reader) (io.ReadCloser, error) {
		return struct {
			io.Reader
			io.Closer
		}{bzip2.NewReader(r), testkit.Closer(ledger.Open())}, nil
	})), "bzip2")
	testkit.Equal(t, ledger.Count(), 0)
}

func TestZerosAfterGzipArePadding(t *testing.T) {
	zeros := strings.Repeat("\x00", 5000)
	gives(t, linesOf(source.Text(testkit.Gzip("a\n")+zeros+testkit.Gzip("b\n")+zeros).Gzip()), "a", "b")
	testkit.Says(t, testkit.Err(source.Collect(linesOf(source.Text(testkit.Gzip("a\n")+zeros+"other text").Gzip()))), "gzip")
}

func TestFiles(t *testing.T) {
	gives(t, source.Files("testdata/app-*", linesOf), "plain", "gzip", "bzip2")

	dir := t.TempDir()
	src := source.Files(filepath.Join(dir, "*.gz"), func(in source.Input) source.Source[string] {
		return source.Through(source.Lines(in), xf.TakeWhile(func(line string) bool { return line != "end" }))
	})
	for _, drive := range drivers(t.Context(), src) {
		testkit.Is(t, testkit.Err(drive()), fs.ErrNotExist, "*.gz: no file matches")
	}
	for _, name := range []string{"c", "a", "b"} {
		testkit.Rewrite(t, filepath.Join(dir, name+".gz"), testkit.Gzip(name+"\nend\nx\n"))
	}
	gives(t, src, "a", "b", "c")
	testkit.Equal(t, len(testkit.Must(src.(rf.Splitter[string]).Split(0))), 3)
	testkit.EveryExit(t, func() int { return testkit.Holding(dir) }, ways(src)["folded"])
	testkit.Says(t, testkit.Panic(func() { source.Files("[", linesOf) }), "source.Files", "malformed")
}

func TestLongNumbersKeepTheirDigits(t *testing.T) {
	const line = `{"a":[1.5,{"id":1234567890123456789}],"big":1152921504606846976,"exact":9007199254740992,"tenth":0.10000000000000001}`
	want := map[string]any{
		"a": []any{1.5, map[string]any{"id": json.Number("1234567890123456789")}}, "big": json.Number("1152921504606846976"),
		"exact": 9007199254740992.0, "tenth": 0.1,
	}
	gives(t, source.JSONLines[map[string]any](source.Text(line)), want)
	gives(t, source.JSONArray[any](source.Text("["+line+", 7]")), any(want), 7.0)
	type holder struct {
		A     *[]any
		Exact json.Number
	}
	gives(t, source.JSONLines[holder](source.Text(line)), holder{new(want["a"].([]any)), "9007199254740992"})
	testkit.Says(t, testkit.Err(source.Collect(source.JSONLines[any](source.Text(line+" 1")))), "after top-level value")
}

func TestJSONArray(t *testing.T) {
	const content = "\uFEFF [\r\n\"a,]\\\"\\\\\",\n  [1, {\"b\": \"}\"}] ,null\n]\n"
	slowly := source.Opener("in", func() (io.ReadCloser, error) {
		return io.NopCloser(iotest.OneByteReader(strings.NewReader(content))), nil
	})
	for _, in := range []source.Input{source.Text(content), slowly} {
		gives(t, source.JSONArray[any](in), any(`a,]"\`), any([]any{1.0, map[string]any{"b": "}"}}), nil)
	}
	gives(t, source.JSONArray[int](source.Text("[ ]")))
	for size := range len(content) - len("\n") {
		if _, err := source.Collect(source.JSONArray[any](source.Text(content[:size]))); err == nil {
			t.Errorf("an array that is cut at %d gives no error", size)
		}
	}
	for content, says := range map[string]string{"{}\n{}": "JSONLines", "[1]\n[2]": "JSONLines", "[1,]": "no comma", "[1 2]": "invalid"} {
		testkit.Says(t, testkit.Err(source.Collect(source.JSONArray[int](source.Text(content)))), says)
	}
	for _, content := range []string{"[\n1\n]", "[1,2]"} {
		testkit.Says(t, testkit.Err(source.Collect(source.JSONLines[int](source.Text(content)))), "JSONArray")
	}

	var skipped []int
	skip := source.OnError(func(e *source.Error) error { skipped = append(skipped, e.Line); return nil })
	bad := source.Text("[1,\n\"x\",\n\"" + strings.Repeat(",", 200_000) + "\",\n123456,\n2]")
	testkit.Equal(t, testkit.Must(source.Collect(source.JSONArray[int](bad, skip, source.MaxLineBytes(5)))), []int{1, 2})
	testkit.Equal(t, skipped, []int{2, 3, 4})
	_, err := xf.Into(source.JSONArray[int](source.Text("[\n\n7]")), xf.Check(func(int) error { return testkit.ErrBoom }))
	at(t, err, 3, "7")
}

func TestJSONArrayHoldsOneElement(t *testing.T) {
	src := source.JSONArray[int](source.Text("[" + strings.Repeat("1,"+strings.Repeat(" ", 1000), 20_000) + "1]"))
	if allocated := testkit.Allocated(func() { testkit.Must(rf.Reduce(src, rf.Count[int]())) }); allocated > 8<<20 {
		t.Errorf("allocated %d bytes for an array of 20 MB", allocated)
	}
	endless := &testkit.Endless{Start: `["`}
	testkit.Says(t, testkit.Err(source.Collect(source.JSONArray[string](source.Reader(endless), source.MaxLineBytes(1<<20)))), "MaxLineBytes")
}

func TestFilesMatchesHiddenFilesOnlyByTheirDot(t *testing.T) {
	dir := filepath.Dir(testkit.File(t, "a.txt", "a"))
	testkit.Rewrite(t, filepath.Join(dir, "._a.txt"), "hidden")
	for pattern, want := range map[string]string{"*": "a", "*.txt": "a", "?*": "a", ".*": "hidden"} {
		files := source.Files(filepath.Join(dir, pattern), func(in source.Input) source.Source[string] { return source.Lines(in) })
		testkit.Equal(t, testkit.Must(rf.Reduce(files, rf.Join(" "))), want)
	}
}

func TestUntilReachesThroughFiles(t *testing.T) {
	dir := filepath.Dir(testkit.File(t, "a.txt", "1\n2\n3\n"))
	testkit.Rewrite(t, filepath.Join(dir, "b.txt"), "4\n")
	for _, pulled := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		stages := xf.CompPull(xf.Tap(func(line string) {
			if line == "2" {
				cancel()
			}
		}), xf.PartitionAll[string](100))
		src := source.Until(ctx, source.Files(filepath.Join(dir, "*"), func(in source.Input) source.Source[[]string] {
			return source.Through(source.Lines(in), stages)
		}))
		var got [][]string
		if pulled {
			got = testkit.Must(testkit.Pull(src.Pull()))
		} else {
			got = testkit.Must(rf.Reduce(src, rf.Collect[[]string]()))
		}
		cancel()
		testkit.Equal(t, got, [][]string{{"1", "2"}})
	}
}
