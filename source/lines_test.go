package source_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func byteByByte(content string) source.Input {
	return source.Opener("slow", func() (io.ReadCloser, error) {
		return io.NopCloser(iotest.OneByteReader(strings.NewReader(content))), nil
	})
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	const clean = "één\n\nthree\n"
	for reason, content := range map[string]string{
		"clean": clean, "CRLF": "één\r\n\r\nthree\r\n", "no final end": "één\n\nthree", "byte order mark": "\uFEFF" + clean,
		"UTF-16LE": testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"UTF-16BE": testkit.Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		t.Run(reason, func(t *testing.T) {
			zipped := testkit.Gzip(content[:3], content[3:])
			for _, in := range []source.Input{
				source.Text(content), byteByByte(content), source.File(testkit.File(t, "a.txt", content)),
				source.File(testkit.File(t, "a.txt.gz", zipped)), source.Text(zipped).Gzip(),
				source.FS(fstest.MapFS{"a.gz": {Data: []byte(zipped)}}, "a.gz"),
			} {
				gives(t, source.Lines(in), "één", "", "three")
				gives(t, source.Through(source.BorrowedLines(in), xf.Map(bytes.Clone)), []byte("één"), []byte{}, []byte("three"))
			}
		})
	}
	gives(t, source.Lines(source.File(testkit.File(t, "empty", ""))))
	gives(t, source.Lines(source.File(testkit.File(t, "mark", "\uFEFF"))))
	gives(t, source.Lines(source.Text("a\rb\n\xff\r")), "a\rb", "\xff\r")
	gives(t, source.Lines(source.File(testkit.File(t, "a.txt", "\xe9\n\x80\n")).Encoding(charmap.Windows1252)), "é", "€")
}

// Long lines cross buffers and parts, and those past the limit are skipped.
func TestLinesAgreeWithSplit(t *testing.T) {
	path := testkit.File(t, "random.txt", "")
	rapid.Check(t, func(t *rapid.T) {
		sep := rapid.SampledFrom([]string{"\n", "ab", "aa", "aba"}).Draw(t, "separator")
		pieces := []string{"a", "b", sep, sep, strings.Repeat("a", 4099), strings.Repeat("x", 70_000)}
		content := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "pieces"), "")
		limit := rapid.SampledFrom([]int{1, 3, 5000, 70_000, 1 << 30}).Draw(t, "limit")
		testkit.Rewrite(t, path, content)

		var want []string
		var wantLong []int
		for i, line := range testkit.Split(content, sep) {
			if len(line) > limit {
				wantLong = append(wantLong, i+1)
			} else {
				want = append(want, line)
			}
		}
		var mu sync.Mutex
		var long []int
		src := source.Lines(source.File(path), source.Separator(sep), source.MaxLineBytes(limit), source.OnError(func(e *source.Error) error {
			mu.Lock()
			defer mu.Unlock()
			long = append(long, e.Line)
			return nil
		}))
		parts := xf.Parts(rapid.IntRange(1, 40).Draw(t, "parts"))
		serial, folded := testkit.Must(source.Collect(src)), testkit.Must(xf.Fold(t.Context(), src, xf.Identity[string](), rf.Collect[string](), parts))
		if !slices.Equal(serial, want) || !slices.Equal(folded, want) {
			t.Fatalf("got %.40q serially and %.40q folded, want %.40q", serial, folded, want)
		}
		slices.Sort(long[min(len(wantLong), len(long)):])
		testkit.Equal(t, long, slices.Concat(wantLong, wantLong))
	})
}

func TestEndlessLineIsRefused(t *testing.T) {
	const limit = 64 << 20
	endless := &testkit.Endless{Start: "ok\n"}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := source.Collect(source.Lines(source.Reader(endless)))
	runtime.ReadMemStats(&after)
	testkit.Says(t, err, "reader:2:", "MaxLineBytes")
	if allocated := after.TotalAlloc - before.TotalAlloc; endless.Given > limit+1<<20 || allocated > limit*8/5 {
		t.Fatalf("read %d bytes and allocated %d in all", endless.Given, allocated)
	}
}

func TestFailuresHaveAPosition(t *testing.T) {
	path := testkit.File(t, "numbers.txt", "1\n2\nx\n4\n")
	lines, parse := source.Lines(source.File(path)), xf.TryMap(strconv.Atoi)
	for _, src := range []source.Source[string]{
		lines, source.WithContext(t.Context(), lines), source.Concat(source.Of("0"), lines), source.Through(lines, xf.Drop[string](1)),
		source.FromPush(xf.Eduction(source.Lines(source.Text(path)), xf.MapcatSource(func(path string) source.Source[string] {
			return source.Lines(source.File(path))
		}))),
	} {
		for _, err := range []error{
			testkit.Err(xf.Into(src, parse)),
			testkit.Err(testkit.Pull[int](source.Through(src, parse).Pull())),
			testkit.Err(xf.Fold(t.Context(), src, parse, rf.Sum[int](), xf.Parts(4))),
		} {
			at(t, err, 3, "x")
			testkit.Is(t, err, strconv.ErrSyntax)
			testkit.Equal(t, err.Error(), path+`:3: strconv.Atoi: parsing "x": invalid syntax`)
		}
	}
}

