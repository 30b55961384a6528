package source_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// foldsAsItRuns wants the same elements and the same failure from a fold as from a serial run. It returns how many parts there were.
func foldsAsItRuns[T any](t *testing.T, src source.Source[T]) (parts int) {
	t.Helper()
	var got [2]strings.Builder
	each := func(i int) rf.Reducer[T, int] {
		return rf.Each(func(v T) error { return testkit.Err(fmt.Fprintln(&got[i], v)) })
	}
	var count atomic.Int64
	counting := xf.New(func() xf.Machine[T, T] {
		count.Add(1)
		return xf.Machine[T, T]{Step: func(v T) (T, bool, error) { return v, true, nil }}
	}).Stateless()
	_, want := rf.Reduce(src, each(0))
	_, err := xf.Fold(t.Context(), src, counting, rf.InOrder(each(1)), xf.Workers(3))
	testkit.Equal(t, fmt.Sprint(err), fmt.Sprint(want))
	if got[1].String() != got[0].String() {
		t.Fatalf("the fold gave %d bytes, which differ from the %d of a serial run", got[1].Len(), got[0].Len())
	}
	return int(count.Load())
}

// stored returns text in each form that cannot be read at an offset, and cut short.
func stored(t *testing.T, text string) map[string]source.Input {
	packed := testkit.Gzip(text[:len(text)/2], text[len(text)/2:])
	utf16 := testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	return map[string]source.Input{
		"gzip":   source.File(testkit.File(t, "data.gz", packed)),
		"cut":    source.File(testkit.File(t, "cut.gz", packed[:len(packed)*9/10])),
		"UTF-16": source.File(testkit.File(t, "data", utf16)),
		"hook":   source.File(testkit.File(t, "data", text)).Decompress(func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(r), nil }),
	}
}

// textOf returns about 700 KB, which is three parts, of pieces in random order.
func textOf(pieces ...string) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < 700_000 {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestLinesThatAreDecodedSplit(t *testing.T) {
	long := strings.Repeat("long", 60)
	for _, sep := range []string{"\n", "\r\n", "aba", "||"} {
		for name, in := range stored(t, textOf("a", "b", "|", "é", long, sep, sep)) {
			if parts := foldsAsItRuns(t, source.Lines(in, source.Separator(sep))); parts < 2 {
				t.Errorf("%s with %q has %d parts", name, sep, parts)
			}
		}
	}
	for _, in := range stored(t, textOf(`{"n":1,"s":"`+long+"\"}\r\n", "\n")+"{bad}\n") {
		foldsAsItRuns(t, source.JSONLines[struct{ N int }](in))
	}
	skip := source.OnError(func(*source.Error) error { return nil })
	for _, in := range stored(t, "a\n"+strings.Repeat("x", 2<<20)+"\nb\n"+strings.Repeat("y", 1<<20)) {
		foldsAsItRuns(t, source.Lines(in))
		foldsAsItRuns(t, source.Lines(in, source.MaxLineBytes(100)))
		foldsAsItRuns(t, source.Lines(in, source.MaxLineBytes(100), skip))
	}
}

func TestTablesThatAreDecodedSplit(t *testing.T) {
	long := strings.Repeat("long", 60)
	rows := textOf("1,"+long+"\n", "2,\"two\n3,lines\"\r\n", "\n", "4,\"\"\"é\"\n")
	skip := table.OnError(func(*source.Error) error { return nil })
	for reason, tc := range map[string]struct {
		text string
		opts []table.Option
	}{
		"line ends in quotes":       {"a,b\n" + rows, nil},
		"a ragged footer":           {"a,b\n" + rows + "(9 rows)\n", nil},
		"a long footer":             {"a,b\n" + rows, []table.Option{table.SkipFooter(3000)}},
		"a stray quote":             {"a,b\n" + rows + "5,\"stray\n" + textOf("6,"+long+"\n"), []table.Option{skip}},
		"a field that spans blocks": {"a,b\n1,\"" + strings.Repeat(long+"\n", 6000) + "\"\n" + rows, nil},
		"a row past the limit":      {"a,b\n" + rows + "1," + strings.Repeat("x", 1<<20), []table.Option{table.MaxRowBytes(1000)}},
		"blank values":              {"a\n" + textOf(long+"\n", "\n") + strings.Repeat("\n", 30_000), nil},
		"many lines above":          {rows + "a,b\n" + rows, []table.Option{table.SkipLines(strings.Count(rows, "\n"))}},
	} {
		t.Run(reason, func(t *testing.T) {
			placed := xf.Map(func(row table.Row) string { return fmt.Sprint(row.Line(), len(row.At(row.Len()-1))) })
			for name, in := range stored(t, tc.text) {
				if parts := foldsAsItRuns(t, source.Through(table.Rows(in, tc.opts...), placed)); parts < 2 && name != "cut" {
					t.Errorf("%s has %d parts", name, parts)
				}
			}
		})
	}
	for _, text := range []string{"", "a,b\n", "\n\n"} {
		for _, in := range stored(t, text) {
			foldsAsItRuns(t, table.Rows(in))
			foldsAsItRuns(t, table.Rows(in, table.Require("c")))
			foldsAsItRuns(t, source.Lines(in))
		}
	}
}

func TestTheCutsOfACompressedFileDependOnItsBytesAlone(t *testing.T) {
	path := testkit.File(t, "data.gz", testkit.Gzip(strings.Repeat(textOf("0.1\n", "1e9\n", "-3.3333\n"), 4)))
	hook := source.File(path).Decompress(func(r io.Reader) (io.ReadCloser, error) {
		z, err := gzip.NewReader(r)
		return io.NopCloser(iotest.HalfReader(z)), err
	})
	sum := func(in source.Input, workers int) float64 {
		return testkit.Must(xf.Fold(t.Context(), source.JSONLines[float64](in), xf.Identity[float64](), rf.Sum[float64](), xf.Workers(workers)))
	}
	testkit.Equal(t, sum(hook, 5), sum(source.File(path), 1))
}

func TestACompressedFileIsFoldedInConstantMemory(t *testing.T) {
	row := "1," + strings.Repeat("x", 1021) + "\n"
	in := source.File(testkit.File(t, "data.gz", testkit.Gzip("a,b\n")+strings.Repeat(testkit.Gzip(strings.Repeat(row, 1024)), 64)))
	before := testkit.LiveHeap()
	for _, src := range []source.Source[int]{
		source.Through(source.Lines(in), xf.Map(func(line string) int { return len(line) })),
		source.Through(table.Rows(in), xf.Map(table.Row.Len)),
	} {
		seen := 0
		testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), rf.InOrder(rf.Each(func(int) error {
			if seen++; seen%20_000 == 0 && testkit.LiveHeap()-before > 16<<20 {
				return fmt.Errorf("%d MiB are held", (testkit.LiveHeap()-before)>>20)
			}
			return nil
		})), xf.Workers(2)))
	}
}

