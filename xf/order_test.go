package xf_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A diary records what its stages are asked to do.
type diary []string

func (d *diary) note(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }
func (d *diary) String() string                  { return strings.Join(*d, " ") }

// stage passes elements on, and emits flushed at the end unless that is 0.
func (d *diary) stage(name string, flushed int, step func(int) error) xf.Pullable[int, int] {
	return xf.New(func() xf.Machine[int, int] {
		return xf.Machine[int, int]{
			Step:  func(v int) (int, bool, error) { d.note("%s%d", name, v); return v, true, step(v) },
			Flush: func() (int, bool, error) { d.note("flush-%s", name); return flushed, flushed != 0, nil },
			Close: func() error { d.note("close-%s", name); return nil },
		}
	})
}

func TestOrderOfEffects(t *testing.T) {
	const closes = " close-a close-b close-c"
	for _, tc := range []struct {
		reason string
		b      func(int) error
		want   string
	}{
		{"exhausted", failOn(0, nil), "a1 b1 c1 a2 b2 c2 flush-a b7 c7 flush-b c8 flush-c"},
		{"a stop skips the flushes before it", failOn(1, rf.ErrStop), "a1 b1 c1 flush-b c8 flush-c"},
		{"a stop during a flush", failOn(7, rf.ErrStop), "a1 b1 c1 a2 b2 c2 flush-a b7 c7 flush-b c8 flush-c"},
		{"no flush after a failure", failOn(2, io.EOF), "a1 b1 c1 a2 b2"},
		{"a failure during a flush", failOn(7, io.EOF), "a1 b1 c1 a2 b2 c2 flush-a b7"},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			var d diary
			s := xf.CompPull3(d.stage("a", 7, failOn(0, nil)), d.stage("b", 8, tc.b), d.stage("c", 0, failOn(0, nil)))
			src := source.Of(1, 2)
			for _, drive := range []func() error{
				func() error { return testkit.Err(xf.Into(src, s)) },
				func() error { return testkit.Err(testkit.Pull[int](source.Through(src, s).Pull())) },
				func() error { return testkit.Err(rf.Reduce(src, xf.Before(s, rf.Count[int]()))) },
				func() error { r := xf.Start(s, failOn(0, nil)); _, _ = r.Step(1), r.Step(2); return r.Finish() },
			} {
				d = nil
				err := drive()
				testkit.Equal(t, d.String(), tc.want+closes)
				testkit.Equal(t, err != nil, strings.Contains(tc.reason, "failure"))
			}
		})
	}
}

func TestFusionKeepsTheOrderOfEffects(t *testing.T) {
	var calls []string
	tap := func(name string) xf.Pullable[int, int] {
		return xf.Tap(func(v int) { calls = append(calls, fmt.Sprint(name, v)) })
	}
	odd := xf.Filter(func(v int) bool { calls = append(calls, fmt.Sprint("p", v)); return v%2 == 1 })
	src := source.Of(1, 2, 3, 4)
	for want, s := range map[string]xf.Pullable[int, int]{
		"f1 p1 g1 f2 p2 f3 p3 g3": xf.CompPull3(tap("f"), odd, tap("g")),
		"p1 g1 p2 p3 g3":          xf.CompPull(odd, tap("g")),
	} {
		for _, from := range []source.Source[int]{
			source.Through(src, s), source.Through(source.WithContext(t.Context(), src), s), merge.Interleave(source.Through(src, s)),
		} {
			calls = nil
			testkit.Equal(t, testkit.Must(xf.Into(from, xf.Take[int](2))), []int{1, 3})
			testkit.Equal(t, strings.Join(calls, " "), want)
		}
	}
}
