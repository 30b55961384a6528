package merge_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

var allKinds = []merge.Kind{merge.Inner, merge.Left, merge.Right, merge.Full}

// asIfLarge makes every right side count as too large for the cache.
func asIfLarge(t *testing.T) {
	before := keys.ManyRows
	keys.ManyRows = 1
	t.Cleanup(func() { keys.ManyRows = before })
}

func folded[T any](src source.Source[T], opts ...xf.FoldOption) ([]T, error) {
	return xf.Fold(context.Background(), src, xf.Identity[T](), rf.Collect[T](), opts...)
}

// counted returns a source that does not split, and notes in ledger when it is open.
func counted(ledger *testkit.Ledger, visit func() error, items ...int) ints {
	return source.New(func() (source.Cursor[int], error) {
		return &testkit.Cursor[int]{Closer: testkit.Closer(ledger.Open()), Items: items, Visit: visit}, nil
	})
}

func inParts(parts ...ints) ints {
	return source.WithSplit(source.Concat(parts...), func(int) ([]ints, error) { return parts, nil })
}

func nestedLoops[K comparable](kind merge.Kind, as, bs []int, key func(int) K) (pairs []pair) {
	matched := make([]bool, len(bs))
	for _, a := range as {
		before := len(pairs)
		for i, b := range bs {
			if key(a) == key(b) {
				pairs, matched[i] = append(pairs, both(a, b)), true
			}
		}
		if len(pairs) == before && (kind == merge.Left || kind == merge.Full) {
			pairs = append(pairs, left(a))
		}
	}
	for i, b := range bs {
		if !matched[i] && (kind == merge.Right || kind == merge.Full) {
			pairs = append(pairs, right(b))
		}
	}
	return pairs
}

func agreesWithLoops[K comparable](t testkit.T, as, bs []int, key func(int) K, opts ...xf.FoldOption) {
	t.Helper()
	for _, kind := range allKinds {
		src, want := merge.HashJoin(kind, source.Slice(as), source.Slice(bs), key, key), nestedLoops(kind, as, bs, key)
		for _, got := range [][]pair{testkit.Must(collect(src)), testkit.Must(testkit.Pull(src.Pull())), testkit.Must(folded(src, opts...))} {
			if !slices.Equal(got, want) {
				testkit.Equal(t, got, want)
			}
		}
	}
}

func TestHashJoinAgreesWithNestedLoops(t *testing.T) {
	asIfLarge(t)
	rapid.Check(t, func(t *rapid.T) {
		keys.ManyRows = rapid.SampledFrom([]int{1, 1000}).Draw(t, "many")
		side := rapid.SliceOfN(rapid.IntRange(0, 60), rapid.SampledFrom([]int{0, 0, 0, 140}).Draw(t, "least"), 200)
		as, bs := side.Draw(t, "left"), side.Draw(t, "right")
		opts := []xf.FoldOption{xf.Parts(rapid.IntRange(1, 6).Draw(t, "parts")), xf.Workers(rapid.IntRange(1, 4).Draw(t, "workers"))}
		odd := []any{0.0, math.Copysign(0, -1), 0, int8(0), "", nil, [1]float64{}}
		agreesWithLoops(t, as, bs, func(v int) int { return v / 2 }, opts...)
		agreesWithLoops(t, as, bs, func(v int) lo.Tuple2[bool, string] { return lo.T2(v%2 == 0, strings.Repeat("k", v/3)) }, opts...)
		agreesWithLoops(t, as, bs, func(v int) any { return odd[v%len(odd)] }, opts...)
	})
}

func TestHashJoinOfALargeRight(t *testing.T) {
	as, bs := lo.RangeWithSteps(-500, 45_000, 301), lo.Range(40_000)
	agreesWithLoops(t, as, bs, func(v int) int { return v % 17_000 }, xf.Parts(5))
}

func TestHashJoinKeepsTheRulesOfARun(t *testing.T) {
	asIfLarge(t)
	for _, kind := range allKinds {
		join := func(a, b ints) source.Source[pair] { return merge.HashJoin(kind, a, b, same[int], same[int]) }
		merged(t, join, nestedLoops(kind, []int{1, 2, 2}, []int{2, 4}, same[int])...)
		as, bs := []int{3, 1, 3, 2}, []int{4, 3, 2, 3, 4}
		testkit.NoError(t, xftest.CheckSource(join(source.Slice(as), source.Slice(bs)), nestedLoops(kind, as, bs, same[int])))
		var ledger testkit.Ledger
		testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
			side := func() ints { return inParts(counted(&ledger, trip, 1, 2), counted(&ledger, trip, 2, 3)) }
			_, err := folded(source.Through(join(side(), side()), xf.Check(func(pair) error { return trip() })), xf.Workers(1))
			return err
		})
	}
}

