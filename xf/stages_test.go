package xf_test

import (
	"cmp"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var digits = []int{3, 1, 1, 4, 5, 9, 2, 6, 5}

func double(v int) int { return 2 * v }

func odd(v int) bool { return v%2 == 1 }

func failOn(bad int, err error) func(int) error {
	return func(v int) error {
		if v == bad {
			return err
		}
		return nil
	}
}

// tracked returns a source of items that notes its cursors in the ledger, and
// calls visit, if set, before each read.
func tracked(ledger *testkit.Ledger, items []int, visit func() error) source.Source[int] {
	return source.New(func() (source.Cursor[int], error) {
		return &testkit.Cursor[int]{Closer: testkit.Closer(ledger.Open()), Items: items, Visit: visit}, nil
	})
}

// tripwire returns a stage that holds a resource, and calls trip at each step.
func tripwire[T any](ledger *testkit.Ledger, trip func() error) xf.Pullable[T, T] {
	return xf.New(func() xf.Machine[T, T] {
		return xf.Machine[T, T]{Close: ledger.Open(), Step: func(v T) (T, bool, error) { return v, true, trip() }}
	}).Stateless()
}

// stage checks what s makes of digits, and that it keeps the rules of a run.
func stage[B any](t *testing.T, s xf.Transducer[int, B], want ...B) {
	t.Run(s.String(), func(t *testing.T) {
		testkit.Equal(t, testkit.Must(xf.Into(source.Slice(digits), s)), want)
		testkit.NoError(t, xftest.CheckStage(s, digits))

		var ledger testkit.Ledger
		none := func() error { return nil }
		for _, upstream := range []bool{true, false} {
			if !upstream && len(want) == 0 {
				continue
			}
			trips := func(trip func() error) (before, after func() error) {
				if upstream {
					return trip, none
				}
				return none, trip
			}
			testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
				before, after := trips(trip)
				return testkit.Err(xf.Into(tracked(&ledger, digits, before), xf.Comp(s, tripwire[B](&ledger, after))))
			})
			if p, ok := s.(xf.Pullable[int, B]); ok {
				testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
					before, after := trips(trip)
					src := source.Through(tracked(&ledger, digits, before), xf.CompPull(p, tripwire[B](&ledger, after)))
					return testkit.Err(testkit.Pull[B](src.Pull()))
				})
			}
		}
	})
}

func TestStatelessStages(t *testing.T) {
	stage(t, xf.Identity[int](), digits...)
	stage(t, xf.Map(strconv.Itoa), "3", "1", "1", "4", "5", "9", "2", "6", "5")
	stage(t, xf.TryMap(func(v int) (int, error) { return -v, failOn(5, rf.ErrStop)(v) }), -3, -1, -1, -4)
	stage(t, xf.Filter(odd), 3, 1, 1, 5, 9, 5)
	stage(t, xf.Remove(odd), 4, 2, 6)
	stage(t, xf.Keep(func(v int) (int, bool) { return v / 2, !odd(v) }), 2, 1, 3)
	stage(t, xf.Replace(map[int]int{1: 3, 3: 0}), 0, 3, 3, 4, 5, 9, 2, 6, 5)
	stage(t, xf.Tap(func(int) {}), digits...)
	stage(t, xf.Check(failOn(9, rf.ErrStop)), 3, 1, 1, 4, 5)
	stage(t, xf.Catch(xf.Check(failOn(1, io.EOF)), func(int, error) error { return nil }), 3, 4, 5, 9, 2, 6, 5)
}

