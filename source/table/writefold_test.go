package table_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A disk takes so many bytes, and then fails.
type disk struct {
	bytes.Buffer
	room int
}

func (d *disk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room-d.Len())])
	return n, lo.Ternary(n < len(p), io.ErrShortBuffer, nil)
}

const unlimited = math.MaxInt

// foldsAsSerial checks that folds write what a serial run does, and end as it does. It returns the outcome of that.
func foldsAsSerial[A, B, R any](t *testing.T, src source.Source[A], stage xf.Transducer[A, B], room int, write func(io.Writer) rf.Reducer[B, R]) (string, error) {
	t.Helper()
	want := &disk{room: room}
	wantResult, wantErr := xf.Transduce(src, stage, write(want))
	for _, opts := range [][]xf.FoldOption{nil, {xf.Parts(1)}, {xf.Parts(7), xf.Workers(3)}} {
		got := &disk{room: room}
		result, err := xf.Fold(t.Context(), src, stage, write(got), opts...)
		if !bytes.Equal(got.Bytes(), want.Bytes()) || fmt.Sprint(result, err) != fmt.Sprint(wantResult, wantErr) {
			t.Fatalf("got %d bytes and (%v, %v), want %d and (%v, %v)", got.Len(), result, err, want.Len(), wantResult, wantErr)
		}
	}
	return want.String(), wantErr
}

type toWriter = func(io.Writer) rf.Reducer[int, int]

// An entry cannot be encoded if its Mark is negative.
type entry struct {
	ID   int
	Mark mark
	Note string
}

type mark int

func (m mark) MarshalText() ([]byte, error) { return nil, lo.Ternary(m < 0, testkit.ErrBoom, nil) }

var entryNote = strings.Repeat("long, ", 40)

// intWriters has each writer, for numbers that stand for rows. None can encode a negative one.
var intWriters = map[string]toWriter{
	"table.Write": func(w io.Writer) rf.Reducer[int, int] {
		return rf.On(func(v int) table.Row {
			return table.NewRow([]string{"ID", lo.Ternary(v < 0, "Other", "Note")}, []string{strconv.Itoa(v), entryNote})
		}, table.Write(w))
	},
	"table.WriteStructs": func(w io.Writer) rf.Reducer[int, int] { return rf.On(entryOf, table.WriteStructs[entry](w)) },
	"rf.WriteJSONLines":  func(w io.Writer) rf.Reducer[int, int] { return rf.On(entryOf, rf.WriteJSONLines[entry](w)) },
}

func entryOf(v int) entry { return entry{v, mark(v), entryNote} }

func TestFoldWritesTheBytesOfASerialRun(t *testing.T) {
	const n, bad = 10_000, 9001 // one part of so many hands over before it ends
	all, same := source.Range(0, n), xf.Identity[int]()
	exitAt := func(err error) xf.Transducer[int, int] {
		return xf.Check(func(v int) error { return lo.Ternary(v == bad, err, nil) })
	}
	for name, write := range intWriters {
		t.Run(name, func(t *testing.T) {
			headers := lo.Ternary(name == "rf.WriteJSONLines", 0, 1)
			lines := func(text string, err error) int { testkit.NoError(t, err); return strings.Count(text, "\n") }
			whole := testkit.Must(foldsAsSerial(t, all, same, unlimited, write))
			testkit.Equal(t, lines(whole, nil), n+headers)
			testkit.Equal(t, lines(foldsAsSerial(t, all, xf.Filter(func(v int) bool { return v >= bad }), unlimited, write)), n-bad+headers)
			testkit.Equal(t, lines(foldsAsSerial(t, all, exitAt(rf.ErrStop), unlimited, write)), bad+headers)
			mixed := source.Concat(source.Range(0, 900), source.FromSeq(source.Range(900, 1800).MustSeq()), source.Range(1800, n))
			testkit.Equal(t, testkit.Must(foldsAsSerial(t, mixed, same, unlimited, write)) == whole, true)
			for _, none := range []source.Source[int]{source.Of[int](), all} {
				testkit.Equal(t, lines(foldsAsSerial(t, none, xf.Filter(func(int) bool { return false }), unlimited, write)), lo.Ternary(name == "table.WriteStructs", 1, 0))
			}

			for reason, tc := range map[string]struct {
				stage xf.Transducer[int, int]
				room  int
			}{
				"boom":         {exitAt(testkit.ErrBoom), unlimited},
				"short buffer": {exitAt(testkit.ErrBoom), 1_000_001},
				lo.Ternary(name == "table.Write", "Other", ": boom"): {xf.Map(func(v int) int { return lo.Ternary(v == bad, -1, v) }), unlimited},
			} {
				text, err := foldsAsSerial(t, all, tc.stage, tc.room, write)
				testkit.Says(t, err, reason)
				testkit.Equal(t, len(text) > 1_000_000 && strings.HasPrefix(whole, text), true)
			}
		})
	}
}