func TestHashJoinNeverHasBothSidesOpen(t *testing.T) {
	var ledger testkit.Ledger
	alone := func() error {
		runtime.Gosched()
		return lo.Ternary(ledger.Count() > 1, errors.New("two are open"), nil)
	}
	query := counted(&ledger, alone, lo.Range(200)...)
	for _, kind := range allKinds {
		join := func(a, b ints) source.Source[pair] { return merge.HashJoin(kind, a, b, same[int], same[int]) }
		src := source.Concat(join(query, query), join(source.Range(0, 200), query), join(query, source.Range(0, 200)))
		testkit.Equal(t, len(testkit.Must(folded(src, xf.Workers(4)))), 600)
		testkit.Equal(t, len(testkit.Must(folded(join(query, query), xf.Workers(4)))), 200)
		testkit.Equal(t, len(testkit.Must(testkit.Pull(src.Pull()))), 600)
	}
}

func TestHashJoinReadsRightOnTheWorkersOfTheFold(t *testing.T) {
	meet := make(chan struct{})
	rendezvous := func(v int) int { // returns only if two goroutines call it at once
		select {
		case meet <- struct{}{}:
		case <-meet:
		}
		return v
	}
	var ledger testkit.Ledger
	src := merge.HashJoin(merge.Inner, counted(&ledger, nil, 2, 1), source.Of(1, 2), same[int], rendezvous)
	testkit.Equal(t, testkit.Must(folded(src, xf.Workers(2))), []pair{both(2, 2), both(1, 1)})
	for _, kind := range allKinds {
		src := merge.HashJoin(kind, source.Of(1, 2), source.Of(1, 2), rendezvous, same[int])
		testkit.Equal(t, testkit.Must(folded(src, xf.Workers(2))), []pair{both(1, 1), both(2, 2)})
	}
}

func TestHashJoinOutsideAFoldHasOneElementInFlight(t *testing.T) {
	asIfLarge(t)
	var log []string
	goroutines := runtime.NumGoroutine()
	key := func(v int) int {
		testkit.Equal(t, runtime.NumGoroutine() <= goroutines, true)
		log = append(log, strconv.Itoa(v))
		return v % 10
	}
	for p := range merge.HashJoin(merge.Inner, source.Of(1, 2), source.Of(11, 12), key, key).MustSeq() {
		log = append(log, fmt.Sprint(p.Left, "+", p.Right))
	}
	testkit.Equal(t, log, []string{"11", "12", "1", "1+11", "2", "2+12"})
}

func TestPartsOfAHashJoinShareOneReadOfRight(t *testing.T) {
	var ledger testkit.Ledger
	src := merge.HashJoin(merge.Left, source.Of(1, 2, 3), counted(&ledger, nil, 3, 1), same[int], same[int])
	parts := testkit.Must(src.(rf.Splitter[pair]).Split(3))
	for i, want := range slices.Backward([]pair{both(1, 1), left(2), both(3, 3)}) {
		testkit.Equal(t, testkit.Must(rf.Reduce(parts[i], rf.Collect[pair]())), []pair{want})
	}
	testkit.Equal(t, ledger.Opened(), 1)
}

func TestHashJoinHoldsNoBorrowedLine(t *testing.T) {
	asIfLarge(t)
	var buffer [1]byte
	reused := source.Through(source.Range[byte](0, 200), xf.Map(func(v byte) []byte { buffer[0] = v; return buffer[:] }))
	src := merge.HashJoin(merge.Inner, reused, source.Range[byte](0, 200), func(b []byte) byte { return b[0] }, same[byte])
	intact := xf.Filter(func(p merge.Pair[[]byte, byte]) bool { return p.Left[0] == p.Right })
	testkit.Equal(t, len(testkit.Must(folded(source.Through(src, intact), xf.Workers(1), xf.Parts(2)))), 200)
}

func TestHashJoinHoldsNothingBackFromALiveLeft(t *testing.T) {
	asIfLarge(t)
	for _, kind := range allKinds {
		ch := make(chan int, 1)
		ch <- 1
		src := merge.HashJoin(kind, source.Chan(t.Context(), ch), source.Of(1), same[int], same[int])
		_, err := xf.Fold(t.Context(), src, xf.Identity[pair](), rf.InOrder(rf.Each(func(pair) error { return testkit.ErrBoom })))
		testkit.Same(t, err, testkit.ErrBoom)
	}
}

