package model_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/keyed/groups"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A disguise is a key that stands for a number. Two for one number are equal, and never ==.
type disguise struct {
	Number *int // which is NULL for -1
	At     time.Time
	NaN    [1]float32
}

func disguised(n, variant int) disguise {
	return disguise{lo.Ternary(n < 0, nil, &n), inZone(0, variant), [1]float32{float32(math.NaN())}}
}

func inZone(n, variant int) time.Time { return second(n).In(time.FixedZone("", variant%5*1800)) }

// classOf says which of the numbers 0 to 59 have equal keys. Some of those are neighbours.
func classOf(v int) int { return v / 2 % 7 }

func TestEveryUseOfKeysFollowsOneRule(t *testing.T) {
	defer func(many, rows int) { groups.ManyKeys, keys.ManyRows = many, rows }(groups.ManyKeys, keys.ManyRows)
	for _, many := range []int{2, 1000} {
		groups.ManyKeys, keys.ManyRows = many, many
		followsTheRule(t, keyType[time.Time]{key: func(v int) time.Time { return inZone(classOf(v), v) }})
		followsTheRule(t, keyType[float64]{key: func(v int) float64 {
			sign := float64(v%2*2 - 1)
			return []float64{math.Copysign(math.NaN(), sign), math.Copysign(0, sign), 1, -1, 5e-324, math.Inf(1), math.Inf(-1)}[classOf(v)]
		}})
		followsTheRule(t, keyType[disguise]{key: func(v int) disguise { return disguised(classOf(v)-1, v) }, hasNull: true})
		followsTheRule(t, keyType[*string]{hasNull: true, key: func(v int) *string {
			return lo.Ternary(classOf(v) == 0, nil, new(strings.Repeat("\x00", max(classOf(v)-1, 0)*40)))
		}})
		followsTheRule(t, keyType[sql.NullInt64]{hasNull: true, key: func(v int) sql.NullInt64 {
			return sql.NullInt64{Int64: int64(max(classOf(v)-1, 0)), Valid: classOf(v) > 0}
		}})
		followsTheRule(t, keyType[table.Row]{key: rowOf})
		identities := []*struct{ int }{{}, {}}
		followsTheRule(t, keyType[any]{hasNull: true, inMemory: true, key: func(v int) any {
			return []any{(*int)(nil), nil, 1, new(1), inZone(1, v), identities[0], identities[1]}[classOf(v)]
		}})
	}
}

// rowOf gives rows that differ in a name, a field or where a field ends, and equal ones that were read, made or merged.
func rowOf(v int) table.Row {
	if classOf(v) == 6 {
		return table.Row{}
	}
	row := [][4]string{{"a", "b", "1", "2"}, {"a", "c", "1", "2"}, {"a", "b", "1", "3"}, {"a", "b", "12", ""}, {"a", "b", "", "12"}, {"b", "a", "1", "2"}}[classOf(v)]
	switch v % 3 {
	case 0:
		return table.NewRow(row[:2], row[2:])
	case 1:
		return table.Merge(table.NewRow(row[:1], row[2:3]), table.NewRow(row[1:2], row[3:]))
	}
	text := fmt.Sprintf("%s,%s\n%s%q,%s\n", row[0], row[1], strings.Repeat("\n", v), row[2], row[3])
	return testkit.Must(rf.Reduce(table.Rows(source.Text(text)), rf.First[table.Row]()))
}

type keyType[K comparable] struct {
	key      func(v int) K
	hasNull  bool // class 0 is NULL
	inMemory bool // it cannot be spilled or stored
}

