package rf_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

// stored returns the bytes of a run of r over input.
func stored[T, R any](r rf.Reducer[T, R], input ...T) ([]byte, error) {
	acc := r.Start()
	defer func() { _ = acc.Close() }()
	for _, v := range input {
		_ = acc.Step(v) // which acc keeps
	}
	return acc.MarshalBinary()
}

// resumed returns the result of r over input, after a trip through bytes.
func resumed[T, R any](r rf.Reducer[T, R], input ...T) R {
	return testkit.Must(testkit.Must(r.Resume(testkit.Must(stored(r, input...)))).Result())
}

// resealed returns data with the right checksum for what it now holds.
func resealed(data []byte) []byte {
	body := slices.Clone(data[:max(len(data)-4, 0)])
	return binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))
}

func printed[R any](r rf.Reducer[int, R]) rf.Reducer[int, string] {
	return rf.Finish(r, func(result R) string { return fmt.Sprint(result) })
}

// combining has every built-in reducer that can combine. The golden files have their names.
func combining() map[string]rf.Reducer[int, string] {
	type report struct {
		First int
		Price struct{ Least, Most int }
	}
	mod3, quarter := func(n int) int { return n % 3 }, func(n int) float64 { return float64(n) / 4 }
	return map[string]rf.Reducer[int, string]{
		"Count": printed(rf.Count[int]()), "Sum": printed(rf.Sum[int]()), "SumBy": printed(rf.SumBy(quarter)),
		"Mean": printed(rf.Mean[int]()), "Stats": printed(rf.Stats[int]()), "Quantile": printed(rf.Quantile[int](0.25)),
		"Collect": printed(rf.Collect[int]()), "Join": printed(rf.On(strconv.Itoa, rf.Join(", "))),
		"Set": printed(rf.On(strconv.Itoa, rf.Set[string]())), "CountDistinct": printed(rf.CountDistinct[int]()),
		"Frequencies": printed(rf.Frequencies[int]()), "CountBy": printed(rf.CountBy(strconv.Itoa)),
		"ToMap": printed(rf.ToMap(func(n int) (int, int) { return n % 3, n })),
		"First": printed(rf.First[int]()), "Last": printed(rf.OrElse(rf.Last[int](), -1)),
		"Min": printed(rf.Min[int]()), "Max": printed(rf.Max[int]()),
		"MinFunc": printed(rf.MinFunc(cmp.Compare[int])), "MaxFunc": printed(rf.MaxFunc(cmp.Compare[int])),
		"MinBy": printed(rf.MinBy(mod3)), "MaxBy": printed(rf.MaxBy(mod3)), "TopK": printed(rf.TopK(2, cmp.Compare[int])),
		"Any": printed(rf.Any(func(n int) bool { return n == 1 })), "All": printed(rf.All(func(n int) bool { return n < 100 })),
		"New": printed(rf.New(func() uint8 { return 1 }, func(p uint8, n int) uint8 { return p * uint8(n|1) }).
			WithCombine(func(a, b uint8) uint8 { return a * b })),
		"Try": printed(rf.Try(func() string { return "" }, func(s string, n int) (string, error) { return s + strconv.Itoa(n), nil }).
			WithCombine(func(a, b string) string { return a + b })),
		"Both":    printed(rf.Both(rf.First[int](), rf.Sum[int]())),
		"Three":   printed(rf.Three(rf.Count[int](), rf.Any(func(n int) bool { return n == 4 }), rf.Last[int]())),
		"Before":  printed(rf.GroupBy(mod3, xf.Before(xf.Filter(func(n int) bool { return n > 2 }), rf.OrElse(rf.First[int](), 0)))),
		"GroupBy": printed(rf.GroupBy(mod3, rf.GroupBy(func(n int) bool { return n > 4 }, rf.Collect[int]()))),
		"Struct": printed(rf.GroupBy(func(int) struct{} { return struct{}{} }, rf.Struct(
			rf.Field(func(r *report) *int { return &r.First }, rf.First[int]()),
			rf.Field(func(r *report) *int { return &r.Price.Least }, rf.Min[int]()),
			rf.Field(func(r *report) *int { return &r.Price.Most }, rf.Max[int]())))),
	}
}