func TestHashJoinGivesThePairsBeforeAFailure(t *testing.T) {
	asIfLarge(t)
	exits := []func() error{func() error { return testkit.ErrBoom }, func() error { panic(testkit.ErrBoom) }}
	for _, exit := range append(exits, func() error { runtime.Goexit(); return nil }) {
		failing := source.Through(source.Range(0, 400), xf.Check(func(v int) error { return lo.TernaryF(v == 100, exit, func() error { return nil }) }))
		src := merge.HashJoin(merge.Inner, failing, source.Range(0, 400), same[int], same[int])
		stopped := source.Through(src, xf.Check(func(p pair) error { return lo.Ternary(p.Left == 99, rf.ErrStop, nil) }))
		testkit.Equal(t, len(testkit.Must(folded(stopped, xf.Parts(2)))), 99)
	}
}

func TestOnlyTheInputsOfAHashJoinFailWithAPosition(t *testing.T) {
	asIfLarge(t)
	numbers := func(text string) ints {
		return source.Through(source.Lines(source.File(testkit.File(t, "numbers", text))), xf.TryMap(strconv.Atoi))
	}
	good, bad := numbers(strings.Repeat("1\n", 100)), numbers("1\nx\n")
	refuse := xf.Check(func(pair) error { return testkit.ErrBoom })
	for _, read := range []func(source.Source[pair]) ([]pair, error){
		collect[pair],
		func(src source.Source[pair]) ([]pair, error) { return testkit.Pull(src.Pull()) },
		func(src source.Source[pair]) ([]pair, error) { return folded(src) },
	} {
		join := func(a, b ints) source.Source[pair] { return merge.HashJoin(merge.Inner, a, b, same[int], same[int]) }
		testkit.Says(t, testkit.Err(read(join(bad, good))), "numbers:2")
		testkit.Says(t, testkit.Err(read(join(good, bad))), "numbers:2")
		testkit.Same(t, testkit.Err(read(source.Through(join(good, good), refuse))), testkit.ErrBoom)
	}
}

func TestUntilMakesNoElementOfAHashJoinUnmatched(t *testing.T) {
	for endAt, want := range map[int][]pair{11: nil, 2: {left(0), both(2, 12)}} {
		build := func() source.Source[pair] {
			ctx, end := context.WithCancel(t.Context())
			t.Cleanup(end)
			key := func(v int) int {
				if v == endAt {
					end()
				}
				return v % 10
			}
			return source.Until(ctx, merge.HashJoin(merge.Full, source.Of(0, 2, 1), source.Of(11, 12, 13), key, key))
		}
		testkit.Equal(t, testkit.Must(collect(build())), want)
		testkit.Equal(t, testkit.Must(testkit.Pull(build().Pull())), want)
		testkit.Equal(t, testkit.Must(folded(build())), want)
	}
}

func TestCancellingAFoldInterruptsTheReadOfRight(t *testing.T) {
	for _, asOneInput := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		ch := make(chan int, 1)
		ch <- 1
		src := source.WithContext(ctx, merge.HashJoin(merge.Inner, source.Of(1), source.Chan(t.Context(), ch), same[int], func(v int) int { cancel(); return v }))
		if asOneInput {
			src = source.Concat(src, source.Of(left(1)))
		}
		testkit.Same(t, testkit.Err(folded(src)), context.Canceled)
	}
}

func TestHashJoinHoldsLittleBesideRight(t *testing.T) {
	const rows = 300_000
	var held atomic.Int64
	before := testkit.LiveHeap()
	src := merge.HashJoin(merge.Inner, source.Of(1), source.Range(0, rows), func(v int) int {
		held.Store(int64(testkit.LiveHeap() - before))
		return v
	}, same[int])
	testkit.Equal(t, testkit.Must(folded(src, xf.Workers(16))), []pair{both(1, 1)})
	if each := held.Load() / rows; each > 64 {
		t.Fatalf("got %d bytes for each row, want at most 64", each)
	}
}

func TestHashJoinMisuse(t *testing.T) {
	one := source.Of(1)
	testkit.Misuses(t, map[string]func(){
		"merge.HashJoin: the kind":   func() { merge.HashJoin(4, one, one, same[int], same[int]) },
		"merge.HashJoin: nil source": func() { merge.HashJoin(merge.Inner, one, nil, same[int], same[int]) },
		"merge.HashJoin: nil func":   func() { merge.HashJoin(merge.Inner, one, one, same[int], nil) },
	})
}
