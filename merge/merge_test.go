package merge_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type (
	ints = source.Source[int]
	pair = merge.Pair[int, int]
)

func same[T any](v T) T  { return v }
func both(a, b int) pair { return pair{Left: a, Right: b, HasLeft: true, HasRight: true} }
func left(a int) pair    { return pair{Left: a, HasLeft: true} }
func right(b int) pair   { return pair{Right: b, HasRight: true} }

func collect[T any](src source.Source[T]) ([]T, error) { return rf.Reduce(src, rf.Collect[T]()) }

// merged checks what m makes of 1 2 2 and 2 4, and that it closes both always.
func merged[T any](t *testing.T, m func(a, b ints) source.Source[T], want ...T) {
	t.Helper()
	testkit.NoError(t, xftest.CheckSource(m(source.Of(1, 2, 2), source.Of(2, 4)), want))
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		input := func(items ...int) ints {
			return source.New(func() (source.Cursor[int], error) {
				return &testkit.Cursor[int]{Closer: testkit.Closer(ledger.Open()), Items: items, Visit: trip}, nil
			})
		}
		src := source.Through(m(input(1, 2, 2), input(2, 4)), xf.Check(func(T) error { return trip() }))
		err := errors.Join(testkit.Err(collect(src)), testkit.Err(testkit.Pull[T](src.Pull())))
		return lo.Ternary(errors.Is(err, merge.ErrLength), nil, err) // a stop shortens one input
	})
}

func TestMerges(t *testing.T) {
	digits := func(a, b int) int { return 10*a + b }
	merged(t, merge.Zip[int, int], lo.T2(1, 2), lo.T2(2, 4))
	merged(t, func(a, b ints) source.Source[lo.Tuple2[int, int]] {
		return merge.ZipStrict(source.Through(a, xf.Take[int](2)), b)
	}, lo.T2(1, 2), lo.T2(2, 4))
	merged(t, merge.ZipLongest[int, int], both(1, 2), both(2, 4), left(2))
	merged(t, func(a, b ints) ints { return merge.Lockstep(digits, source.Of(7), b, a) }, 721, 42, 2)
	merged(t, func(a, b ints) ints { return merge.Interleave(b, source.Of(7), a) }, 2, 7, 1, 4, 2, 2)
	merged(t, func(a, b ints) ints { return merge.Sorted(cmp.Compare, a, b) }, 1, 2, 2, 2, 4)
	merged(t, func(a, b ints) source.Source[pair] { return merge.Join(merge.Full, a, b, same, same) },
		left(1), both(2, 2), both(2, 2), right(4))

	for _, none := range []ints{merge.Lockstep(digits), merge.Interleave[int](), merge.Sorted(cmp.Compare[int])} {
		testkit.NoError(t, xftest.CheckSource(none, nil))
	}
}

func TestZipStrictSaysWhichEnded(t *testing.T) {
	testkit.Is(t, testkit.Err(collect(merge.ZipStrict(source.Of(1), source.Of(1, 2)))), merge.ErrLength, "left one ended after 1")
	testkit.Is(t, testkit.Err(collect(merge.ZipStrict(source.Of(1), source.Of[int]()))), merge.ErrLength, "right one ended after 0")
}

func tens(v int) int { return v / 10 }

func sortedByTens(t *rapid.T) []int {
	vs := rapid.SliceOfN(rapid.IntRange(0, 79), 0, 10).Draw(t, "values")
	slices.SortStableFunc(vs, byTens)
	return vs
}

func byTens(a, b int) int { return tens(a) - tens(b) }

func TestSortedIsAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := rapid.SliceOfN(rapid.Custom(sortedByTens), 0, 17).Draw(t, "inputs")
		want := slices.Concat(inputs...)
		slices.SortStableFunc(want, byTens)
		srcs := lo.Map(inputs, func(vs []int, _ int) ints { return source.Slice(vs) })
		testkit.Equal(t, testkit.Must(collect(merge.Sorted(byTens, srcs...))), want)
	})
}

