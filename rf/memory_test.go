package rf_test

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestTheMemoryOfAnOpenPartition(t *testing.T) {
	type row struct {
		ID   int
		Text string
	}
	for _, tc := range []struct {
		name             string
		keys, rows, most int
	}{
		{"few.csv", 100, 10, 16 << 10},
		{"few.csv.gz", 100, 10, 16 << 10},
		{"some.csv.gz", 10, 2000, 400 << 10},
		{"many.csv", 10, 5000, 128 << 10},
		{"many.csv.gz", 4, 5000, 1300 << 10},
	} {
		dir, text, before := t.TempDir(), strings.Repeat("x", 100), testkit.LiveHeap()
		run := rf.Route(func(r row) int { return r.ID % tc.keys }, func(key int) rf.Reducer[row, int] {
			return rf.ToFile(fmt.Sprint(dir, "/", key, "/", tc.name), func(w io.Writer) rf.Reducer[row, int] { return table.WriteStructs[row](w) })
		}).Start()
		for id := range tc.keys * tc.rows {
			testkit.NoError(t, run.Step(row{id, text}))
		}
		each := (testkit.LiveHeap() - before) / tc.keys
		if t.Log(tc.name, each); each > tc.most {
			t.Errorf("%s: each partition holds %d bytes, want at most %d", tc.name, each, tc.most)
		}
		testkit.NoError(t, run.Close())
	}
}

// waitsWithinBounds checks how far a fold reads ahead of a reducer that stands still, for elements that each count as 64 KiB.
func waitsWithinBounds[T any](t *testing.T, element T, ordered func(rf.Reducer[T, int]) rf.Reducer[T, int]) {
	t.Helper()
	for workers, most := range map[int]int64{2: 14 << 20, 16: 48 << 20} {
		synctest.Test(t, func(t *testing.T) {
			var made atomic.Int64
			stalled := rf.Each(func(T) error {
				synctest.Wait()
				return testkit.ErrBoom
			})
			elements := xf.Map(func(int) T { made.Add(64 << 10); return element })
			testkit.Is(t, testkit.Err(xf.Fold(t.Context(), source.Range(0, 1_000_000), elements, ordered(stalled), xf.Workers(workers))), testkit.ErrBoom)
			if t.Log(workers, made.Load()>>20); made.Load() > most {
				t.Errorf("%T: %d bytes waited with %d workers, want at most %d", element, made.Load(), workers, most)
			}
		})
	}
}

func TestWhatWaitsIsBoundedByBytes(t *testing.T) {
	type nested struct {
		id       int
		optional [2]*string
		lists    [][]int64
	}
	type tree struct {
		text     string
		children []tree
	}
	text := strings.Repeat("x", 64<<10)
	loop := []tree{{text: text[:32<<10]}}
	loop[0].children = loop

	waitsWithinBounds(t, text, rf.InOrder)
	waitsWithinBounds(t, []byte(text), rf.InOrder)
	waitsWithinBounds(t, nested{1, [2]*string{nil, new(text[:32<<10])}, [][]int64{nil, make([]int64, 4<<10)}}, rf.InOrder)
	waitsWithinBounds(t, loop[0], rf.InOrder)
	waitsWithinBounds(t, source.Result[int]{Err: &source.Error{Record: text}}, rf.InOrder)
	type unseen struct {
		Tags map[string]string
		Next *unseen
	}
	waitsWithinBounds(t, lo.Times(32, func(int) unseen { return unseen{map[string]string{}, new(unseen)} }), rf.InOrder)
	waitsWithinBounds(t, text, func(r rf.Reducer[string, int]) rf.Reducer[string, int] { return rf.Chunked(10, r, rf.Sum[int]()) })
	waitsWithinBounds(t, text, func(r rf.Reducer[string, int]) rf.Reducer[string, int] {
		first := xf.Map(func(chunk []string) string { return chunk[0] })
		return rf.ChunkedUpTo(1000, rf.Collect[string](), xf.Before(first, r))
	})
}