func TestFlushAndParallelAddNoPosition(t *testing.T) {
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100)))
	flushed := xf.CompPull(xf.PartitionAll[string](1000), xf.Check(func([]string) error { return io.EOF }))
	fail := xf.Check(func(string) error { return io.EOF })
	for _, err := range []error{
		testkit.Err(xf.Into(lines, flushed)),
		testkit.Err(testkit.Pull[[]string](source.Through(lines, flushed).Pull())),
		testkit.Err(xf.Into(lines, xf.Parallel(2, fail))),
		testkit.Err(xf.Into(lines, xf.Comp(xf.Parallel(2, xf.Identity[string]()), fail))),
		testkit.Err(rf.Reduce(lines, xf.Before(xf.Parallel(2, fail), rf.Count[string]()))),
	} {
		testkit.Same(t, err, io.EOF)
	}
}

func TestBrokenInputs(t *testing.T) {
	_, err := source.Collect(source.Lines(source.File("no/such/file")))
	at(t, err, 0, "")
	testkit.Is(t, err, fs.ErrNotExist)

	zipped := testkit.Gzip("a\nb\n")
	testkit.Says(t, testkit.Err(source.Collect(source.Lines(source.File(testkit.File(t, "a.txt", zipped))))), "Gzip()")
	for size := range len(zipped) {
		testkit.Is(t, testkit.Err(source.Collect(source.Lines(source.Text(zipped[:size]).Gzip()))), io.ErrUnexpectedEOF, "compressed data is cut short")
	}

	cut := source.Reader(io.MultiReader(strings.NewReader("whole\nbro"), iotest.ErrReader(testkit.ErrBoom)))
	got, err := testkit.Pull[string](source.Lines(cut).Pull())
	testkit.Equal(t, got, []string{"whole"})
	testkit.Is(t, err, testkit.ErrBoom, "reader:2:")
	testkit.Is(t, testkit.Err(source.Collect(source.Lines(cut))), source.ErrConsumed)
}

func TestFilesCloseOnEveryExit(t *testing.T) {
	path := testkit.File(t, "a.txt", "1\n2\n3\n")
	for _, run := range ways(source.JSONLines[int](source.File(path))) {
		testkit.EveryExit(t, func() int { return testkit.Holding(path) }, run)
	}
}

func TestPartNoticesAChangedFile(t *testing.T) {
	path := testkit.File(t, "a.txt", "1\n2\n3\n4\n")
	parts := testkit.Must(source.Lines(source.File(path)).(rf.Splitter[string]).Split(2))
	testkit.Equal(t, testkit.Holding(path), 0)

	testkit.Rewrite(t, path, "1\n2\n3\n4\nappended\n")
	testkit.Equal(t, testkit.Must(source.Collect(parts[1])), []string{"4"})
	testkit.Rewrite(t, path, "1\n")
	testkit.Says(t, testkit.Err(source.Collect(parts[0])), "cut short")
	testkit.NoError(t, os.Rename(testkit.File(t, "b.txt", "1\n2\n3\n4\n"), path))
	testkit.Says(t, testkit.Err(source.Collect(parts[0])), "replaced")
}

func TestProgressCountsStoredBytes(t *testing.T) {
	content := "\uFEFF" + strings.Repeat("line\n", 50_000)
	for name, stored := range map[string]string{"a.txt": content, "a.gz": testkit.Gzip(content)} {
		var last []int64
		in := source.File(testkit.File(t, name, stored)).Progress(func(read, total int64) { last = []int64{read, total} })
		for _, run := range ways(source.Lines(in)) {
			last = nil
			testkit.NoError(t, run(func() error { return nil }))
			testkit.Equal(t, last, []int64{int64(len(stored)), int64(len(stored))})
		}
	}
}

func TestJSONLines(t *testing.T) {
	type event struct {
		ID   int
		Tags []string
	}
	content := "\uFEFF" + `{"id":1,"tags":["a"]}` + "\r\n \r\n" + `{"ID":2}`
	gives(t, source.JSONLines[event](source.File(testkit.File(t, "a.jsonl", content))), event{1, []string{"a"}}, event{2, nil})
	gives(t, source.JSONLines[*event](source.Text("null")), nil)

	for bad, remedy := range map[string]string{
		`{"id":`: "one whole JSON value", `{} {}`: "one whole JSON value", "{}\r{}": `Separator("\r")`, "{\x00}\x00": "UTF-16",
		`{"id":"1,5"}`: "cannot unmarshal", "{\"tags\":[\"\xe9\"]}": "Encoding", "null": "pointer",
	} {
		in := source.Text("{}\n" + bad + "\n{}")
		_, err := source.Collect(source.JSONLines[event](in))
		at(t, err, 2, bad)
		testkit.Says(t, err, remedy)

		handled := func(result error) source.Source[event] {
			return source.JSONLines[event](in, source.OnError(func(*source.Error) error { return result }))
		}
		gives(t, handled(nil), event{}, event{})
		gives(t, handled(rf.ErrStop), event{})
		_, err = source.Collect(handled(errors.ErrUnsupported))
		at(t, err, 2, bad)
	}
}
