package xf_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// A tick is an element with a key and a time.
type tick struct {
	ID, Key int
	At      time.Time
}

func (t tick) id() int         { return t.ID }
func (t tick) key() int        { return t.Key }
func (t tick) time() time.Time { return t.At }

func second(n int) time.Time { return time.Unix(int64(n), 0).UTC() }

type (
	window  = xf.Span[[]int]
	session = lo.Entry[int, window]
)

var ids = rf.On(tick.id, rf.Collect[int]())

// origins are on both sides of 1970, of the zero time, and of the years that an int64 of nanoseconds can hold.
var origins = []time.Time{
	second(-20), {}, time.Unix(0, math.MaxInt64-20), time.Unix(0, math.MinInt64), time.Date(2026, 3, 29, 0, 59, 50, 7, time.UTC),
	time.Date(-500_000_000, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(500_000_000, 1, 1, 0, 0, 0, 999_999_990, time.UTC),
}

// drawTicks returns ticks in various zones, each at most disorder units before the one before it, and the unit.
func drawTicks(t *rapid.T, disorder int) (ticks []tick, unit time.Duration) {
	at := rapid.SampledFrom(origins).Draw(t, "origin")
	unit = rapid.SampledFrom([]time.Duration{1, 333 * time.Millisecond, time.Second, 7 * time.Hour, 200_000 * time.Hour}).Draw(t, "unit")
	for id, step := range rapid.SliceOfN(rapid.IntRange(-disorder, 8), 0, 40).Draw(t, "steps") {
		if at = at.Add(time.Duration(step) * unit); step == 8 {
			at = at.AddDate(1000, 0, 0)
		}
		ticks = append(ticks, tick{id, rapid.IntRange(0, 2).Draw(t, "key"), at.In(time.FixedZone("", 1800*(id%5)))})
	}
	return ticks, unit
}

// emitted returns the outputs of s, each with the number of ticks that had been read by then. The flush counts as one more.
func emitted[B any](t *rapid.T, ticks []tick, s xf.Transducer[tick, B]) []lo.Entry[int, B] {
	read := 0
	counted := source.FromSeq(func(yield func(tick) bool) {
		for read = 1; read <= len(ticks) && yield(ticks[read-1]); {
			read++
		}
	})
	all, err := xf.Into(counted, xf.Comp(s, xf.Map(func(b B) lo.Entry[int, B] { return lo.Entry[int, B]{Key: read, Value: b} })))
	testkit.NoError(t, err)
	return all
}

// due returns v with the number of the first tick, from the index from on, that is not before end.
func due[B any](ticks []tick, from int, end time.Time, v B) lo.Entry[int, B] {
	for from < len(ticks) && ticks[from].At.Before(end) {
		from++
	}
	return lo.Entry[int, B]{Key: from + 1, Value: v}
}

// inUTC compares times with ==, and so minds their zones.
var inUTC = gocmp.Comparer(func(a, b time.Time) bool { return a == b }) //nolint:staticcheck // Equal would ignore the zones

func TestReorderAgainstASort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ticks, unit := drawTicks(t, 6)
		lag := unit * time.Duration(rapid.IntRange(0, 12).Draw(t, "lag"))
		var want []lo.Entry[int, tick]
		var wantLate, late []tick
		for i, v := range ticks {
			if slices.ContainsFunc(ticks[:i], func(earlier tick) bool { return earlier.At.After(v.At.Add(lag)) }) {
				wantLate = append(wantLate, v)
			} else if slices.ContainsFunc(ticks[:i], func(earlier tick) bool { return earlier.At.Equal(v.At.Add(lag)) }) {
				want = append(want, lo.Entry[int, tick]{Key: i + 1, Value: v})
			} else {
				want = append(want, due(ticks, i, v.At.Add(lag), v))
			}
		}
		slices.SortStableFunc(want, func(a, b lo.Entry[int, tick]) int { return a.Value.At.Compare(b.Value.At) })
		testkit.Equal(t, emitted(t, ticks, xf.Reorder(tick.time, lag, func(v tick) error { late = append(late, v); return nil })), want)
		testkit.Equal(t, late, wantLate)
		_, err := xf.Into(source.Slice(ticks), xf.Reorder(tick.time, lag, nil))
		testkit.Equal(t, errors.Is(err, xf.ErrOutOfOrder), len(late) > 0)
	})
}

func TestTimeWindowsAgainstEveryWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ticks, unit := drawTicks(t, 0)
		size, step := unit*time.Duration(rapid.IntRange(1, 10).Draw(t, "size")), unit*time.Duration(rapid.IntRange(1, 10).Draw(t, "step"))
		members := map[time.Time][]int{}
		for _, v := range ticks {
			nanoseconds := new(big.Int).Mul(big.NewInt(v.At.Unix()), big.NewInt(1e9))
			past := nanoseconds.Add(nanoseconds, big.NewInt(int64(v.At.Nanosecond()))).Mod(nanoseconds, big.NewInt(int64(step)))
			for start := v.At.UTC().Add(-time.Duration(past.Int64())); start.Add(size).After(v.At); start = start.Add(-step) {
				members[start] = append(members[start], v.ID)
			}
		}
		var want []lo.Entry[int, window]
		for _, start := range slices.SortedFunc(maps.Keys(members), time.Time.Compare) {
			want = append(want, due(ticks, 0, start.Add(size), window{start, start.Add(size), members[start]}))
		}
		testkit.Equal(t, emitted(t, ticks, xf.TimeWindows(tick.time, size, step, ids)), want, inUTC)
	})
}

func TestSessionsAgainstSplittingEachKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ticks, unit := drawTicks(t, 0)
		gap := unit * time.Duration(rapid.IntRange(1, 12).Draw(t, "gap"))
		var want []lo.Entry[int, session]
		for key, own := range lo.GroupBy(ticks, tick.key) {
			for first, last := 0, 0; last < len(own); last++ {
				if end := own[last].At.UTC().Add(gap); last+1 == len(own) || !own[last+1].At.Before(end) {
					members := lo.Map(own[first:last+1], func(v tick, _ int) int { return v.ID })
					want, first = append(want, due(ticks, 0, end, session{Key: key, Value: window{own[first].At.UTC(), end, members}})), last+1
				}
			}
		}
		slices.SortFunc(want, func(a, b lo.Entry[int, session]) int {
			return cmp.Compare(slices.Max(a.Value.Value.Value), slices.Max(b.Value.Value.Value))
		})
		testkit.Equal(t, emitted(t, ticks, xf.Sessions(tick.key, tick.time, gap, ids)), want, inUTC)
	})
}

// spanStages returns each stage that makes a run of r for a span of time. On the sorted digits, which are
// 1 1 2 3 4 5 5 6 9, the spans hold 1 1 2 3, 4 5 5 6 and 9 for the tumbling windows.
func spanStages[R any](r rf.Reducer[int, R]) (tumbling, sliding, sessions xf.Transducer[int, R]) {
	sorted, value := xf.SortFunc(cmp.Compare[int]), func(s xf.Span[R]) R { return s.Value }
	return xf.Comp3(sorted, xf.TimeWindows(second, 4*time.Second, 4*time.Second, r), xf.Map(value)),
		xf.Comp3(sorted, xf.TimeWindows(second, 8*time.Second, 4*time.Second, r), xf.Map(value)),
		xf.Comp3(sorted, xf.Sessions(odd, second, 3*time.Second, r), xf.Map(func(e lo.Entry[bool, xf.Span[R]]) R { return e.Value.Value }))
}

func TestTimeStagesKeepTheRules(t *testing.T) {
	stage(t, xf.Reorder(second, 2*time.Second, func(int) error { return nil }), 1, 1, 3, 4, 5, 9)
	stage(t, xf.Reorder(second, 2*time.Second, func(int) error { return rf.ErrStop }), 1, 1, 3, 4, 5, 9)
	stage(t, xf.Reorder(second, 7*time.Second, nil), 1, 1, 2, 3, 4, 5, 5, 6, 9)
	tumbling, sliding, sessions := spanStages(rf.Sum[int]())
	stage(t, tumbling, 7, 20, 9)
	stage(t, sliding, 7, 27, 29, 9)
	stage(t, sessions, 15, 12, 9)
	tumbling, sliding, sessions = spanStages(rf.First[int]())
	stage(t, tumbling, 1, 4, 9)
	stage(t, sliding, 1, 1, 4, 9)
	stage(t, sessions, 1, 2, 9)
	sorted := slices.Sorted(slices.Values(digits))
	testkit.NoError(t, xftest.CheckStage(xf.TimeWindows(second, 3*time.Second, time.Second, rf.Collect[int]()), sorted))
	testkit.NoError(t, xftest.CheckStage(xf.Sessions(odd, second, 2*time.Second, rf.Collect[int]()), sorted))
}

func TestSpansCloseTheirReducersOnEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	for which := range 3 {
		testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
			tumbling, sliding, sessions := spanStages(xf.Before(xf.Comp(xf.PartitionAll[int](3), tripwire[[]int](&ledger, trip)), rf.Count[[]int]()))
			return testkit.Err(xf.Into(source.Slice(digits), []xf.Transducer[int, int]{tumbling, sliding, sessions}[which]))
		})
	}
}

