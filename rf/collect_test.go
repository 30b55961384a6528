package rf_test

import (
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// inPieces returns a run of r over input, which was put together by steps, merges and trips through bytes.
func inPieces[T, R any](t *rapid.T, r rf.Reducer[T, R], input []T, depth int) *rf.Accumulator[T, R] {
	acc := r.Start()
	if depth > 0 {
		end := rapid.IntRange(0, len(input)).Draw(t, "end")
		end = rapid.SampledFrom([]int{end, len(input) - end, len(input)}).Draw(t, "merged")
		middle := rapid.SampledFrom([]int{0, min(end, 3), end / 2, max(end-3, 0), end}).Draw(t, "middle")
		acc = inPieces(t, r, input[:middle], depth-1)
		testkit.NoError(t, acc.Merge(inPieces(t, r, input[middle:end], depth-1)))
		input = input[end:]
	}
	for _, v := range input {
		_ = acc.Step(v) // which acc keeps
	}
	switch rapid.IntRange(0, 9).Draw(t, "storing") {
	case 8:
		testkit.Must(acc.MarshalBinary())
	case 9:
		return testkit.Must(r.Resume(testkit.Must(acc.MarshalBinary())))
	}
	return acc
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func TestCollectKeepsOrderAndSharesNothingBetweenRuns(t *testing.T) {
	r := rf.Collect[int]()
	rapid.Check(t, func(t *rapid.T) {
		input := upTo(rapid.SampledFrom([]int{1, 1023, 1024, 1025, 2048, 5000, 20_000}).Draw(t, "n"))
		got := testkit.Must(inPieces(t, r, input, 3).Result())
		testkit.Must(rf.Reduce(source.Range(-5000, 0), r))
		if !slices.Equal(got, input) {
			t.Fatalf("got %d elements, which are not the %d given", len(got), len(input))
		}
	})
}

func TestCollectTakesElementsOfAnySize(t *testing.T) {
	testkit.Equal(t, len(testkit.Must(rf.Reduce(source.Slice(make([]struct{}, 50_000)), rf.Collect[struct{}]()))), 50_000)
	huge := [][20_000]byte{{1}, {2}, {3}, {4}, {5}}
	testkit.Equal(t, slices.Equal(testkit.Must(rf.Reduce(source.Slice(huge), rf.Collect[[20_000]byte]())), huge), true)
}

func TestALongCollectIsStoredAsOneSlice(t *testing.T) {
	input := upTo(5000)
	want := binary.AppendUvarint(slices.Clone(golden("format1.txt")["Collect"][:14]), uint64(len(input)+1))
	for _, v := range input {
		want = binary.AppendVarint(want, int64(v))
	}
	testkit.Equal(t, testkit.Must(stored(rf.Collect[int](), input...)), resealed(append(want, 0, 0, 0, 0)))
}

func TestCollectCopiesOnce(t *testing.T) {
	type wide [15]int64
	const n, size = 220_000, 220_000 * 120
	widen, all := xf.Map(func(v int) wide { return wide{int64(v)} }), rf.Collect[wide]()
	if bytes := testkit.Allocated(func() {
		testkit.Equal(t, cap(testkit.Must(xf.Fold(t.Context(), source.Range(0, n), widen, all, xf.Parts(20)))), n)
	}); bytes > size*32/10 { // under -race, a new chunk is allocated twice
		t.Errorf("Collect allocated %d bytes for %d", bytes, size)
	}
	if bytes := testkit.Allocated(func() {
		for _, chunk := range testkit.Must(xf.Transduce(source.Range(0, n), widen, rf.Chunked(11_000, all, rf.Collect[[]wide]()))) {
			testkit.Equal(t, cap(chunk), 11_000)
		}
	}); bytes > size*18/10 { // under -race, a sync.Pool drops a quarter of what it is given
		t.Errorf("Chunked allocated %d bytes for %d", bytes, size)
	}
}

func TestSmallGroupsOfCollectStaySmall(t *testing.T) {
	const groups = 20_000
	before := testkit.LiveHeap()
	acc := rf.GroupBy(func(v int) int { return v % groups }, rf.Collect[int]()).Start()
	testkit.Must(rf.Reduce(source.Range(0, 3*groups), rf.Each(acc.Step)))
	if each := (testkit.LiveHeap() - before) / groups; each > 200 {
		t.Errorf("a group of three takes %d bytes", each)
	}
	runtime.KeepAlive(acc)
}