func followsTheRule[K comparable](t *testing.T, of keyType[K]) {
	values := lo.Range(60)
	all := lo.Map(values, func(v, _ int) K { return of.key(v) })
	src, key, text := source.Slice(values), func(v int) K { return all[v] }, func(k K) string { return fmt.Sprintf("%#v", k) }
	classes, neighbours := lo.PartitionBy(values, classOf), lo.Chunk(values, 2)
	firsts := func(lists [][]int) []int { return lo.Map(lists, func(list []int, _ int) int { return list[0] }) }
	results := func(entries []lo.Entry[K, []int]) [][]int {
		return lo.Map(entries, func(e lo.Entry[K, []int], _ int) []int { return e.Value })
	}
	byFirst := func(a, b []int) int { return a[0] - b[0] }

	t.Run(fmt.Sprintf("%T", all), func(t *testing.T) {
		grouped := rf.Groups(key, rf.Collect[int]())
		sizes := rf.Three(
			rf.On(key, rf.CountDistinct[K]()),
			rf.Finish(rf.On(key, rf.Set[K]()), func(set map[K]struct{}) int { return len(set) }),
			rf.Finish(rf.ToMap(func(v int) (K, int) { return key(v), v }), func(m map[K]int) []int { return slices.Sorted(slices.Values(lo.Values(m))) }))
		wantSizes := lo.T3(7, 7, slices.Sorted(slices.Values(lo.Map(classes, func(list []int, _ int) int { return last(list) }))))
		for _, parts := range []int{1, 2, 9} {
			entries := testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), grouped, xf.Parts(parts)))
			testkit.Equal(t, results(entries), classes)
			for _, e := range entries {
				testkit.Equal(t, text(e.Key), text(key(e.Value[0])))
			}
			testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), sizes, xf.Parts(parts))), wantSizes)
		}
		routed := testkit.Must(rf.Reduce(src, rf.Route(key, func(K) rf.Reducer[int, []int] { return rf.Collect[int]() })))
		testkit.Equal(t, slices.SortedFunc(slices.Values(lo.Values(routed)), byFirst), classes)

		testkit.Equal(t, testkit.Must(xf.Into(src, xf.DistinctBy(key))), firsts(classes))
		testkit.Equal(t, testkit.Must(xf.Into(src, xf.ByKey(key, xf.Take[int](1)))), firsts(classes))
		testkit.Equal(t, testkit.Must(xf.Into(src, xf.DedupeBy(key))), firsts(neighbours))
		testkit.Equal(t, testkit.Must(xf.Into(src, xf.PartitionBy(key))), neighbours)
		testkit.Equal(t, results(testkit.Must(xf.Into(src, xf.GroupAdjacent(key, rf.Collect[int]())))), neighbours)
		sessions := testkit.Must(xf.Into(src, xf.Sessions(key, second, 2*time.Second, rf.Collect[int]())))
		testkit.Equal(t, lo.Map(sessions, func(e lo.Entry[K, xf.Span[[]int]], _ int) []int { return e.Value.Value }), neighbours)
		for v, got := range testkit.Must(xf.Into(source.Slice(all), xf.Replace(map[K]K{key(0): key(2)}))) {
			testkit.Equal(t, text(got), text(key(lo.Ternary(classOf(v) == 0, 2, v))))
		}

		match := func(a, b int) bool { return classOf(a) == classOf(b) && (classOf(a) > 0 || !of.hasNull) }
		as, bs := values[:24], values[20:31]
		joins := func(kind merge.Kind, got source.Source[merge.Pair[int, int]]) {
			t.Helper()
			list := rf.Finish(rf.On(pairText, rf.Collect[string]()), func(all []string) []string { return slices.Sorted(slices.Values(all)) })
			testkit.Equal(t, testkit.Must(rf.Reduce(got, list)), allPairs(kind, as, bs, match))
			testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), got, xf.Identity[merge.Pair[int, int]](), list, xf.Parts(3))), allPairs(kind, as, bs, match))
			testkit.Equal(t, len(testkit.Must(testkit.Pull(got.Pull()))), len(allPairs(kind, as, bs, match)))
		}
		keyOrFail := func(v int) (K, error) { return key(v), nil }
		for _, kind := range []merge.Kind{merge.Inner, merge.Left, merge.Right, merge.Full} {
			joins(kind, merge.HashJoin(kind, source.Slice(as), source.Slice(bs), key, key))
			if !of.inMemory {
				joins(kind, spill.Join(kind, source.Slice(as), source.Slice(bs), keyOrFail, keyOrFail))
			}
		}
		keyAndTime := func(v int) (K, time.Time) { return key(v), second(v) }
		for _, p := range testkit.Must(source.Collect(merge.AsOf(source.Slice(values[14:]), source.Slice(values[:14]), keyAndTime, keyAndTime))) {
			testkit.Equal(t, lo.Ternary(p.HasRight, p.Right, absent), lo.Ternary(match(p.Left, p.Left), classOf(p.Left)*2+1, absent))
		}
		if of.inMemory {
			return
		}

		spilled := testkit.Must(source.Collect(spill.GroupBy(src, keyOrFail, rf.Collect[int](), spill.Memory(1), spill.Dir(t.TempDir()))))
		testkit.Equal(t, slices.SortedFunc(slices.Values(results(spilled)), byFirst), classes)
		testkit.Equal(t, slices.Sorted(spill.DistinctBy(src, keyOrFail).MustSeq()), firsts(classes))
		both := rf.Both(grouped, sizes)
		acc := both.Start()
		testkit.NoError(t, source.Slice(values[:21]).Reduce(acc.Step))
		acc = testkit.Must(both.Resume(testkit.Must(acc.MarshalBinary())))
		testkit.NoError(t, source.Slice(values[21:]).Reduce(acc.Step))
		resumed := testkit.Must(acc.Result())
		testkit.Equal(t, results(resumed.A), classes)
		testkit.Equal(t, resumed.B, wantSizes)
	})
}

