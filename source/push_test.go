package source_test

import (
	"context"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A loop is a user's own type that can only be pushed.
type loop func(step func(int) error) error

func (l loop) Reduce(step func(int) error) error { return l(step) }

// The two sides give different elements here, to show which one is read.
func TestWhichSideOfWithPushIsRead(t *testing.T) {
	whole := source.New(func() (source.Cursor[int], error) { return source.Of(1).Pull(), nil })
	own := loop(source.Of(2).Reduce)
	splitting := source.WithSplit(source.Of(2), func(int) ([]source.Source[int], error) { return []source.Source[int]{source.Of(3)}, nil })
	for _, c := range []struct {
		src    source.Source[int]
		folded int
	}{
		{source.WithPush(whole, own), 2},
		{source.WithPush(source.Of(1), own), 1},
		{source.WithPush(whole, splitting), 3},
	} {
		src := source.Through(c.src, xf.Identity[int]())
		testkit.Equal(t, testkit.Must(testkit.Pull[int](src.Pull())), []int{1})
		testkit.Equal(t, testkit.Must(source.Collect(src)), []int{2})
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), rf.Collect[int]())), []int{c.folded})
	}
	testkit.Says(t, testkit.Panic(func() { source.WithPush(whole, nil) }), "source.WithPush", "nil source")
}

func TestWithPushKeepsTheRulesOfARun(t *testing.T) {
	var ledger testkit.Ledger
	heedless := loop(func(step func(int) error) error {
		release := ledger.Open()
		defer func() { _ = release() }()
		_, _, _ = step(1), step(2), step(3)
		return nil
	})
	src := source.WithPush(source.Of(1, 2, 3), heedless)
	gives(t, src, 1, 2, 3)
	for _, way := range ways(src) {
		testkit.EveryExit(t, ledger.Count, way)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	src = source.Concat(source.WithPush(source.WithContext(ctx, source.Of(1, 2, 3)), heedless), source.Of(4))
	var got []int
	testkit.Same(t, src.Reduce(func(v int) error { got = append(got, v); cancel(); return nil }), context.Canceled)
	testkit.Equal(t, got, []int{1})
}

func TestCollectGivesNothingAfterAFailure(t *testing.T) {
	got, err := source.Collect(source.JSONLines[int](source.Text("1\nbad\n")))
	at(t, err, 2, "bad")
	testkit.Equal(t, len(got), 0)
	testkit.Says(t, testkit.Panic(func() { _, _ = source.Collect[int](nil) }), "source.Collect")
}
