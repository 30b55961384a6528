package mmapvec_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/mmapvec"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func open(t *testing.T, content string, opts ...mmapvec.Option) (*mmapvec.Vec, string) {
	path := testkit.File(t, "lines.txt", content)
	v := testkit.Must(mmapvec.Open(path, opts...))
	t.Cleanup(func() { testkit.NoError(t, v.Close()) })
	return v, path
}

func copied(src source.Source[[]byte]) source.Source[string] {
	return source.Through(src, xf.Map(func(line []byte) string { return string(line) }))
}

// reads checks that src gives want when pushed, pulled and folded.
func reads[T comparable](t testkit.T, src source.Source[T], want []T, parts int) {
	t.Helper()
	for way, got := range map[string][]T{
		"pushed": testkit.Must(rf.Reduce(src, rf.Collect[T]())),
		"pulled": testkit.Must(testkit.Pull[T](src.Pull())),
		"folded": testkit.Must(xf.Fold(context.Background(), src, xf.Identity[T](), rf.Collect[T](), xf.Parts(parts))),
	} {
		if !slices.Equal(got, want) {
			t.Fatalf("%s, it gives %d lines that differ from the %d wanted", way, len(got), len(want))
		}
	}
}

func TestEverythingAgreesWithSplit(t *testing.T) {
	path := testkit.File(t, "random.txt", "")
	rapid.Check(t, func(t *rapid.T) {
		sep := rapid.SampledFrom([]string{"", "\n", "\r\n", "\x00", "ab", "aa", "aba", "\n\n", strings.Repeat("a", 255)}).Draw(t, "separator")
		pieces := []string{
			"a", "b", "\n", "\r", "\r\n", "\x00", "x\uFEFF", "\n\uFEFF", sep, sep,
			strings.Repeat("a", 301), strings.Repeat("x", 32_700), strings.Repeat("ab\n", 400), strings.Repeat(sep, 1100/(len(sep)+1)),
		}
		content := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 16).Draw(t, "pieces"), "")
		testkit.Rewrite(t, path, rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")+content)
		want := testkit.Split(strings.ReplaceAll(content, "\r\n", "\n"), "\n")
		var opts []mmapvec.Option
		var streamOpts []source.Option
		if sep != "" {
			want, opts, streamOpts = testkit.Split(content, sep), append(opts, mmapvec.Separator(sep)), append(streamOpts, source.Separator(sep))
		}
		parts := rapid.IntRange(1, 20).Draw(t, "parts")
		reads(t, source.Lines(source.File(path), streamOpts...), want, parts)
		reads(t, mmapvec.Lines(path, opts...), want, parts)
		reads(t, copied(mmapvec.BorrowedLines(path, opts...)), want, parts)

		whole := testkit.Must(mmapvec.Open(path, opts...))
		defer func() { testkit.NoError(t, whole.Close()) }()
		v, first := whole, 0
		for range 3 {
			testkit.Equal(t, v.Len(), len(want))
			for i, line := range want {
				if testkit.Must(v.At(i)) != line || string(testkit.Must(v.AppendAt([]byte(">"), i))) != ">"+line {
					t.Fatalf("line %d is not %q", i, line)
				}
			}
			reads(t, v, want, parts)
			reads(t, copied(v.BorrowedLines()), want, parts)
			numbered := lo.Map(want, func(text string, i int) mmapvec.Line { return mmapvec.Line{Index: first + i, Text: text} })
			reads(t, v.Numbered(), numbered, parts)
			slices.Reverse(numbered)
			reads(t, v.Backward(), numbered, parts)

			from := rapid.IntRange(0, len(want)).Draw(t, "from")
			to := rapid.IntRange(from, len(want)).Draw(t, "to")
			v, want, first = testkit.Must(v.Sub(from, to)), want[from:to], first+from
		}
	})
}

// One run of an overlapping separator crosses every group and every task.
func TestIndexOfALargeFile(t *testing.T) {
	for sep, content := range map[string]string{
		"aaa": "b" + strings.Repeat("a", 5<<20) + "c",
		"\n":  strings.Repeat(strings.Repeat("x", 100_000)+strings.Repeat("\nshort", 3000), 80),
	} {
		v, _ := open(t, content, mmapvec.Separator(sep))
		want := testkit.Split(content, sep)
		testkit.Equal(t, v.Len(), len(want))
		for i := len(want) - 1; i >= 0; i -= 97 {
			testkit.Equal(t, testkit.Must(v.At(i)), want[i])
		}
	}
}

func TestSourcesKeepTheRules(t *testing.T) {
	v, path := open(t, "a\r\n\nc")
	for _, src := range []source.Source[string]{v, mmapvec.Lines(path), copied(v.BorrowedLines()), copied(mmapvec.BorrowedLines(path))} {
		testkit.NoError(t, xftest.CheckSource(src, []string{"a", "", "c"}))
		testkit.Equal(t, len(testkit.Must(src.(rf.Splitter[string]).Split(2))), 2)
		held := testkit.Holding(path)
		testkit.EveryExit(t, func() int { return testkit.Holding(path) - held }, func(trip func() error) error {
			check := xf.Check(func(string) error { return trip() })
			return errors.Join(testkit.Err(xf.Into(src, check)), testkit.Err(xf.Fold(t.Context(), src, check, rf.Count[string](), xf.Parts(2))))
		})
	}
	view := testkit.Must(v.Sub(1, 3))
	testkit.NoError(t, xftest.CheckSource(view.Numbered(), []mmapvec.Line{{Index: 1}, {Index: 2, Text: "c"}}))
	testkit.NoError(t, xftest.CheckSource(view.Backward(), []mmapvec.Line{{Index: 2, Text: "c"}, {Index: 1}}))
}