func TestASpanCommitsWhenItIsEmitted(t *testing.T) {
	var ended []string
	using := rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
		var seen []int
		return rf.Each(func(v int) error { seen = append(seen, v); return failOn(6, testkit.ErrBoom)(v) }),
			func(ok bool) error { ended = append(ended, fmt.Sprint(seen, ok)); return nil }, nil
	})
	tumbling, sliding, sessions := spanStages(using)
	for want, s := range map[string]xf.Transducer[int, int]{
		"[[1 1 2 3] true [4 5 5 6] false]":                       tumbling,
		"[[1 1 2 3] true [1 1 2 3 4 5 5 6] false [4 5 5] false]": sliding,
		"[[1 1 3 5 5] false [2 4 6] false]":                      sessions,
	} {
		ended = nil
		testkit.Is(t, testkit.Err(xf.Into(source.Slice(digits), s)), testkit.ErrBoom)
		testkit.Equal(t, fmt.Sprint(ended), want)
	}
}

func TestASpanWithNoResultIsNamed(t *testing.T) {
	tumbling, _, sessions := spanStages(xf.Before(xf.Filter(func(v int) bool { return v < 9 }), rf.Min[int]()))
	testkit.Is(t, testkit.Err(xf.Into(source.Slice(digits), tumbling)), rf.ErrEmpty, "1970-01-01T00:00:08Z")
	testkit.Is(t, testkit.Err(xf.Into(source.Slice(digits), sessions)), rf.ErrEmpty, "true")
}

func TestTheRemediesForDisorder(t *testing.T) {
	const farFuture = 2_000_000_000
	windows := xf.Comp(xf.TimeWindows(second, time.Minute, time.Minute, rf.Sum[int]()), xf.Map(func(s xf.Span[int]) int { return s.Value }))
	sums := func(before xf.Transducer[int, int], seconds ...int) ([]int, error) {
		return xf.Into(source.Slice(seconds), xf.Comp(before, windows))
	}
	testkit.Is(t, testkit.Err(sums(xf.Identity[int](), 1, 61, 58)), xf.ErrOutOfOrder, "xf.TimeWindows", "T00:00:58Z", "T00:01:01Z", "xf.Reorder")
	testkit.Is(t, testkit.Err(xf.Into(source.Of(2, 1), xf.Sessions(odd, second, 1, rf.Sum[int]()))), xf.ErrOutOfOrder, "xf.Sessions", "xf.Reorder")
	testkit.Is(t, testkit.Err(sums(xf.Reorder(second, time.Second, nil), 1, 61, 58)), xf.ErrOutOfOrder, "longer lag than 1s", "func for late")
	testkit.Equal(t, testkit.Must(sums(xf.Reorder(second, 3*time.Second, nil), 1, 61, 58)), []int{59, 61})
	testkit.Equal(t, testkit.Must(sums(xf.Reorder(second, time.Second, func(int) error { return nil }), 1, 61, 58)), []int{1, 61})

	reorder := xf.Reorder(second, time.Hour, nil)
	testkit.Is(t, testkit.Err(sums(reorder, 1, farFuture, 2)), xf.ErrOutOfOrder, "2033-05-18T03:33:20Z", "xf.Filter")
	testkit.Equal(t, testkit.Must(sums(xf.Comp(xf.Filter(func(n int) bool { return n < 1e9 }), reorder), 1, farFuture, 2)), []int{3})
}

func TestDisorderInAFileHasItsLine(t *testing.T) {
	times := source.JSONLines[int](source.File(testkit.File(t, "times.jsonl", "1\n5\n2\n6\n")))
	testkit.Is(t, testkit.Err(xf.Into(times, xf.Reorder(second, time.Second, nil))), xf.ErrOutOfOrder, "times.jsonl:3:")
}

func TestTimesThatCouldOverflowAreRefused(t *testing.T) {
	asSeconds, asNanoseconds := func(n int64) time.Time { return time.Unix(n, 0) }, func(n int64) time.Time { return time.Unix(0, n) }
	for _, n := range []int64{1_798_000_000e9, math.MaxInt64, math.MinInt64} {
		src, count := source.Of(n), rf.Count[int64]()
		testkit.Says(t, testkit.Err(xf.Into(src, xf.Reorder(asSeconds, 1, nil))), "billion years", "time.Unix(0, n)")
		testkit.Says(t, testkit.Err(xf.Into(src, xf.TimeWindows(asSeconds, 1, 1, count))), "billion years")
		testkit.Says(t, testkit.Err(xf.Into(src, xf.Sessions(func(int64) int { return 0 }, asSeconds, 1, count))), "billion years")
		start := time.Unix(0, n).UTC()
		testkit.Equal(t, testkit.Must(xf.Into(src, xf.TimeWindows(asNanoseconds, 1, 1, count))), []xf.Span[int]{{start, start.Add(1), 1}})
	}
}

