package source_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestSkipLinesAgreesWithDrop(t *testing.T) {
	path := testkit.File(t, "in.txt", "")
	rapid.Check(t, func(r *rapid.T) {
		sep := rapid.SampledFrom([]string{"", "\r", "aa", "aba"}).Draw(r, "separator")
		pieces := rapid.SampledFrom([]string{"a", "b", "\n", "\r\n", "x\uFEFF", "\n\uFEFF", sep, strings.Repeat("x", 4090)})
		content := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(r, "mark") + strings.Join(rapid.SliceOfN(pieces, 0, 20).Draw(r, "pieces"), "")
		testkit.Rewrite(r, path, content)
		var opts []source.Option
		if sep != "" {
			opts = append(opts, source.Separator(sep))
		}
		n, parts := rapid.IntRange(0, 6).Draw(r, "n"), xf.Parts(rapid.IntRange(1, 9).Draw(r, "parts"))
		want := testkit.Must(xf.Into(source.Lines(source.Text(content), opts...), xf.Drop[string](n)))
		for _, in := range []source.Input{source.File(path), byteByByte(content)} {
			src := source.Lines(in, append(opts, source.SkipLines(n))...)
			testkit.Equal(r, testkit.Must(source.Collect(src)), want)
			testkit.Equal(r, testkit.Must(testkit.Pull[string](src.Pull())), want)
			testkit.Equal(r, testkit.Must(xf.Fold(t.Context(), src, xf.Identity[string](), rf.Collect[string](), parts)), want)
		}
	})
}

func TestSkippedLinesCountInPositionsAndTheRestSplits(t *testing.T) {
	const count = 100_000
	text := strings.Repeat("123456\n", count) + "bad\n"
	inputs := stored(t, text)
	foldsAsItRuns(t, source.Lines(inputs["cut"], source.SkipLines(count)))
	delete(inputs, "cut")
	inputs["plain"] = source.File(testkit.File(t, "plain", text))
	for name, in := range inputs {
		for _, n := range []int{1, 20_000, count} { // the second lies beyond the first block
			src := source.JSONLines[int](in, source.SkipLines(n))
			if parts := foldsAsItRuns(t, src); parts < 2 && n < count {
				t.Errorf("%s after %d lines has %d parts", name, n, parts)
			}
			got := 0
			_, err := xf.Fold(t.Context(), src, xf.Identity[int](), rf.InOrder(rf.Each(func(int) error { got++; return nil })))
			at(t, err, count+1, "bad")
			testkit.Equal(t, got, count-n)
		}
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), source.Lines(in, source.SkipLines(math.MaxInt)), xf.Identity[string](), rf.Count[string]())), 0)
	}
}

func TestASkippedLineMayHoldAnything(t *testing.T) {
	header := "\xff" + strings.Repeat("long", 50_000) + "\r\n"
	opts := []source.Option{source.SkipLines(1), source.MaxLineBytes(5)}
	gives(t, source.JSONLines[int](source.File(testkit.File(t, "in", header+"1\n2")), opts...), 1, 2)
	gives(t, source.JSONArray[int](source.Text(header+"[1,\n2]"), opts...), 1, 2)
	at(t, testkit.Err(source.Collect(source.JSONArray[int](source.Text(header+"[1,\nx]"), opts...))), 3, "x")
}

func TestSkippingEndsOnAFailureOrACancellation(t *testing.T) {
	for _, read := range []func(source.Input, ...source.Option) source.Source[int]{source.JSONLines[int], source.JSONArray[int]} {
		broken := source.Reader(io.MultiReader(strings.NewReader(strings.Repeat("title\n", 100)), iotest.ErrReader(testkit.ErrBoom)))
		err := testkit.Err(source.Collect(read(broken, source.SkipLines(200))))
		testkit.Is(t, err, testkit.ErrBoom)
		at(t, err, 101, "")

		ctx, cancel := context.WithCancel(t.Context())
		in := source.Text(strings.Repeat("title\n", 100_000)).Progress(func(int64, int64) { cancel() })
		testkit.Same(t, testkit.Err(source.Collect(source.WithContext(ctx, read(in, source.SkipLines(math.MaxInt))))), context.Canceled)
		cancel()
	}
	testkit.Says(t, testkit.Panic(func() { source.SkipLines(-1) }), "source.SkipLines")
}

func TestFoldsRefusalOfDropLeadsToSkipLines(t *testing.T) {
	in, parse := source.File(testkit.File(t, "in", "size\n1\n2\n")), xf.TryMap(strconv.Atoi)
	_, err := xf.Fold(t.Context(), source.Lines(in), xf.Comp(xf.Drop[string](1), parse), rf.Sum[int]())
	testkit.Is(t, err, xf.ErrNotParallel, "Drop(1)", "the option SkipLines")
	testkit.Equal(t, fmt.Sprint(xf.Fold(t.Context(), source.Lines(in, source.SkipLines(1)), parse, rf.Sum[int]())), "3 <nil>")
}