func pairText(p merge.Pair[int, int]) string {
	return lo.Ternary(p.HasLeft, strconv.Itoa(p.Left), "") + ":" + lo.Ternary(p.HasRight, strconv.Itoa(p.Right), "")
}

// allPairs returns the pairs of a join as sorted texts.
func allPairs(kind merge.Kind, as, bs []int, match func(a, b int) bool) (out []string) {
	for _, a := range as {
		partners := lo.Filter(bs, func(b, _ int) bool { return match(a, b) })
		for _, b := range partners {
			out = append(out, fmt.Sprintf("%d:%d", a, b))
		}
		if len(partners) == 0 && (kind == merge.Left || kind == merge.Full) {
			out = append(out, fmt.Sprintf("%d:", a))
		}
	}
	for _, b := range bs {
		if !lo.SomeBy(as, func(a int) bool { return match(a, b) }) && (kind == merge.Right || kind == merge.Full) {
			out = append(out, fmt.Sprintf(":%d", b))
		}
	}
	slices.Sort(out)
	return out
}

func TestANullMayComeAnywhereInASortedJoin(t *testing.T) {
	// Every choice of NULLs among these elements, whose keys are in order.
	as, bs := []int{0, 2, 3, 6}, []int{2, 3, 4, 6, 7}
	for nulls := range 1 << (len(as) + len(bs)) {
		leftKey := func(a int) *int { return lo.Ternary(nulls>>slices.Index(as, a)&1 == 1, nil, new(key(a))) }
		rightKey := func(b int) *int { return lo.Ternary(nulls>>(len(as)+slices.Index(bs, b))&1 == 1, nil, new(key(b))) }
		match := func(a, b int) bool { return leftKey(a) != nil && rightKey(b) != nil && key(a) == key(b) }
		for _, kind := range []merge.Kind{merge.Inner, merge.Full} {
			pairs := merge.JoinFunc(kind, source.Slice(as), source.Slice(bs), leftKey, rightKey, func(a, b *int) int { return cmp.Compare(*a, *b) })
			testkit.Equal(t, slices.Sorted(slices.Values(testkit.Must(xf.Into(pairs, xf.Map(pairText))))), allPairs(kind, as, bs, match))
		}
	}
	optional := func(v int) *int { return lo.Ternary(v < 0, nil, &v) }
	unsorted := merge.JoinFunc(merge.Inner, source.Of(2, -1, 1), source.Of(1), optional, optional, func(a, b *int) int { return *a - *b })
	testkit.Is(t, testkit.Err(source.Collect(unsorted)), merge.ErrUnsorted, `element 3 has "1" after "2"`)
}

func TestBothFieldsOfAnAmbiguousColumnCount(t *testing.T) {
	merged := xf.Map(func(ids [2]string) table.Row {
		return table.Merge(table.NewRow([]string{"id"}, ids[:1]), table.NewRow([]string{"id"}, ids[1:]))
	})
	ids := source.Of([2]string{"1", "2"}, [2]string{"3", "2"}, [2]string{"2", "2"}, [2]string{"1", "2"})
	testkit.Equal(t, testkit.Must(xf.Transduce(ids, merged, rf.CountDistinct[table.Row]())), 3)
}

func TestSpillSortsNullFirst(t *testing.T) {
	optional := func(v int) (*int, error) { return lo.Ternary(v == 9, nil, &v), nil }
	testkit.Equal(t, testkit.Must(source.Collect(spill.SortBy(source.Of(1, 9, -1), optional))), []int{9, -1, 1})
}

func TestReplaceRefusesTwoReplacementsForOneKey(t *testing.T) {
	testkit.Misuses(t, map[string]func(){"xf.Replace: two keys are equal": func() { xf.Replace(map[*int]*int{new(1): new(2), new(1): new(3)}) }})
}

func TestComparingKeysAllocatesNothing(t *testing.T) {
	all := []disguise{disguised(1, 0), disguised(1, 1), disguised(2, 0)}
	key := func(v int) disguise { return all[v%3] }
	src := merge.HashJoin(merge.Inner, source.Range(0, 100_000), source.Range(0, 3), key, key)
	stages := xf.Comp3(xf.Map(func(p merge.Pair[int, int]) disguise { return key(p.Left) }), xf.Replace(map[disguise]disguise{all[0]: all[1]}), xf.Dedupe[disguise]())
	if size := testkit.Allocated(func() { testkit.Equal(t, testkit.Must(xf.Transduce(src, stages, rf.CountDistinct[disguise]())), 2) }); size > 50_000 {
		t.Errorf("the run allocated %d bytes", size)
	}
}