var numbers = []int{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, -5, 8}

// outcome returns the result or the failure of acc, once it has been given more.
func outcome[T any](acc *rf.Accumulator[T, string], more ...T) string {
	for _, v := range more {
		_ = acc.Step(v)
	}
	return fmt.Sprint(acc.Result())
}

func TestAResumedRunGoesOnAsIfUnbroken(t *testing.T) {
	for name, r := range combining() {
		t.Run(name, func(t *testing.T) {
			for cut := range len(numbers) + 1 {
				head, tail := numbers[:cut], numbers[cut:]
				resume := func(input []int) *rf.Accumulator[int, string] {
					return testkit.Must(r.Resume(testkit.Must(stored(r, input...))))
				}
				testkit.Equal(t, outcome(resume(head), tail...), outcome(r.Start(), numbers...))

				left, right := r.Start(), r.Start()
				for i, n := range numbers {
					_ = map[bool]*rf.Accumulator[int, string]{true: left, false: right}[i < cut].Step(n)
				}
				testkit.Must(left.MarshalBinary()) // after which it must go on
				merged := resume(head)
				testkit.Same(t, merged.Merge(resume(tail)), left.Merge(right))
				testkit.Equal(t, outcome(merged), outcome(left))
			}
		})
	}
}

func TestEveryDamagedByteIsRefused(t *testing.T) {
	r := combining()["GroupBy"]
	data := testkit.Must(stored(r, numbers...))
	for i := range data {
		testkit.Says(t, testkit.Err(r.Resume(data[:i])), "the bytes")
		for bit := range 8 {
			damaged := slices.Clone(data)
			damaged[i] ^= 1 << bit
			testkit.Says(t, testkit.Err(r.Resume(damaged)), "the bytes")
		}
	}
	testkit.Says(t, testkit.Err(r.Resume(resealed(append(slices.Clone(data), 0)))), "damaged")
	data[4]++
	testkit.Says(t, testkit.Err(r.Resume(resealed(data))), "format 2", "upgrade")
}

func TestADamagedLengthAllocatesNothing(t *testing.T) {
	for _, name := range []string{"Collect", "Set", "ToMap", "Join", "GroupBy"} {
		r := combining()[name]
		data := testkit.Must(stored(r))[:14]
		data = resealed(append(binary.AppendUvarint(data, 1<<28), "sum?"...))
		if size := testkit.Allocated(func() { testkit.Says(t, testkit.Err(r.Resume(data)), "damaged") }); size > 64<<10 {
			t.Errorf("%s allocated %d bytes", name, size)
		}
	}
}

func TestBytesOfAnotherReducerAreRefused(t *testing.T) {
	type pair struct{ A, B int }
	type swapped struct{ B, A int }
	a, b := func(p *pair) *int { return &p.A }, func(p *pair) *int { return &p.B }
	all := combining()
	all["another k"] = printed(rf.TopK(3, cmp.Compare[int]))
	all["another separator"] = printed(rf.On(strconv.Itoa, rf.Join(";")))
	all["another width"] = printed(rf.SumBy(func(n int) int32 { return int32(n) }))
	all["fields"] = printed(rf.Struct(rf.Field(a, rf.Sum[int]()), rf.Field(b, rf.Sum[int]())))
	all["fields swapped"] = printed(rf.Struct(rf.Field(b, rf.Sum[int]()), rf.Field(a, rf.Sum[int]())))
	all["pairs"] = printed(rf.On(func(int) pair { return pair{} }, rf.Collect[pair]()))
	all["pairs swapped"] = printed(rf.On(func(int) swapped { return swapped{} }, rf.Collect[swapped]()))
	for writer, w := range all {
		data := testkit.Must(stored(w))
		for reader, r := range all {
			if _, err := r.Resume(data); reader != writer && (err == nil || !strings.Contains(err.Error(), "another reducer")) {
				t.Errorf("%s given the bytes of %s: got %v, want a refusal", reader, writer, err)
			}
		}
	}
	type renamed struct{ A, B int }
	acc := testkit.Must(rf.Collect[renamed]().Resume(testkit.Must(stored(rf.Collect[pair](), pair{1, 2}))))
	testkit.Equal(t, testkit.Must(acc.Result()), []renamed{{1, 2}})
}

