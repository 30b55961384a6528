package source_test

import (
	"bytes"
	"io"
	"runtime"
	"slices"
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