func TestStagesWithState(t *testing.T) {
	stage(t, xf.MapIndexed(func(i, v int) int { return i * v }), 0, 1, 2, 12, 20, 45, 12, 42, 40)
	stage(t, xf.KeepIndexed(func(i, v int) (int, bool) { return i, !odd(v) }), 3, 6, 7)
	stage(t, xf.Take[int](0))
	stage(t, xf.Take[int](3), 3, 1, 1)
	stage(t, xf.TakeWhile(odd), 3, 1, 1)
	stage(t, xf.TakeUntil(func(v int) bool { return v == 4 }), 3, 1, 1, 4)
	stage(t, xf.TakeNth[int](4), 3, 5, 5)
	stage(t, xf.Drop[int](7), 6, 5)
	stage(t, xf.DropWhile(odd), 4, 5, 9, 2, 6, 5)
	stage(t, xf.DropLast[int](0), digits...)
	stage(t, xf.DropLast[int](4), 3, 1, 1, 4, 5)
	stage(t, xf.DropLast[int](math.MaxInt))
	stage(t, xf.Dedupe[int](), 3, 1, 4, 5, 9, 2, 6, 5)
	stage(t, xf.DedupeBy(func(v int) bool { return !odd(v) }), 3, 4, 5, 2, 5)
	stage(t, xf.Distinct[int](), 3, 1, 4, 5, 9, 2, 6)
	stage(t, xf.DistinctBy(odd), 3, 4)
	stage(t, xf.PartitionAll[int](4), []int{3, 1, 1, 4}, []int{5, 9, 2, 6}, []int{5})
	stage(t, xf.PartitionAll[int](math.MaxInt), digits)
	stage(t, xf.PartitionBy(odd), []int{3, 1, 1}, []int{4}, []int{5, 9}, []int{2, 6}, []int{5})
	stage(t, xf.Window[int](4, 2), []int{3, 1, 1, 4}, []int{1, 4, 5, 9}, []int{5, 9, 2, 6})
	stage(t, xf.Window[int](2, 3), []int{3, 1}, []int{4, 5}, []int{2, 6})
	stage(t, xf.Scan(10, func(sum, v int) int { return sum + v }), 13, 14, 15, 19, 24, 33, 35, 41, 46)
	stage(t, xf.RandomSample[int](0, 1))
	stage(t, xf.RandomSample[int](1, 1), digits...)
}

func TestExpandingStages(t *testing.T) {
	beyond := func(v int) []int { return []int{6, 7, 8, 9}[:max(v-5, 0)] }
	stage(t, xf.Mapcat(func(v int) iter.Seq[int] { return slices.Values(beyond(v)) }), 6, 7, 8, 9, 6)
	stage(t, xf.MapcatSlice(beyond), 6, 7, 8, 9, 6)
	stage(t, xf.MapcatSource(func(v int) source.Source[int] { return source.Range(6, v+1) }), 6, 7, 8, 9, 6)
	stage(t, xf.Comp(xf.Map(beyond), xf.Cat[int]()), 6, 7, 8, 9, 6)
	stage(t, xf.Comp(xf.Take[int](3), xf.Interpose(0)), 3, 0, 1, 0, 1)
	stage(t, xf.TakeLast[int](0))
	stage(t, xf.TakeLast[int](4), 9, 2, 6, 5)
	stage(t, xf.Parallel(3, xf.CompPull(xf.Filter(odd), xf.Map(double))), 6, 2, 2, 10, 18, 10)

	// This one ends at its stop even if the source then fails on an element that was read ahead.
	stopping := xf.Parallel(2, xf.Check(failOn(9, rf.ErrStop)))
	testkit.Equal(t, testkit.Must(xf.Into(source.Slice(digits), stopping)), []int{3, 1, 1, 4, 5})
	testkit.NoError(t, xftest.CheckStage(stopping, digits))

	type file struct {
		io.Closer
		name int
	}
	var ledger testkit.Ledger
	open := xf.WithOpen(func(v int) (file, error) { return file{testkit.Closer(ledger.Open()), v}, nil })
	stage(t, xf.Comp(open, xf.Map(func(f file) int { return f.name })), digits...)
	testkit.Equal(t, ledger.Count(), 0)
}

func TestRandomSampleKeepsItsShare(t *testing.T) {
	sample := func(seed uint64) []int {
		return testkit.Must(xf.Into(source.Range(0, 10000), xf.RandomSample[int](0.25, seed)))
	}
	if n := len(sample(1)); n < 2300 || n > 2700 || slices.Equal(sample(1), sample(2)) {
		t.Fatalf("kept %d of 10000 at p = 0.25, or two seeds give one sample", n)
	}
	testkit.NoError(t, xftest.CheckStage(xf.RandomSample[int](0.5, 7), digits))
}