func TestWhatCannotBeStoredIsRefusedWhileEmpty(t *testing.T) {
	type event struct{ Detail any }
	type amount big.Int
	testkit.Says(t, testkit.Err(stored(rf.GroupBy(func(event) int { return 0 }, rf.Last[event]()))), ".Detail is of type interface {}", "MarshalBinary")
	testkit.Says(t, testkit.Err(stored(rf.Set[*struct{ int }]())), "compared by address")
	testkit.Says(t, testkit.Err(stored(rf.ToMap(func(int) (lo.Tuple2[*int, *time.Location], int) { return lo.Tuple2[*int, *time.Location]{}, 0 }))), "*time.Location, which is compared by address")
	testkit.Says(t, testkit.Err(stored(rf.ToMap(func(int) (*int, map[*int]bool) { return nil, nil }))), "compared by address")
	testkit.Says(t, testkit.Err(stored(rf.Last[map[[1]*int]bool]())), "compared by address")
	testkit.Says(t, testkit.Err(stored(rf.Last[amount]())), "a field of type big.Int")
	testkit.Is(t, testkit.Err(stored(rf.Each(func(int) error { return nil }))), xf.ErrNotParallel, "rf.Each")
	testkit.Is(t, testkit.Err(xf.Before(xf.Take[int](1), rf.Sum[int]()).Resume(nil)), xf.ErrNotParallel, "Take(1)")

	failing := xf.Before(xf.TryMap(func(int) (int, error) { return 0, testkit.ErrBoom }), rf.Sum[int]())
	testkit.Same(t, testkit.Err(stored(failing, 1)), testkit.ErrBoom)
	ended := rf.Sum[int]().Start()
	testkit.Must(ended.Result())
	testkit.Says(t, testkit.Err(ended.MarshalBinary()), "has ended")
}

func TestTimesInAnyZoneAreStoredAsKeysExceptThoseOfAGoMap(t *testing.T) {
	day := time.Date(2026, 7, 1, 0, 0, 0, 0, testkit.Must(time.LoadLocation("Europe/Oslo")))
	days := rf.Frequencies[time.Time]()
	for _, key := range []time.Time{day, day.In(time.FixedZone("", 19800)), time.Now()} {
		acc := testkit.Must(days.Resume(testkit.Must(stored(days, key))))
		testkit.NoError(t, acc.Step(key))
		testkit.Equal(t, lo.Values(testkit.Must(acc.Result())), []int{2})
		testkit.Says(t, testkit.Err(stored(rf.Last[map[time.Time]int](), map[time.Time]int{key: 1})), "use its UTC()")
		testkit.Equal(t, resumed(days, key.UTC())[key.UTC()], 1)
	}
	testkit.Equal(t, resumed(days, day.Local())[day.Local()], 1)
}

func FuzzResume(f *testing.F) {
	all := combining()
	for name, r := range all {
		f.Add(name, testkit.Must(stored(r, numbers...)))
	}
	f.Add("", testkit.Must(stored(describing(), sample())))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		data = resealed(data) // or the checksum would stop nearly all
		if r, ok := all[name]; ok {
			if acc, err := r.Resume(data); err == nil {
				again := testkit.Must(r.Resume(testkit.Must(acc.MarshalBinary())))
				testkit.Equal(t, outcome(again, numbers...), outcome(acc, numbers...))
			}
		} else if acc, err := describing().Resume(data); err == nil {
			outcome(acc) // which reads all of the state
		}
	})
}