func TestJoinAgreesWithNestedLoops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		as, bs := sortedByTens(t), sortedByTens(t)
		kind := rapid.SampledFrom([]merge.Kind{merge.Inner, merge.Left, merge.Right, merge.Full}).Draw(t, "kind")
		var want []pair
		for key := range 8 {
			ls, rs := lo.GroupBy(as, tens)[key], lo.GroupBy(bs, tens)[key]
			for _, a := range ls {
				for _, b := range rs {
					want = append(want, both(a, b))
				}
				if len(rs) == 0 && (kind == merge.Left || kind == merge.Full) {
					want = append(want, left(a))
				}
			}
			for _, b := range rs {
				if len(ls) == 0 && (kind == merge.Right || kind == merge.Full) {
					want = append(want, right(b))
				}
			}
		}
		testkit.Equal(t, testkit.Must(collect(merge.Join(kind, source.Slice(as), source.Slice(bs), tens, tens))), want)
		testkit.Equal(t, testkit.Must(collect(merge.JoinFunc(kind, source.Slice(as), source.Slice(bs), same, same, byTens))), want)
	})
}

func TestDisorderCannotHide(t *testing.T) {
	lines := func(s string) source.Source[string] { return source.Lines(source.Text(s)) }
	_, err := collect(merge.Join(merge.Inner, lines(""), lines("8\n9\n10"), same, same))
	testkit.Is(t, err, merge.ErrUnsorted, "text:3:", "right source", `element 3 has "10" after "9"`, "sorted as numbers")
	_, err = collect(merge.Join(merge.Inner, lines("a\nb\nC"), lines("a"), same, same))
	testkit.Is(t, err, merge.ErrUnsorted, "left source", "no regard to case")
	_, err = collect(merge.Sorted(cmp.Compare, source.Of(1), source.Of(3, 2)))
	testkit.Is(t, err, merge.ErrUnsorted, "source 2 of 2", "element 2", "sort it in the order")
	_, err = collect(merge.Sorted(func(a, b int) int { return b - a }, source.Of(2, 3)))
	testkit.Is(t, err, merge.ErrUnsorted, "sort it in the order")
	_, err = collect(merge.Sorted(cmp.Compare, lines("b\na")))
	testkit.Is(t, err, merge.ErrUnsorted, "LC_ALL=C")
}

func TestOnlyInputsHavePositions(t *testing.T) {
	lines, fail := source.Lines(source.Text("a\nb")), xf.Check(func(string) error { return io.EOF })
	testkit.Says(t, testkit.Err(collect(merge.Interleave(source.Through(lines, fail)))), "text:1: EOF")
	after := source.Through(merge.Interleave(lines), fail)
	testkit.Same(t, testkit.Err(collect(after)), io.EOF)
	testkit.Same(t, testkit.Err(testkit.Pull[string](after.Pull())), io.EOF)
}

func TestBadArgumentsPanicByName(t *testing.T) {
	one := source.Of(1)
	testkit.Misuses(t, map[string]func(){
		"merge.Zip: nil source":        func() { merge.Zip[int, int](one, nil) },
		"merge.Interleave: nil source": func() { merge.Interleave(one, nil) },
		"merge.Sorted: nil func":       func() { merge.Sorted(nil, one) },
		"merge.Join: the kind":         func() { merge.Join(4, one, one, same, same) },
	})
}

// wide returns a table of 40 columns that is never all in memory.
func wide(prefix string, rows int) source.Source[table.Row] {
	header := strings.Join(lo.Times(40, func(i int) string { return fmt.Sprint(prefix, i) }), ",") + "\n"
	thousand := strings.Repeat(strings.Repeat("0123456789,", 39)+"0123456789\n", 1000)
	readers := append([]io.Reader{strings.NewReader(header)}, lo.Times(rows/1000, func(int) io.Reader { return strings.NewReader(thousand) })...)
	return table.Rows(source.Reader(io.MultiReader(readers...)))
}