// A tripping reader calls trip at each 200 KB.
type tripping struct {
	io.Reader
	trip, release func() error
	given         int
}

func (r *tripping) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.given += n; r.given > 200_000 {
		if r.given = 0; err == nil {
			if err = r.trip(); err == rf.ErrStop {
				err = io.EOF
			}
		}
	}
	return n, err
}

func (r *tripping) Close() error { return r.release() }

func TestAFoldOfACompressedFileSurvivesEveryExit(t *testing.T) {
	path := testkit.File(t, "data", "a,b\n"+textOf("1,"+strings.Repeat("x", 50_000)+"\n"))
	var ledger testkit.Ledger
	testkit.EveryExit(t, func() int { return ledger.Count() + testkit.Holding(path) }, func(trip func() error) error {
		in := source.File(path).Decompress(func(r io.Reader) (io.ReadCloser, error) {
			if err := trip(); err != nil {
				return nil, err
			}
			return &tripping{Reader: r, trip: trip, release: ledger.Open()}, nil
		})
		each := rf.InOrder(rf.Each(func(table.Row) error { return trip() }))
		return testkit.Err(xf.Fold(t.Context(), table.Rows(in), xf.Check(func(table.Row) error { return trip() }), each))
	})
}

func TestTheFailureToCloseACompressedFileIsReported(t *testing.T) {
	in := source.File(testkit.File(t, "data", "a\n")).Decompress(func(r io.Reader) (io.ReadCloser, error) {
		return &tripping{Reader: r, release: func() error { return testkit.ErrBoom }}, nil
	})
	testkit.Is(t, testkit.Err(xf.Fold(t.Context(), source.Lines(in), xf.Identity[string](), rf.Count[string]())), testkit.ErrBoom, "data")
}

func TestAStopEndsAFoldOfAStreamAtOnce(t *testing.T) {
	for _, exit := range []error{rf.ErrStop, testkit.ErrBoom} {
		r, w, err := os.Pipe()
		testkit.NoError(t, err)
		var writing sync.WaitGroup
		writing.Go(func() { testkit.Must(w.WriteString("first\nlast\n")) })
		src := source.Concat(source.Of("a", "b"), source.Lines(source.Reader(r)))
		_, err = xf.Fold(t.Context(), src, xf.Identity[string](), rf.InOrder(rf.Each(func(line string) error { return lo.Ternary(line == "last", exit, nil) })))
		testkit.Equal(t, errors.Is(err, exit), exit != rf.ErrStop)
		writing.Wait()
		testkit.NoError(t, errors.Join(r.Close(), w.Close()))
	}
}
