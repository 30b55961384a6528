package source_test

import (
	"context"
	"errors"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// inTens gives the numbers below 95, and has those up to the next multiple of ten at hand.
type inTens struct{ next, calls *int }

var _ source.BufferedCursor[int] = inTens{}

func (c inTens) Next() (int, bool, error) {
	*c.calls++
	*c.next++
	return *c.next - 1, *c.next <= 95, nil
}

func (c inTens) Buffered() []int       { return lo.Range(min((*c.next+9)/10*10, 95))[*c.next:] }
func (c inTens) Discard(n int)         { *c.next += n }
func (c inTens) Close() error          { return nil }
func (c inTens) Blame(err error) error { return &source.Error{Name: "tens", Line: *c.next, Err: err} }

func TestABufferedCursor(t *testing.T) {
	testkit.NoError(t, xftest.CheckSource(source.New(func() (source.Cursor[int], error) { return inTens{new(int), new(int)}, nil }), lo.Range(95)))

	calls := 0
	src := source.New(func() (source.Cursor[int], error) { return inTens{new(int), &calls}, nil })
	testkit.Equal(t, testkit.Must(source.Collect(src)), lo.Range(95))
	testkit.Equal(t, calls, 11)

	bad := errors.New("bad")
	_, err := rf.Reduce(src, rf.Each(func(n int) error { return lo.Ternary(n == 44, bad, nil) }))
	testkit.Is(t, err, bad, "tens:45: ")

	ended, end := context.WithCancel(t.Context())
	defer end()
	testkit.Equal(t, testkit.Must(xf.Into(source.Until(ended, src), xf.Tap(func(n int) {
		if n == 44 {
			end()
		}
	}))), lo.Range(45))
}