func TestLockstepHasAFlatHeap(t *testing.T) {
	peak := func(rows int) (most int) {
		seen := 0
		batches := merge.Lockstep(table.Merge, wide("a", rows), wide("b", rows))
		testkit.Must(xf.Transduce(batches, xf.PartitionAll[table.Row](2000), rf.Each(func(batch []table.Row) error {
			if seen += len(batch); seen%20_000 == 0 {
				most = max(most, testkit.LiveHeap())
			}
			testkit.Equal(t, batch[0].Len(), 80) // which keeps the batch alive until now
			return nil
		})))
		testkit.Equal(t, seen, rows)
		return most
	}
	rows := testkit.Size(800_000, 160_000)
	small, large := peak(80_000), peak(rows)
	const slack = 128 << 10 // the test's own readers, and the runtime's caches
	if t.Logf("live heap: %d bytes at 80,000 rows, %d at %d", small, large, rows); large > 32<<20 || large > small+slack {
		t.Fail()
	}
}

func TestJoinOfAirports(t *testing.T) {
	on := func(column string) source.Source[merge.Pair[table.Row, table.Row]] {
		key := func(row table.Row) string { return row.Get(column) }
		return merge.Join(merge.Full, table.Rows(source.File(testkit.Corpus(t, "ourairports/runways.csv"))),
			table.Rows(source.File(testkit.Corpus(t, "ourairports/airport-frequencies.csv"))), key, key)
	}
	sides := rf.CountBy(func(p merge.Pair[table.Row, table.Row]) [2]bool { return [2]bool{p.HasLeft, p.HasRight} })
	testkit.Equal(t, testkit.Must(rf.Reduce(on("airport_ident"), sides)), map[[2]bool]int{{true, true}: 49403, {true, false}: 32437, {false, true}: 448})
	testkit.Is(t, testkit.Err(rf.Reduce(on("airport_ref"), sides)), merge.ErrUnsorted)
}

func TestCancellationIsSeenWhileInputIsPassedOver(t *testing.T) {
	type number struct{ N int }
	bad := source.Text("n,m\n" + strings.Repeat("x,x\n", 100))
	for reason, build := range map[string]func(passOver func()) source.Source[number]{
		"a join with no match": func(passOver func()) source.Source[number] {
			same := func(n int) int { return n }
			pairs := merge.Join(merge.Inner, source.Range(0, 100), source.Of(1000), func(n int) int { passOver(); return n }, same)
			return source.Through(pairs, xf.Map(func(merge.Pair[int, int]) number { return number{} }))
		},
		"bad lines": func(passOver func()) source.Source[number] {
			return source.JSONLines[number](bad, source.OnError(func(*source.Error) error { passOver(); return nil }))
		},
		"bad values": func(passOver func()) source.Source[number] {
			return table.Structs[number](bad, table.OnError(func(*source.Error) error { passOver(); return nil }))
		},
		"ragged rows": func(passOver func()) source.Source[number] {
			return table.Structs[number](bad, table.Header("n"), table.OnError(func(*source.Error) error { passOver(); return nil }))
		},
	} {
		for _, pulled := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			passed := 0
			src := source.WithContext(ctx, build(func() {
				if passed++; passed == 5 {
					cancel()
				}
			}))
			if pulled {
				src = merge.Interleave(src)
			}
			if _, err := rf.Reduce(src, rf.Count[number]()); err != context.Canceled || passed != 5 {
				t.Errorf("%s, pulled %v: got %v after %d elements", reason, pulled, err, passed)
			}
			cancel()
		}
	}
}

// The test hangs if the inputs that have ended are still asked in each round.
func TestEndedInputsCostNothing(t *testing.T) {
	const n = 300_000
	srcs := append(slices.Repeat([]source.Source[int]{source.Of(1)}, n), source.Range(0, n))
	testkit.Equal(t, testkit.Must(rf.Reduce(merge.Lockstep(func(a, b int) int { return a + b }, srcs...), rf.Count[int]())), n)
	testkit.Equal(t, testkit.Must(rf.Reduce(merge.Interleave(srcs...), rf.Count[int]())), 2*n)
}