func TestFailuresGiveTheLineInTheWholeFile(t *testing.T) {
	v, path := open(t, "a\nb\nc\nlong\n", mmapvec.MaxLineBytes(3))
	view := testkit.Must(v.Sub(1, 3))
	fail := xf.Check(func(line string) error { return lo.Ternary(line == "c", testkit.ErrBoom, nil) })
	text := xf.Map(func(line mmapvec.Line) string { return line.Text })
	for _, src := range []source.Source[string]{view, mmapvec.Lines(path), source.Through(view.Numbered(), text), source.Through(view.Backward(), text)} {
		testkit.Says(t, testkit.Err(xf.Fold(t.Context(), src, fail, rf.Count[string](), xf.Parts(4))), "lines.txt:3: boom")
		testkit.Says(t, testkit.Err(testkit.Pull[string](source.Through(src, fail).Pull())), "lines.txt:3: boom")
	}
	testkit.Says(t, testkit.Err(v.At(3)), "lines.txt:4:", "MaxLineBytes")
	testkit.Says(t, testkit.Err(rf.Reduce(v, rf.Count[string]())), "lines.txt:4:", "MaxLineBytes")
}

func TestRangeAndSearch(t *testing.T) {
	v, _ := open(t, "a\nc\ne\n")
	for _, err := range []error{testkit.Err(v.At(-1)), testkit.Err(v.At(3)), testkit.Err(v.Sub(2, 1)), testkit.Err(v.Sub(0, 4)), testkit.Err(v.Sub(-1, 0))} {
		testkit.Is(t, err, mmapvec.ErrRange)
	}
	for key, want := range map[string]int{"": 0, "b": 1, "c": 1, "f": 3} {
		testkit.Equal(t, testkit.Must(v.Search(func(line string) bool { return line >= key })), want)
	}
	empty, _ := open(t, "")
	testkit.Equal(t, empty.Len(), 0)
}

func TestIndexIsSmallAtAnyLineLength(t *testing.T) {
	for _, length := range []int{1, 2, 70, 5000} {
		for _, sep := range []string{"\n", "\n\n"} {
			content := strings.Repeat(fmt.Sprintf("%*s", length, sep), (1<<20)/length)
			v, _ := open(t, content, mmapvec.Separator(sep))
			if v.IndexBytes() > len(content)/50 {
				t.Errorf("the index of %d-byte lines takes %d bytes for %d", length, v.IndexBytes(), len(content))
			}
		}
	}
}

func TestAppendAtDoesNotAllocate(t *testing.T) {
	v, _ := open(t, "one\ntwo\n")
	buf := make([]byte, 0, 8)
	testkit.Equal(t, testing.AllocsPerRun(10, func() { testkit.Must(v.AppendAt(buf, 1)) }), 0)
}

func TestSkipLines(t *testing.T) {
	lines := []string{strings.Repeat("long", 100), "b", "", "d"}
	for skip := 1; skip <= 6; skip++ {
		opts := []mmapvec.Option{mmapvec.SkipLines(9), mmapvec.Separator("--"), mmapvec.MaxLineBytes(9), mmapvec.SkipLines(skip)}
		v, path := open(t, "\uFEFF"+strings.Join(lines, "--"), opts...)
		want := lines[min(skip, len(lines)):]
		numbered := lo.Map(want, func(text string, i int) mmapvec.Line { return mmapvec.Line{Index: skip + i, Text: text} })
		for _, src := range []source.Source[string]{v, copied(v.BorrowedLines()), mmapvec.Lines(path, opts...), copied(mmapvec.BorrowedLines(path, opts...))} {
			reads(t, src, want, 3)
			if len(want) > 0 {
				bad := xf.Check(func(line string) error { return lo.Ternary(line == "d", testkit.ErrBoom, nil) })
				testkit.Says(t, testkit.Err(xf.Fold(t.Context(), src, bad, rf.Count[string](), xf.Parts(3))), "lines.txt:4:")
			}
		}
		reads(t, v.Numbered(), numbered, 2)
		slices.Reverse(numbered)
		reads(t, v.Backward(), numbered, 2)
		testkit.Equal(t, v.Len(), len(want))
		for i := range want {
			testkit.Equal(t, testkit.Must(v.At(i)), want[i])
			reads(t, testkit.Must(v.Sub(i, len(want))), want[i:], 2)
		}
		testkit.Is(t, testkit.Err(v.At(-1)), mmapvec.ErrRange)
	}
	testkit.Says(t, testkit.Panic(func() { mmapvec.SkipLines(-1) }), "mmapvec.SkipLines")
}