func TestFoldLinesUpTheRowsOfSeveralFiles(t *testing.T) {
	var files []source.Source[table.Row]
	for i, content := range []string{"x,y\n", "a,b\n" + strings.Repeat("1,2\n", 50_000), "B;a\n4;3\nb;a\n", "b\n5\n", "a,c\n6,7\n"} {
		files = append(files, table.Rows(source.File(testkit.File(t, fmt.Sprint(i), content))))
	}
	with := func(opts ...table.WriteOption) func(io.Writer) rf.Reducer[table.Row, int] {
		return func(w io.Writer) rf.Reducer[table.Row, int] { return table.Write(w, opts...) }
	}
	same := xf.Identity[table.Row]()
	text := testkit.Must(foldsAsSerial(t, source.Concat(files[:4]...), same, unlimited, with()))
	testkit.Equal(t, strings.ReplaceAll(text, "1,2\n", ""), "a,b\n3,4\n\"a\",\"b\"\n,5\n")
	testkit.Says(t, testkit.Err(foldsAsSerial(t, source.Concat(files...), same, unlimited, with())), "4:2:", `"c"`)
	testkit.Equal(t, testkit.Must(foldsAsSerial(t, source.Concat(files[3:]...), same, unlimited, with(table.WriteColumns("c", "b")))), "c,b\n,5\n7,\n")

	// The header is that of the first row that is written.
	late := xf.Filter(func(row table.Row) bool { return row.Map()["a"] != "1" })
	testkit.Equal(t, testkit.Must(foldsAsSerial(t, source.Concat(files[:4]...), late, unlimited, with())), "B,a\n4,3\nb,a\n5,\n")
	testkit.Says(t, testkit.Err(foldsAsSerial(t, source.Concat(source.Of(table.Row{}), files[1]), same, unlimited, with())), "zero Row")
}

func TestWriteColumnsRefusesANameThatNoRowHas(t *testing.T) {
	const says = `no row has the column "pirce", and the first has "id", "price"`
	file := table.Rows(source.File(testkit.File(t, "in.csv", "id,price\n"+strings.Repeat("1,2\n", 50_000))))
	odd, end := source.Of(firstRow("pirce\n3\n")), source.Of(firstRow("end\nx\n"))
	write := func(w io.Writer) rf.Reducer[table.Row, int] { return table.Write(w, table.WriteColumns("id", "pirce")) }
	same := xf.Identity[table.Row]()
	testkit.Says(t, testkit.Err(foldsAsSerial(t, file, same, unlimited, write)), says, "Row.With")
	testkit.Must(foldsAsSerial(t, source.Concat(file, odd, file), same, unlimited, write))
	testkit.Must(foldsAsSerial(t, file, xf.Map(func(row table.Row) table.Row { return row.With("pirce", "") }), unlimited, write))

	// A row after a stop does not count, though a worker may have encoded it.
	untilEnd := xf.Check(func(row table.Row) error {
		if _, ok := row.Lookup("end"); ok {
			return rf.ErrStop
		}
		return nil
	})
	testkit.Says(t, testkit.Err(foldsAsSerial(t, source.Concat(file, end, odd, odd), untilEnd, unlimited, write)), says)

	path := testkit.File(t, "out.csv", "old")
	testkit.Says(t, testkit.Err(rf.Reduce(file, rf.ToFile(path, write))), says)
	testkit.Equal(t, testkit.Must(source.Collect(source.Lines(source.File(path)))), []string{"old"})
}

