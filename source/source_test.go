package source_test

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func gives[T any](t *testing.T, src source.Source[T], want ...T) {
	t.Helper()
	testkit.NoError(t, xftest.CheckSource(src, want))
}

// ways returns every way to run src, each of which calls visit with each element.
func ways[T any](src source.Source[T]) map[string]func(visit func() error) error {
	check := func(visit func() error) xf.Pullable[T, T] { return xf.Check(func(T) error { return visit() }) }
	return map[string]func(func() error) error{
		"pushed": func(visit func() error) error { return testkit.Err(xf.Into(src, check(visit))) },
		"pulled": func(visit func() error) error {
			return testkit.Err(testkit.Pull[T](source.Through(src, check(visit)).Pull()))
		},
		"folded": func(visit func() error) error {
			return testkit.Err(xf.Fold(context.Background(), src, check(visit), rf.Count[T](), xf.Parts(3)))
		},
		"ranged": func(visit func() error) error {
			for _, err := range src.All() {
				if err == nil {
					err = visit()
				}
				if err != nil {
					return lo.Ternary(err == rf.ErrStop, nil, err)
				}
			}
			return nil
		},
	}
}

func TestSourcesInMemory(t *testing.T) {
	gives(t, source.Of[int]())
	gives(t, source.Of("a", "b", "c"), "a", "b", "c")
	gives(t, source.Range(-2, 3), -2, -1, 0, 1, 2)
	gives(t, source.Range(3, 1))
	gives(t, source.Range[uint64](math.MaxUint64-2, math.MaxUint64), math.MaxUint64-2, math.MaxUint64-1)
	gives(t, source.Range[int8](-100, 100), lo.RangeFrom[int8](-100, 200)...)
	gives(t, source.Entries(map[string]int{"a": 1}), lo.Entry[string, int]{Key: "a", Value: 1})
	gives(t, source.Through(source.Repeat(7), xf.Take[int](2)), 7, 7)
	gives(t, source.Through(source.Iterate(1, func(v int) int { return 2 * v }), xf.Take[int](4)), 1, 2, 4, 8)
	gives(t, source.Concat[int]())
	gives(t, source.Concat(source.Through(source.Repeat(1), xf.Take[int](1)), source.Of[int](), source.Of(2, 3)), 1, 2, 3)
	gives(t, source.FromSeq(slices.Values([]int{1, 2})), 1, 2)
	gives(t, source.FromSeq2(source.Of(1, 2).All()), 1, 2)
	gives(t, source.FromPush(xf.Eduction(source.Of([]int{1, 2}, []int{3}), xf.Cat[int]())), 1, 2, 3)
	gives(t, source.WithContext(t.Context(), source.Range(0, 3)), 0, 1, 2)
	gives(t, source.Through(source.Range(0, 9), xf.Check(func(v int) error { return lo.Ternary(v == 2, rf.ErrStop, nil) })), 0, 1)
}

func TestWhichSourcesSplit(t *testing.T) {
	numbers, id := source.Range(0, 100), xf.Identity[int]()
	parts := func(src rf.Reducible[int]) int { return len(testkit.Must(src.(rf.Splitter[int]).Split(4))) }
	testkit.Equal(t, []int{
		parts(numbers), parts(source.Of(1, 2, 3)), parts(source.WithContext(t.Context(), source.Through(numbers, id))),
		parts(source.FromPush(xf.Eduction(numbers, id))), parts(source.Through(numbers, xf.Drop[int](1))), parts(source.Repeat(1)),
	}, []int{4, 3, 4, 4, 1, 1})
}

func TestWrappersCloseOnEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	for name, wrap := range map[string]func(source.Source[int]) source.Source[int]{
		"New":         func(src source.Source[int]) source.Source[int] { return src },
		"Through":     func(src source.Source[int]) source.Source[int] { return source.Through(src, xf.DropLast[int](1)) },
		"WithContext": func(src source.Source[int]) source.Source[int] { return source.WithContext(t.Context(), src) },
		"FromPush":    func(src source.Source[int]) source.Source[int] { return source.FromPush(src) },
		"FromSeq2":    func(src source.Source[int]) source.Source[int] { return source.FromSeq2(src.All()) },
		"Concat":      func(src source.Source[int]) source.Source[int] { return source.Concat(src, src) },
	} {
		for way := range ways(source.Of(0)) {
			t.Run(name+"/"+way, func(t *testing.T) {
				testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
					return ways(wrap(source.New(func() (source.Cursor[int], error) {
						if err := trip(); err != nil {
							return nil, err
						}
						return &testkit.Cursor[int]{Closer: testkit.Closer(ledger.Open()), Items: []int{1, 2, 3}, Visit: trip}, nil
					})))[way](trip)
				})
			})
		}
	}
}

func TestCursorOpensLateAndReleasesEarly(t *testing.T) {
	var ledger testkit.Ledger
	src := source.Through(source.New(func() (source.Cursor[int], error) {
		return &testkit.Cursor[int]{Closer: testkit.Closer(ledger.Open()), Items: []int{1}, Err: io.ErrClosedPipe}, nil
	}), xf.Identity[int]())
	testkit.NoError(t, src.Pull().Close())
	c, goroutines := src.Pull(), runtime.NumGoroutine()
	testkit.Equal(t, ledger.Opened(), 0)

	_, ok, _ := c.Next()
	if started := runtime.NumGoroutine() - goroutines; !ok || ledger.Count() != 1 || started > 0 {
		t.Fatalf("got ok %v, %d open and %d new goroutines, want true, 1 and none", ok, ledger.Count(), started)
	}
	for range 2 {
		_, ok, err := c.Next()
		testkit.Is(t, err, io.ErrClosedPipe)
		testkit.Equal(t, ok || ledger.Count() != 0, false)
	}
	testkit.NoError(t, c.Close())
	testkit.Equal(t, ledger.Count(), 0)
}

func TestBadArgumentsPanicByName(t *testing.T) {
	testkit.Misuses(t, map[string]func(){
		"source.New: nil func":        func() { source.New[int](nil) },
		"source.New: open returned":   func() { _, _, _ = source.New(func() (c source.Cursor[int], _ error) { return c, nil }).Pull().Next() },
		"source.Through: nil or zero": func() { source.Through(source.Of(1), xf.Pullable[int, int]{}) },
		"source.Concat: nil source":   func() { source.Concat(source.Of(1), nil) },
		"source.Lines: zero-value":    func() { source.Lines(source.Input{}) },
		"source.Separator":            func() { source.Separator("") },
		"source.MaxLineBytes: n is 0": func() { source.MaxLineBytes(0) },
		"source.Batches: maxWait":     func() { source.Batches(t.Context(), make(chan int), 1, 0) },
	})
}

// at checks that err has the given position.
func at(t testkit.T, err error, line int, record string) {
	t.Helper()
	placed, ok := errors.AsType[*source.Error](err)
	if !ok || placed.Line != line || placed.Record != record {
		t.Fatalf("got %#v, want a failure at line %d, %q", err, line, record)
	}
}

// drivers returns every way to collect src under a context.
func drivers[T any](ctx context.Context, src source.Source[T]) map[string]func() ([]T, error) {
	id, all := xf.Identity[T](), rf.Collect[T]()
	return map[string]func() ([]T, error){
		"TransduceContext": func() ([]T, error) { return xf.TransduceContext(ctx, src, id, all) },
		"Fold":             func() ([]T, error) { return xf.Fold(ctx, src, id, all) },
		"WithContext":      func() ([]T, error) { return source.Collect(source.WithContext(ctx, src)) },
		"pulled":           func() ([]T, error) { return testkit.Pull[T](source.WithContext(ctx, source.Concat(src)).Pull()) },
	}
}
