package parquet_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

type note struct {
	ID   int
	Text string
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTheMemoryOfAnOpenPartition(t *testing.T) {
	for _, tc := range []struct{ keys, rows, rowBytes, most int }{
		{200, 10, 100, 24 << 10},
		{20, 1000, 100, 200 << 10},
		{1, 40_000, 1000, 44 << 20},
	} {
		dir, text, before := t.TempDir(), strings.Repeat("x", tc.rowBytes), heapInUse()
		run := rf.Route(func(n note) int { return n.ID % tc.keys }, func(key int) rf.Reducer[note, int] {
			return rf.ToFile(fmt.Sprint(dir, "/", key, "/part.parquet"), parquet.Write[note])
		}).Start()
		for id := range tc.keys * tc.rows {
			must(0, run.Step(note{id, text}))
		}
		each := (heapInUse() - before) / tc.keys
		if t.Log(tc, each); each > tc.most {
			t.Errorf("a partition of %d rows holds %d bytes, want at most %d", tc.rows, each, tc.most)
		}
		must(0, run.Close())
	}
}

func TestAColumnDoesNotKeepTheMostThatItHeld(t *testing.T) {
	type row struct{ A, B, C []byte }
	blob, before := make([]byte, 512<<10), heapInUse()
	run := parquet.Write[row](io.Discard).Start()
	for _, r := range []row{{A: blob}, {B: blob}, {C: blob}} {
		for range 64 { // which fill a row group
			must(0, run.Step(r))
		}
	}
	heapInUse() // since a sync.Pool is emptied by the second collection
	if held := heapInUse() - before; held > 44<<20 {
		t.Errorf("%d bytes are held after three row groups", held)
	}
	must(0, run.Close())
}

// A stalledWriter waits until every worker does, notes the heap, and fails.
type stalledWriter struct{ heap int }

func (w *stalledWriter) Write([]byte) (int, error) {
	synctest.Wait()
	w.heap = heapInUse()
	return 0, io.ErrClosedPipe
}

func TestACopyHoldsLittleMoreUnderFold(t *testing.T) {
	for _, rowBytes := range []int{1 << 10, 256 << 10} {
		text := strings.Repeat("x", rowBytes)
		var file strings.Builder // of one full row group
		must(xf.Transduce(source.Range(0, 32<<20/rowBytes), xf.Map(func(id int) note { return note{id, text} }), parquet.Write[note](&file)))
		groups := make([]source.Source[note], 40)
		for i := range groups {
			groups[i] = parquet.Structs[note](source.Text(file.String()))
		}
		held := func(run func(rf.Reducer[note, int]) (int, error)) int {
			w, before := new(stalledWriter), heapInUse()
			synctest.Test(t, func(t *testing.T) {
				_, err := run(parquet.Write[note](w))
				says(t, err, io.ErrClosedPipe.Error())
			})
			return w.heap - before
		}
		serial := held(func(r rf.Reducer[note, int]) (int, error) { return rf.Reduce(source.Concat(groups...), r) })
		for workers, most := range map[int]int{2: 24 << 20, 16: 72 << 20} {
			more := held(func(r rf.Reducer[note, int]) (int, error) {
				return xf.Fold(context.Background(), source.Concat(groups...), xf.Identity[note](), r, xf.Workers(workers))
			}) - serial
			if t.Log(rowBytes, workers, serial>>20, more>>20); more > most {
				t.Errorf("with rows of %d bytes, %d workers hold %d bytes more than a serial run, want at most %d", rowBytes, workers, more, most)
			}
		}
	}
}