func TestWritersFoldInsideOtherReducers(t *testing.T) {
	type counts struct{ All, Odd, Sum int }
	all, same, dir := source.Range(0, 2000), xf.Identity[int](), t.TempDir()
	odd := xf.Filter(func(v int) bool { return v%2 == 1 })
	for name, write := range intWriters {
		// Two that share a writer take turns at it as in a serial run.
		testkit.Must(foldsAsSerial(t, all, same, unlimited, func(w io.Writer) rf.Reducer[int, counts] {
			return rf.Struct(
				rf.Field(func(c *counts) *int { return &c.All }, write(w)),
				rf.Field(func(c *counts) *int { return &c.Odd }, xf.Before(odd, rf.Finish(write(w), func(n int) int { return -n }))),
				rf.Field(func(c *counts) *int { return &c.Sum }, rf.Sum[int]()))
		}))
		var ends []bool
		want := testkit.Must(foldsAsSerial(t, all, same, unlimited, func(w io.Writer) rf.Reducer[int, int] {
			return rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
				return write(w), func(ok bool) error { ends = append(ends, ok); return nil }, nil
			})
		}))
		testkit.Equal(t, ends, []bool{true, true, true, true})

		plain, packed := filepath.Join(dir, "plain"), filepath.Join(dir, "packed")
		compress := func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) }
		both := rf.Both(rf.ToFile(plain, write), rf.ToCompressedFile(packed, compress, write))
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), all, same, both)), lo.T2(2000, 2000))
		testkit.Says(t, testkit.Err(xf.Fold(t.Context(), source.Concat(all, source.Of(-1)), same, both)), lo.Ternary(name == "table.Write", "Other", "boom"))
		unpacked := testkit.Must(gzip.NewReader(bytes.NewReader(testkit.Must(os.ReadFile(packed)))))
		testkit.Equal(t, []bool{string(testkit.Must(os.ReadFile(plain))) == want, string(testkit.Must(io.ReadAll(unpacked))) == want}, []bool{true, true})
	}
}

func TestFoldTakesAWriterForEachGroupOnlyInOrder(t *testing.T) {
	all, unread := source.Range(0, 2000), xf.Tap(func(int) { t.Error("an element was read") })
	for name, write := range intWriters {
		groups := func(w io.Writer) rf.Reducer[int, map[int]int] {
			return rf.GroupBy(func(v int) int { return v % 3 }, write(w))
		}
		testkit.Is(t, testkit.Err(xf.Fold(t.Context(), all, unread, groups(io.Discard))), xf.ErrNotParallel, name, "rf.InOrder")
		testkit.Must(foldsAsSerial(t, all, xf.Identity[int](), unlimited, func(w io.Writer) rf.Reducer[int, map[int]int] { return rf.InOrder(groups(w)) }))
		testkit.Is(t, write(io.Discard).Start().Merge(write(io.Discard).Start()), xf.ErrNotParallel, name)
	}
}

// A stalled writer waits until every other goroutine of its bubble is blocked, notes the heap, and fails.
type stalled struct{ heap int }

func (s *stalled) Write([]byte) (int, error) {
	time.Sleep(time.Hour)
	s.heap = testkit.LiveHeap()
	return 0, testkit.ErrBoom
}

func TestASlowWriterHoldsTheWorkersBack(t *testing.T) {
	million := xf.Mapcat(func(int) iter.Seq[int] { return source.Range(0, 1_000_000).MustSeq() })
	for reason, tc := range map[string]struct {
		src   source.Source[int]
		stage xf.Transducer[int, int]
	}{
		"huge parts":                 {source.Range(0, 1<<30), xf.Identity[int]()},
		"an expansion":               {source.Range(0, 100), million},
		"an input that cannot split": {source.Repeat(1), xf.Identity[int]()},
	} {
		for name, write := range intWriters {
			synctest.Test(t, func(t *testing.T) {
				var made atomic.Int64
				stages, w, before := xf.Comp(tc.stage, xf.Tap(func(int) { made.Add(1) })), new(stalled), testkit.LiveHeap()
				testkit.Is(t, testkit.Err(xf.Fold(t.Context(), tc.src, stages, write(w), xf.Workers(2), xf.Parts(4))), testkit.ErrBoom)
				if held := w.heap - before; held > 16<<20 || made.Load() > 50_000 {
					t.Errorf("%s, %s: the workers made %d elements and held %d KiB while the writer waited", name, reason, made.Load(), held>>10)
				}
			})
		}
	}
}

func TestABranchThatHasStoppedGetsNothingFromLaterParts(t *testing.T) {
	src := source.Concat(source.Range(0, 500), source.FromSeq(source.Range(500, 600).MustSeq()), source.Range(600, 1000))
	for _, write := range intWriters {
		for _, at := range []int{0, 3, 550, 700} {
			for _, inOrder := range []bool{false, true} {
				stop := xf.Check(func(v int) error { return lo.Ternary(v == at, rf.ErrStop, nil) })
				testkit.Must(foldsAsSerial(t, src, xf.Identity[int](), unlimited, func(w io.Writer) rf.Reducer[int, lo.Tuple2[int, int]] {
					return rf.Both(xf.Before(stop, lo.Ternary(inOrder, rf.InOrder(write(w)), write(w))), rf.Count[int]())
				}))
			}
		}
	}
}