func TestCompositionKeepsOrderAndNames(t *testing.T) {
	d := func(digit int) xf.Pullable[int, int] { return xf.Map(func(v int) int { return 10*v + digit }) }
	var got []int
	for _, s := range []xf.Transducer[int, int]{
		xf.Chain[int](), xf.Chain[int](d(1), d(2), d(3)),
		xf.Comp(d(1), d(2)), xf.Comp3(d(1), d(2), d(3)), xf.Comp4(d(1), d(2), d(3), d(4)),
		xf.Comp5(d(1), d(2), d(3), d(4), d(5)), xf.Comp6(d(1), d(2), d(3), d(4), d(5), d(6)),
		xf.Comp7(d(1), d(2), d(3), d(4), d(5), d(6), d(7)), xf.Comp8(d(1), d(2), d(3), d(4), d(5), d(6), d(7), d(8)),
		xf.CompPull(d(1), d(2)), xf.CompPull3(d(1), d(2), d(3)), xf.CompPull4(d(1), d(2), d(3), d(4)),
		xf.CompPull5(d(1), d(2), d(3), d(4), d(5)), xf.CompPull6(d(1), d(2), d(3), d(4), d(5), d(6)),
	} {
		got = append(got, testkit.Must(xf.Into(source.Of(0), s))...)
	}
	testkit.Equal(t, got, []int{0, 123, 12, 123, 1234, 12345, 123456, 1234567, 12345678, 12, 123, 1234, 12345, 123456})
	testkit.Equal(t, xf.Comp3(d(1), xf.Filter(odd), xf.Take[int](3)).String(), "Map > Filter > Take(3)")
}

func TestNoAssertionMakesAnExpansionPullable(t *testing.T) {
	twice := xf.MapcatSlice(func(v int) []int { return []int{v, v} })
	for _, s := range []xf.Transducer[int, int]{twice, twice.Stateless(), xf.Comp(xf.Map(double), twice), xf.Chain[int](twice)} {
		if _, ok := s.(xf.Pullable[int, int]); ok {
			t.Errorf("%v is a Pullable", s)
		}
	}
}

func TestBadArgumentsPanicByName(t *testing.T) {
	var zero xf.Pullable[int, int]
	id, src := xf.Identity[int](), source.Of(1)
	testkit.Misuses(t, map[string]func(){
		"xf.Map: nil func":           func() { xf.Map[int, int](nil) },
		"xf.Remove: nil func":        func() { xf.Remove[int](nil) },
		"xf.Check: nil func":         func() { xf.Check[int](nil) },
		"xf.PartitionAll: n is 0":    func() { xf.PartitionAll[int](0) },
		"xf.Take: n is -1":           func() { xf.Take[int](-1) },
		"xf.Window: step is 0":       func() { xf.Window[int](1, 0) },
		"xf.RandomSample: p":         func() { xf.RandomSample[int](math.NaN(), 0) },
		"xf.Comp: nil or zero":       func() { xf.Comp[int, int, int](id, nil) },
		"xf.Comp3: nil or zero":      func() { xf.Comp3(id, xf.Expanding[int, int]{}, id) },
		"xf.CompPull: nil or zero":   func() { xf.CompPull(zero, id) },
		"xf.Catch: nil or zero":      func() { xf.Catch(zero, func(int, error) error { return nil }) },
		"xf.Parallel: workers is 0":  func() { xf.Parallel(0, id) },
		"xf.Workers: n is 0":         func() { xf.Workers(0) },
		"xf.Eduction: nil source":    func() { xf.Eduction(nil, id) },
		"xf.Start: nil or zero":      func() { xf.Start(zero, failOn(0, nil)) },
		"xf.Transduce: zero-value":   func() { _, _ = xf.Transduce(src, id, rf.Reducer[int, int]{}) },
		"xf.New: the Machine has no": func() { _, _ = xf.Into(src, xf.New(func() (m xf.Machine[int, int]) { return m })) },
	})
}

func TestANilStageNamesTheRemedies(t *testing.T) {
	testkit.Says(t, testkit.Panic(func() { _, _ = xf.Transduce[int](source.Of(1), nil, rf.Count[int]()) }), "xf.Transduce", "xf.Identity", "rf.Reduce")
}

func TestSortBy(t *testing.T) {
	stage(t, xf.SortBy(func(n int) int { return n % 2 }), 4, 2, 6, 3, 1, 1, 5, 9, 5)
	byDecade := testkit.Must(xf.Into(source.Range(0, 1000), xf.SortBy(func(n int) int { return -decade(n) })))
	testkit.Equal(t, byDecade[:11], []int{990, 991, 992, 993, 994, 995, 996, 997, 998, 999, 980})
}

func TestSortFunc(t *testing.T) {
	stage(t, xf.SortFunc(cmp.Compare[int]), 1, 1, 2, 3, 4, 5, 5, 6, 9)
	stage(t, xf.SortFunc(func(a, b int) int { return a%2 - b%2 }), 4, 2, 6, 3, 1, 1, 5, 9, 5)
	byDecade := testkit.Must(xf.Into(source.Range(0, 1000), xf.SortFunc(func(a, b int) int { return decade(b) - decade(a) })))
	testkit.Equal(t, byDecade[:11], []int{990, 991, 992, 993, 994, 995, 996, 997, 998, 999, 980})
}