func TestTheLongestDurationsDoNotWrap(t *testing.T) {
	const longest = time.Duration(math.MaxInt64)
	epoch, src := second(0), source.Of(-1, 1)
	testkit.Equal(t, testkit.Must(xf.Into(src, xf.TimeWindows(second, longest, longest, rf.Sum[int]()))),
		[]xf.Span[int]{{epoch.Add(-longest), epoch, -1}, {epoch, epoch.Add(longest), 1}})
	testkit.Equal(t, testkit.Must(xf.Into(src, xf.Sessions(func(int) int { return 0 }, second, longest, rf.Count[int]())))[0].Value,
		xf.Span[int]{second(-1), second(1).Add(longest), 2})
	testkit.Equal(t, testkit.Must(xf.Into(source.Of(1, -1), xf.Reorder(second, longest, nil))), []int{-1, 1})
}

func TestMemoryFollowsWhatIsOpen(t *testing.T) {
	events := testkit.Size(3_000_000, 300_000)
	// Each key has two elements, 300 seconds apart, and neighbours are swapped.
	user, at := func(n int) int { return n/600*300 + n%300 }, func(n int) time.Time { return second(n ^ 1) }
	count := func(s xf.Span[int]) int { return s.Value }
	for sum, s := range map[int]xf.Transducer[int, int]{
		events / 2: xf.Comp(xf.Sessions(user, at, 400*time.Second, rf.Count[int]()),
			xf.Map(func(e lo.Entry[int, xf.Span[int]]) int { return e.Value.Value - 1 })),
		events: xf.Comp(xf.Sessions(func(n int) float64 { return []float64{math.NaN(), float64(n)}[n%2] }, at, time.Minute, rf.Count[int]()),
			xf.Map(func(e lo.Entry[float64, xf.Span[int]]) int { return e.Value.Value })),
		2 * events: xf.Comp(xf.TimeWindows(at, 4*time.Second, 2*time.Second, rf.Count[int]()), xf.Map(count)),
	} {
		before, most := testkit.LiveHeap(), 0
		watch := xf.Tap(func(n int) {
			if n%(events/4) == events/4-1 {
				most = max(most, testkit.LiveHeap()-before)
			}
		})
		testkit.Equal(t, testkit.Must(xf.Transduce(source.Range(0, events), xf.Comp3(watch, xf.Reorder(at, time.Minute, nil), s), rf.Sum[int]())), sum)
		if t.Log(s, most); most > 1<<20 {
			t.Errorf("%v holds %d bytes", s, most)
		}
	}
}

func TestTimeStagesRunUnderFoldBehindInOrder(t *testing.T) {
	var text strings.Builder
	for n := range 200_000 {
		fmt.Fprintln(&text, n^3)
	}
	src := source.JSONLines[int](source.File(testkit.File(t, "times.jsonl", text.String())))
	sessions := xf.Comp(xf.Reorder(second, 3*time.Second, nil), xf.Sessions(decade, second, 2*time.Second, rf.Sum[int]()))
	all := rf.Collect[lo.Entry[int, xf.Span[int]]]()
	testkit.Is(t, testkit.Err(xf.Fold(t.Context(), src, sessions, all)), xf.ErrNotParallel, "Reorder(3s)", "rf.InOrder(xf.Before(")
	folded := testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), rf.InOrder(xf.Before(sessions, all)), xf.Workers(4)))
	testkit.Equal(t, len(folded), 20_000)
	testkit.Equal(t, slices.Equal(folded, testkit.Must(xf.Into(src, sessions))), true)
}

func TestMisusedKeyAndTimeStagesPanicByName(t *testing.T) {
	count := rf.Count[int]()
	xf.TimeWindows(second, 100_000, 1, count)
	testkit.Misuses(t, map[string]func(){
		"xf.ByKey: nil f":      func() { xf.ByKey[int, int, int](nil, xf.Identity[int]()) },
		"xf.ByKey: nil or":     func() { xf.ByKey[int, int](odd, nil) },
		"xf.SortFunc":          func() { xf.SortFunc[int](nil) },
		"xf.Reorder: nil":      func() { xf.Reorder[int](nil, 0, nil) },
		"xf.Reorder: lag":      func() { xf.Reorder(second, -1, nil) },
		"xf.TimeWindows: nil":  func() { xf.TimeWindows(nil, 1, 1, count) },
		"must be positive":     func() { xf.TimeWindows(second, 1, 0, count) },
		"at most 100,000 time": func() { xf.TimeWindows(second, 100_001, 1, count) },
		"xf.Sessions: gap":     func() { xf.Sessions(odd, second, 0, count) },
		"xf.Sessions":          func() { xf.Sessions(odd, second, 1, rf.Reducer[int, int]{}) },
	})
}
