package rf_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// nestsAsSlicesDo checks groups inside groups, and their order: serial, folded, merged by hand, and stored on the way.
func nestsAsSlicesDo[K comparable](t *testing.T, outerKeys, innerKeys int, key func(n int) K) {
	t.Helper()
	type element struct{ Index, Outer, Inner int }
	random := rand.New(rand.NewPCG(1, 2))
	all := lo.Times(max(6000, innerKeys*3/2), func(i int) element { return element{i, random.IntN(outerKeys), random.IntN(innerKeys)} })
	outer, inner := func(e element) int { return e.Outer }, func(e element) K { return key(e.Inner) }
	want := fmt.Sprint(lo.Map(lo.PartitionBy(all, outer), func(some []element, _ int) lo.Entry[int, []lo.Entry[K, []element]] {
		groups := lo.Map(lo.PartitionBy(some, inner), func(group []element, _ int) lo.Entry[K, []element] {
			return lo.Entry[K, []element]{Key: inner(group[0]), Value: group}
		})
		return lo.Entry[int, []lo.Entry[K, []element]]{Key: some[0].Outer, Value: groups}
	}))
	for _, each := range []rf.Reducer[element, []element]{rf.Collect[element](), xf.Before(xf.Identity[element](), rf.Collect[element]())} { // of which the first is batched
		r := rf.Groups(outer, rf.Groups(inner, each))
		left, right := r.Start(), r.Start()
		testkit.NoError(t, errors.Join(source.Slice(all[:len(all)-2000]).Reduce(left.Step), source.Slice(all[len(all)-2000:len(all)-1000]).Reduce(right.Step), left.Merge(right)))
		resumed, rest := testkit.Must(r.Resume(testkit.Must(left.MarshalBinary()))), source.Slice(all[len(all)-1000:])
		testkit.NoError(t, errors.Join(rest.Reduce(left.Step), rest.Reduce(resumed.Step)))
		for how, got := range map[string][]lo.Entry[int, []lo.Entry[K, []element]]{
			"serial":      testkit.Must(rf.Reduce(source.Slice(all), r)),
			"merged":      testkit.Must(left.Result()),
			"resumed":     testkit.Must(resumed.Result()),
			"small parts": testkit.Must(xf.Fold(t.Context(), source.Slice(all), xf.Identity[element](), r)),
			"large parts": testkit.Must(xf.Fold(t.Context(), source.Slice(all), xf.Identity[element](), r, xf.Parts(3), xf.Workers(5))),
		} {
			if fmt.Sprint(got) != want {
				t.Fatalf("%s, with %d by %d keys of type %T: the groups differ", how, outerKeys, innerKeys, key(0))
			}
		}
	}
}

func TestGroupsInsideGroups(t *testing.T) {
	for _, size := range [][2]int{{3, 3}, {2, 2000}, {2000, 3}, {1500, 1500}} {
		nestsAsSlicesDo(t, size[0], size[1], func(n int) int { return []int{n, -n, n << 14}[n%3] })
		nestsAsSlicesDo(t, size[0], size[1], func(n int) string { return strings.Repeat("\xff", n*11%19) + strings.Repeat(fmt.Sprint(n), min(n, 1)) })
	}
	nestsAsSlicesDo(t, 2, 20_000, func(n int) int { return n }) // which are so many that they have a queue of their own
	nestsAsSlicesDo(t, 2000, 3, func(n int) time.Time { return time.Unix(int64(n), 0).UTC() })
}

func TestEachOuterGroupKeepsTheInnerKeyThatItSawFirst(t *testing.T) {
	const n = 3000
	at := func(i int) time.Time { return time.Unix(0, 0).In(time.FixedZone("", i*60)) }
	for outer, inner := range testkit.Must(xf.Fold(t.Context(), source.Range(0, 2*n), xf.Identity[int](),
		rf.GroupBy(func(i int) int { return i % n }, rf.Groups(at, rf.Count[int]())), xf.Parts(2))) {
		if _, offset := inner[0].Key.Zone(); offset != outer*60 || inner[0].Value != 2 {
			t.Fatalf("the group %d has %v", outer, inner)
		}
	}
}

// The sum is that of the bytes which the release f8c2a2d writes.
func TestNestedGroupsAreStoredInFormat1(t *testing.T) {
	by := func(n int) func(int) int { return func(i int) int { return i * i % n } }
	r := rf.GroupBy(by(2999), rf.Both(rf.GroupBy(by(7), rf.GroupBy(by(3), rf.Sum[int]())), rf.GroupBy(by(5), rf.Any(func(i int) bool { return i%4 == 0 }))))
	data := testkit.Must(stored(r, lo.Range(10_000)...))
	testkit.Equal(t, fmt.Sprintf("%x", sha256.Sum256(data)), "cd942ccdcb2d26c56aea1b09be839264c2e0585b0676c682d23c83c5d7e7433c")
	testkit.Equal(t, testkit.Must(testkit.Must(r.Resume(data)).MarshalBinary()), data)
}

func TestAnOuterKeyCostsLittle(t *testing.T) {
	const keys = 20_000
	acc := rf.GroupBy(func(i int) int { return i / 3 }, rf.CountBy(func(i int) int { return i % 3 })).Start()
	base := testkit.LiveHeap()
	testkit.NoError(t, source.Range(0, 3*keys).Reduce(acc.Step))
	if each := (testkit.LiveHeap() - base) / keys; each > 400 {
		t.Errorf("an outer key with three inner ones holds %d bytes", each)
	}
	testkit.Equal(t, len(testkit.Must(acc.Result())), keys)
}
