package xf_test

import (
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func decade(n int) int { return n / 10 }

// entriesOf pairs up keys and values.
func entriesOf(flat ...int) []lo.Entry[int, int] {
	return lo.Map(lo.Chunk(flat, 2), func(pair []int, _ int) lo.Entry[int, int] { return lo.Entry[int, int]{Key: pair[0], Value: pair[1]} })
}

// emits checks that a stage keeps the rules, and what it gives when pushed and pulled.
func emits[B any](t *testing.T, s xf.Pullable[int, B], input []int, want []B) {
	t.Helper()
	got, err := xf.Into(source.Slice(input), s)
	testkit.NoError(t, err)
	testkit.Equal(t, got, want)
	if len(input) > 0 {
		testkit.NoError(t, xftest.CheckStage(s, input))
	}
	testkit.NoError(t, xftest.CheckSource(source.Through(source.Slice(input), s), want))
}

func TestGroupAdjacent(t *testing.T) {
	input := []int{1, 2, 11, 12, 13, 3, 25}
	emits(t, xf.GroupAdjacent(decade, rf.Sum[int]()), input, entriesOf(0, 3, 1, 36, 0, 3, 2, 25))
	emits(t, xf.GroupAdjacent(decade, rf.First[int]()), input, entriesOf(0, 1, 1, 11, 0, 3, 2, 25))
	emits(t, xf.GroupAdjacent(decade, rf.Sum[int]()), nil, nil)
	batches := xf.Before(xf.PartitionAll[int](2), rf.Count[[]int]())
	emits(t, xf.GroupAdjacent(decade, batches), input, entriesOf(0, 1, 1, 2, 0, 1, 2, 1))
	_, err := xf.Fold(t.Context(), source.Slice(input), xf.GroupAdjacent(decade, rf.Sum[int]()), rf.Count[lo.Entry[int, int]]())
	testkit.Is(t, err, xf.ErrNotParallel, "GroupAdjacent")
}

func TestGroupAdjacentUnderCatch(t *testing.T) {
	ignore := func(int, error) error { return nil }
	leastOdd := xf.GroupAdjacent(decade, xf.Before(xf.Filter(func(n int) bool { return n%2 == 1 }), rf.Min[int]()))
	input := []int{1, 72, 74, 21, 23}
	testkit.Is(t, testkit.Err(xf.Into(source.Slice(input), leastOdd)), rf.ErrEmpty, "7", "OrElse")
	caught := xf.Catch(leastOdd, ignore)
	testkit.Equal(t, testkit.Must(xf.Into(source.Slice(input), caught)), entriesOf(0, 1, 2, 21))
	testkit.NoError(t, xftest.CheckSource(source.Through(source.Slice(input), caught), entriesOf(0, 1, 2, 21)))

	// A group whose reducer has failed has no result, and the others are unharmed.
	picky := xf.GroupAdjacent(decade, rf.Each(func(n int) error { return lo.Ternary(n == 12, testkit.ErrBoom, nil) }))
	testkit.Equal(t, testkit.Must(xf.Into(source.Of(1, 11, 12, 13, 21, 22), xf.Catch(picky, ignore))), entriesOf(0, 1, 2, 2))
}

func TestGroupAdjacentClosesOnEveryExit(t *testing.T) {
	type entry = lo.Entry[int, int]
	input := []int{1, 2, 11, 12, 21}
	exits := map[string]func() error{
		"none":    func() error { return nil },
		"stop":    func() error { return rf.ErrStop },
		"failure": func() error { return testkit.ErrBoom },
		"panic":   func() error { panic(testkit.ErrBoom) },
	}
	for name, exit := range exits {
		for _, place := range []string{"before", "inside", "after"} {
			for at := range 3 {
				calls, opened, closed := 0, 0, 0
				visit := func(here string) error {
					if here != place {
						return nil
					}
					if calls++; calls == at+1 {
						return exit()
					}
					return nil
				}
				resource := xf.New(func() xf.Machine[int, int] {
					opened++
					return xf.Machine[int, int]{
						Step:  func(n int) (int, bool, error) { return n, true, nil },
						Close: func() error { closed++; return nil },
					}
				})
				each := xf.Before(resource, rf.Each(func(int) error { return visit("inside") }))
				stages := xf.Comp(xf.TryMap(func(n int) (int, error) { return n, visit("before") }), xf.GroupAdjacent(decade, each))
				var err error
				panicked := testkit.Panic(func() {
					_, err = xf.Transduce(source.Slice(input), stages, rf.Each(func(entry) error { return visit("after") }))
				})
				if opened != closed {
					t.Errorf("%s %s, at %d: got %d groups closed, want %d", name, place, at, closed, opened)
				}
				switch name {
				case "panic":
					testkit.Is(t, panicked, testkit.ErrBoom)
				case "failure":
					testkit.Is(t, err, testkit.ErrBoom)
				case "none":
					testkit.Equal(t, opened, 3)
				}
			}
		}
	}
}

func TestPartitionBefore(t *testing.T) {
	s := xf.PartitionBefore(func(n int) bool { return n == 0 })
	emits(t, s, []int{1, 2, 0, 3, 0, 0, 4}, [][]int{{1, 2}, {0, 3}, {0}, {0, 4}})
	emits(t, s, []int{0, 1, 0}, [][]int{{0, 1}, {0}})
	emits(t, s, nil, nil)
}

func TestMisusedGroupingStagesPanicByName(t *testing.T) {
	testkit.Misuses(t, map[string]func(){
		"xf.GroupAdjacent: nil": func() { xf.GroupAdjacent[int, int](nil, rf.Count[int]()) },
		"xf.GroupAdjacent":      func() { xf.GroupAdjacent(decade, rf.Reducer[int, int]{}) },
		"xf.PartitionBefore":    func() { xf.PartitionBefore[int](nil) },
	})
}
