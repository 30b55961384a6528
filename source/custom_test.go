package source_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestACursorThatWasBegunIsNotReplayed(t *testing.T) {
	lines := []string{"header", "a", "b"}
	for _, inner := range []source.Source[string]{source.Slice(lines), source.Lines(source.Text(strings.Join(lines, "\n")))} {
		src := source.New(func() (source.Cursor[string], error) {
			c := inner.Pull()
			_, _, err := c.Next()
			return c, err
		})
		gives(t, src, "a", "b")
		for name, drive := range drivers(t.Context(), src) {
			testkit.Equal(t, fmt.Sprint(name, testkit.Must(drive())), name+"[a b]")
		}
	}
}

func TestWithSplit(t *testing.T) {
	split := func(parts ...source.Source[int]) source.Source[int] {
		return source.WithSplit(source.Range(0, 4), func(n int) ([]source.Source[int], error) { return lo.Ternary(n == 1, nil, parts), nil })
	}
	gives(t, split(source.Of(0, 1), source.Of(2, 3)), 0, 1, 2, 3)
	gives(t, split(), 0, 1, 2, 3)
	stopping := split(source.Through(source.Of(7, 8), xf.Take[int](1)), source.Of(9))
	testkit.Equal(t, testkit.Must(drivers(t.Context(), stopping)["Fold"]()), []int{7})
	testkit.Same(t, testkit.Must(stopping.(rf.Splitter[int]).Split(2))[0].Reduce(func(int) error { return nil }), rf.ErrStop)

	failing := source.WithSplit(source.Of(1), func(int) ([]source.Source[int], error) { return nil, io.EOF })
	testkit.Same(t, testkit.Err(drivers(t.Context(), failing)["Fold"]()), io.EOF)
}

type blaming struct {
	source.Cursor[int]
	blame func(error) error
}

func (b blaming) Blame(err error) error { return b.blame(err) }

func TestBlamer(t *testing.T) {
	with := func(blame func(error) error) source.Source[int] {
		return source.New(func() (source.Cursor[int], error) { return blaming{source.Range(0, 100).Pull(), blame}, nil })
	}
	src := with(func(err error) error { return &source.Error{Name: "mine", Line: 7, Err: err} })
	for way, drive := range ways(src) {
		if way != "ranged" {
			at(t, drive(func() error { return testkit.ErrBoom }), 7, "")
			at(t, drive(func() error { return &source.Error{Line: 2, Err: testkit.ErrBoom} }), 2, "")
		}
	}
	fail := xf.Check(func(int) error { return testkit.ErrBoom })
	testkit.Same(t, testkit.Err(xf.Into(src, xf.Parallel(1, fail))), testkit.ErrBoom)
	testkit.Same(t, testkit.Err(xf.Into(with(func(error) error { return nil }), fail)), testkit.ErrBoom)

	c := source.Lines(source.Text("a\nb\n")).Pull()
	_, _, _ = c.Next()
	at(t, c.(source.Blamer).Blame(testkit.ErrBoom), 1, "a")
	testkit.NoError(t, c.Close())
}

type doubled struct{ source.Source[int] }

func (d doubled) Reduce(step func(int) error) error {
	return d.Source.Reduce(func(v int) error { return step(2 * v) })
}

func TestAnEmbeddersReduceIsUsed(t *testing.T) {
	testkit.Equal(t, testkit.Must(source.Collect[int](doubled{source.Of(1, 2)})), []int{2, 4})
}
