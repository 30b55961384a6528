package rf_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestUsingIsOKOnlyIfTheWholeRunIs(t *testing.T) {
	var ends string
	using := func(name string, r rf.Reducer[int, int], endErr error) rf.Reducer[int, int] {
		return rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
			return r, func(ok bool) error { ends += fmt.Sprint(name, ":", ok, " "); return endErr }, nil
		})
	}
	count, empty := rf.Count[int](), xf.Before(xf.Filter(func(int) bool { return false }), rf.Max[int]())
	both := func(a, b rf.Reducer[int, int]) rf.Reducer[int, int] {
		return rf.Finish(rf.Both(a, b), func(lo.Tuple2[int, int]) int { return 1 })
	}
	failing := rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) { return count, nil, io.EOF })
	for _, tc := range []struct {
		reason string
		r      rf.Reducer[int, int]
		want   string
		err    error
	}{
		{"success", both(using("a", count, nil), using("b", rf.First[int](), nil)), "a:true b:true ", nil},
		{"a later sibling has no result", both(using("a", count, nil), empty), "a:false ", rf.ErrEmpty},
		{"the first cannot commit", both(using("a", count, io.EOF), using("b", count, nil)), "a:true b:false ", io.EOF},
		{"the inner one cannot commit", using("out", using("in", count, io.EOF), nil), "in:true out:false ", io.EOF},
		{"the second cannot open", both(using("a", count, nil), failing), "a:false ", io.EOF},
		{"it was never flushed", rf.OrElse(both(empty, using("a", count, nil)), 0), "a:false ", rf.ErrEmpty},
		{"its result is made up", rf.OrElse(using("a", empty, nil), 0), "a:false ", nil},
		{"a later group has no result", rf.Finish(rf.Route(odd, func(odd bool) rf.Reducer[int, int] {
			return map[bool]rf.Reducer[int, int]{true: using("a", count, nil), false: empty}[odd]
		}), func(map[bool]int) int { return 1 }), "a:false ", rf.ErrEmpty},
	} {
		ends = ""
		if _, err := rf.Reduce(source.Slice(digits), tc.r); ends != tc.want || !errors.Is(err, tc.err) {
			t.Errorf("%s: got %q and %v, want %q and %v", tc.reason, ends, err, tc.want, tc.err)
		}
	}
	testkit.Same(t, testkit.Err(rf.Reduce(source.Of[int](), failing)), io.EOF)
	testkit.Same(t, testkit.Err(xf.Fold(t.Context(), source.Of(1), xf.Identity[int](), failing)), io.EOF)
}

func TestUsingEndsOnEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		held := rf.Using(func() (r rf.Reducer[int, int], _ func(bool) error, _ error) {
			if err := trip(); err != nil && err != rf.ErrStop {
				return r, nil, err
			}
			release := ledger.Open()
			return rf.Each(func(int) error { return trip() }), func(bool) error { return release() }, nil
		})
		return testkit.Err(rf.Reduce(source.Slice(digits), rf.Both(held, rf.Route(mod3, func(int) rf.Reducer[int, int] { return held }))))
	})
}

func TestSendEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ch := make(chan int)
	go func() { <-ch; cancel() }()
	testkit.Is(t, testkit.Err(rf.Reduce(source.Repeat(1), rf.Send(ctx, ch))), context.Canceled)
}

func TestWriteJSONLines(t *testing.T) {
	var out strings.Builder
	testkit.Must(rf.Reduce(source.Of("<a>", "two\nlines"), rf.WriteJSONLines[string](&out)))
	testkit.Equal(t, out.String(), "\"<a>\"\n\"two\\nlines\"\n")

	r, w := io.Pipe()
	testkit.NoError(t, r.Close())
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(1), rf.WriteJSONLines[int](w))), io.ErrClosedPipe)
	testkit.Says(t, testkit.Err(rf.Reduce(source.Of(math.NaN()), rf.WriteJSONLines[float64](&out))), "NaN")
}
