package xftest_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var input = []int{3, 1, 4, 1, 5, 9}

// summing returns the stage of running sums, with its state where total says.
func summing(total func() *int) xf.Pullable[int, int] {
	return xf.New(func() xf.Machine[int, int] {
		sum := total()
		return xf.Machine[int, int]{Step: func(v int) (int, bool, error) {
			*sum += v
			return *sum, true, nil
		}}
	})
}

func stepping(step func(v int, emit func(int) error) error) xf.Transducer[int, int] {
	return xf.NewExpanding(func(emit func(int) error) xf.Sink[int] {
		return xf.Sink[int]{Step: func(v int) error { return step(v, emit) }}
	})
}

func TestFaultyStagesAreCaught(t *testing.T) {
	var shared int
	for _, tc := range []struct {
		reason string
		stage  xf.Transducer[int, int]
		want   string
	}{
		{"state outlives a run", summing(func() *int { return &shared }), "a second run differs"},
		{"shared state is reset by each start", summing(func() *int { shared = 0; return &shared }), "two runs at once"},
		{"false Stateless", summing(func() *int { return new(int) }).Stateless(), "remove Stateless()"},
		{"Stateless with a flush", xf.TakeLast[int](2).Stateless(), "its Flush emits"},
		{"emits after a stop", stepping(func(v int, emit func(int) error) error { _ = emit(v); return emit(v) }), "emits again after"},
		{"ignores emit's error", stepping(func(v int, emit func(int) error) error { _ = emit(v); return nil }), "ignores the error from emit"},
		{"wraps a stop", stepping(func(v int, emit func(int) error) error {
			if err := emit(v); err != nil {
				return fmt.Errorf("mine: %w", err)
			}
			return nil
		}), "never wrap rf.ErrStop"},
		{"emits from Close", xf.NewExpanding(func(emit func(int) error) xf.Sink[int] {
			return xf.Sink[int]{Step: emit, Close: func() error { _ = emit(0); return nil }}
		}), "outside Step and Flush"},
		{"fails", xf.Check(func(int) error { return io.ErrClosedPipe }), "fails on the input"},
	} {
		t.Run(tc.reason, func(t *testing.T) { testkit.Says(t, xftest.CheckStage(tc.stage, input), tc.want) })
	}
}

func TestAnEmptyInputIsRefused(t *testing.T) {
	testkit.Says(t, xftest.CheckStage(xf.Identity[int](), nil), "the input is empty")
	testkit.Says(t, xftest.CheckReducer(rf.Count[int](), nil), "the input is empty")
}

func TestOverwrittenBuffersAreCaught(t *testing.T) {
	type box struct{ p *int } // which prints the same whatever it points to
	slices := xf.New(func() xf.Machine[int, []int] {
		buf := make([]int, 1)
		return xf.Machine[int, []int]{Step: func(v int) ([]int, bool, error) { buf[0] = v; return buf, true, nil }}
	})
	boxes := xf.New(func() xf.Machine[int, box] {
		p := new(int)
		return xf.Machine[int, box]{Step: func(v int) (box, bool, error) { *p = v; return box{p}, true, nil }}
	})
	const want = "changed after it had been emitted"
	testkit.Says(t, xftest.CheckStage(slices, input), want)
	testkit.Says(t, xftest.CheckStage(boxes, input), want)
	testkit.Says(t, xftest.CheckSource(source.Through(source.Of(1, 2), slices), [][]int{{1}, {2}}), want)
}

// counter gives 1 and 2, and starts over after its end if it rewinds.
type counter struct {
	n       *int
	rewinds bool
}

func (c counter) Close() error { return nil }
func (c counter) Next() (int, bool, error) {
	if *c.n++; *c.n <= 2 {
		return *c.n, true, nil
	}
	if c.rewinds {
		*c.n = 0
	}
	return 0, false, nil
}

type overlapping struct{ source.Source[int] }

func (overlapping) Split(int) ([]rf.Reducible[int], error) {
	return []rf.Reducible[int]{source.Of(1, 2, 2)}, nil
}

type deaf struct{ source.Source[int] }

func (deaf) Reduce(step func(int) error) error { _ = step(1); return step(2) }

