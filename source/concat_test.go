package source_test

import (
	"io/fs"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func folded(t *testing.T, src source.Source[int], opts ...xf.FoldOption) ([]int, error) {
	return xf.Fold(t.Context(), src, xf.Identity[int](), rf.Collect[int](), opts...)
}

func TestConcatSplitsBetweenAndInsideItsInputs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := source.Through(source.Range(0, 2), xf.Tap(func(int) { time.Sleep(time.Second) }))
		for parts, want := range map[int]time.Duration{1: 4, 2: 2, 4: 1} {
			began := time.Now()
			testkit.Equal(t, testkit.Must(folded(t, source.Concat(slow, slow), xf.Parts(parts), xf.Workers(4))), []int{0, 1, 0, 1})
			testkit.Equal(t, time.Since(began), want*time.Second)
		}
	})
	many := source.Concat(lo.Times(100, func(i int) source.Source[int] { return source.Of(i) })...)
	testkit.Equal(t, len(testkit.Must(many.(rf.Splitter[int]).Split(0))), 100)
	testkit.Equal(t, testkit.Must(folded(t, many)), lo.Range(100))
}

func TestConcatKeepsSourcesThatNeverSplitInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ledger testkit.Ledger
		query := source.New(func() (source.Cursor[int], error) {
			closer := testkit.Closer(ledger.Open())
			time.Sleep(time.Second)
			return &testkit.Cursor[int]{Closer: closer, Items: []int{ledger.Count()}}, nil
		})
		src := source.Concat(source.Of(7), query, source.Of(8), source.Through(source.Concat(query, source.Of(9)), xf.Identity[int]()))
		testkit.Equal(t, testkit.Must(folded(t, src, xf.Workers(8))), []int{7, 1, 8, 1, 9})
	})
}

func TestAStopInsideConcatEndsOnlyItsInput(t *testing.T) {
	// Under Fold, the elements after the stop are reached before it is.
	stopAt := func(stop int, after func() error) xf.Pullable[int, int] {
		return xf.Check(func(v int) error {
			switch v {
			case stop:
				time.Sleep(time.Second)
				return rf.ErrStop
			case stop + 1:
				return after()
			}
			return nil
		})
	}
	for _, after := range []func() error{
		func() error { return nil },
		func() error { return testkit.ErrBoom },
		func() error { panic(testkit.ErrBoom) },
		func() error { runtime.Goexit(); return nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			cut := source.Through(source.Range(0, 5), stopAt(2, after))
			inner := source.Concat(cut, source.Of(7, 8))
			// The outer stage would stop at 4, if the inner one had not dropped that.
			nested := source.Concat(source.Through(inner, stopAt(4, after)), source.Of(9))
			for workers := 1; workers < 9; workers++ {
				testkit.Equal(t, testkit.Must(folded(t, nested, xf.Workers(workers))), []int{0, 1, 7, 8, 9})
			}
			gives(t, nested, 0, 1, 7, 8, 9)
			testkit.Equal(t, testkit.Must(folded(t, source.Through(inner, stopAt(1, func() error { return nil })))), []int{0})
		})
	}
}

func TestConcatFailsInOrderThoughALaterInputCannotBeSplit(t *testing.T) {
	missing := source.Through(source.Lines(source.File(t.TempDir()+"/gone")), xf.Map(func(string) int { return 0 }))
	panicking := source.WithSplit(source.Of(0), func(int) ([]source.Source[int], error) { panic(fs.ErrClosed) })
	failing := source.Through(source.Of(1), xf.Check(func(int) error { return testkit.ErrBoom }))
	testkit.Same(t, testkit.Err(folded(t, source.Concat(failing, missing, panicking))), testkit.ErrBoom)
	testkit.Is(t, testkit.Err(folded(t, source.Concat(source.Of(1), missing))), fs.ErrNotExist)
	testkit.Is(t, testkit.Panic(func() { _, _ = folded(t, source.Concat(source.Of(1), panicking)) }), fs.ErrClosed)
}

func TestAPartThatIsDroppedIsInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopping := source.Through(source.Of(1, 2), xf.Take[int](1))
		input := source.WithSplit(stopping, func(int) ([]source.Source[int], error) {
			return []source.Source[int]{stopping, source.Chan(t.Context(), make(chan int))}, nil
		})
		src := source.Concat(input, source.Of(3))
		testkit.Equal(t, testkit.Must(folded(t, src)), []int{1, 3})

		// Whoever calls Split may read the parts in any order.
		parts := testkit.Must(src.(rf.Splitter[int]).Split(0))
		testkit.Equal(t, len(parts), 2)
		testkit.Equal(t, [][]int{testkit.Must(source.Collect(parts[1])), testkit.Must(source.Collect(parts[0]))}, [][]int{{3}, {1}})
	})
}