func TestFaultySourcesAreCaught(t *testing.T) {
	from := func(open func() counter) source.Source[int] {
		return source.New(func() (source.Cursor[int], error) { return open(), nil })
	}
	var spent, reset int
	for _, tc := range []struct {
		reason string
		src    source.Source[int]
		want   string
	}{
		{"other elements", source.Of(1, 3), "other elements than are wanted"},
		{"no end", source.Repeat(1), "other elements than are wanted"},
		{"state outlives a run", from(func() counter { return counter{n: &spent} }), "a second run differs"},
		{"shared state is reset by each open", from(func() counter { reset = 0; return counter{n: &reset} }), "two cursors at once"},
		{"goes on after its end", from(func() counter { return counter{new(int), true} }), "goes on after its end"},
		{"parts overlap", overlapping{source.Of(1, 2)}, "differ from a serial run"},
		{"ignores its step's error", deaf{source.Of(1, 2)}, "goes on after its step"},
		{"runs only once", source.JSONLines[int](source.Reader(strings.NewReader("1\n2"))), "takes many runs"},
	} {
		t.Run(tc.reason, func(t *testing.T) { testkit.Says(t, xftest.CheckSource(tc.src, []int{1, 2}), tc.want) })
	}
	testkit.NoError(t, xftest.CheckSource(from(func() counter { return counter{n: new(int)} }), []int{1, 2}))
}

func TestFaultyReducersAreCaught(t *testing.T) {
	from := func(n int) func() int { return func() int { return n } }
	add := func(a, b int) int { return a + b }
	calls := 0
	for _, tc := range []struct {
		reason string
		r      rf.Reducer[int, int]
		want   string
	}{
		{"state outlives a run", rf.New(from(0), func(int, int) int { calls++; return calls }), "a second run differs"},
		{"combine is not associative", rf.New(from(0), add).WithCombine(func(a, b int) int { return a - b }), "not associative"},
		{"init is not neutral", rf.New(from(1), add).WithCombine(add), "neutral value"},
		{"fails", rf.Each(func(int) error { return io.ErrClosedPipe }), "fails on the first 6"},
	} {
		t.Run(tc.reason, func(t *testing.T) { testkit.Says(t, xftest.CheckReducer(tc.r, input), tc.want) })
	}

	shared := map[int]int{}
	tally := rf.New(func() map[int]int { return shared }, func(m map[int]int, v int) map[int]int { m[v]++; return m })
	testkit.Says(t, xftest.CheckReducer(tally, input), "changes the result of the first")
}

// A total is the state of a reducer, with methods that store it in the way that its type argument names.
type total[Fault any] struct {
	sum, count int
	_          func() // without which the fields would be copied, and the methods not called
}

type (
	sound      struct{}
	dropsCount struct{}
	resets     struct{}
	unreadable struct{}
	refuses    struct{}
)

func (s *total[Fault]) MarshalBinary() ([]byte, error) {
	data := []byte{byte(s.sum), byte(s.count)}
	switch any(*new(Fault)).(type) {
	case dropsCount:
		data[1] = 0
	case resets:
		s.count = 0
	case unreadable:
		data = data[:1]
	case refuses:
		return nil, errors.ErrUnsupported
	}
	return data, nil
}

func (s *total[Fault]) UnmarshalBinary(data []byte) error {
	if len(data) < 2 {
		return io.ErrUnexpectedEOF
	}
	s.sum, s.count = int(data[0]), int(data[1])
	return nil
}

func checkTotal[Fault any]() error {
	add := func(a, b total[Fault]) total[Fault] {
		return total[Fault]{sum: a.sum + b.sum, count: a.count + b.count}
	}
	step := func(s total[Fault], v int) total[Fault] { return add(s, total[Fault]{sum: v, count: 1}) }
	r := rf.New(func() total[Fault] { return total[Fault]{} }, step).WithCombine(add)
	return xftest.CheckReducer(rf.GroupBy(func(v int) int { return v % 2 }, r), input)
}

func TestAStateThatIsStoredWronglyIsCaught(t *testing.T) {
	testkit.NoError(t, checkTotal[sound]())
	testkit.NoError(t, checkTotal[refuses]())
	testkit.Says(t, checkTotal[dropsCount](), "after 1 of the inputs", "the resumed run gives another result", "MarshalBinary must write every field", "count")
	testkit.Says(t, checkTotal[resets](), "the run itself gives another result")
	testkit.Says(t, checkTotal[unreadable](), "cannot be resumed")
}
