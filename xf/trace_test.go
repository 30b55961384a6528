package xf_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestTraceGivesLineStageAndInput(t *testing.T) {
	type order struct {
		City   string
		Amount int
	}
	path := testkit.File(t, "orders.csv", "city,amount\n"+strings.Repeat("Rome,1\n", 249_999)+"Oslo,-3\n"+strings.Repeat("Rome,1\n", 50_000))
	orders := table.Structs[order](source.File(path))
	for cause, fail := range map[string]func() error{
		"out of range":          func() error { return errors.New("out of range") },
		"panic: out of range\n": func() error { panic("out of range") },
	} {
		stages := xf.Trace(xf.Comp3(xf.Identity[order](), xf.TryMap(func(o order) (int, error) {
			if o.Amount < 0 {
				return 0, fail()
			}
			return o.Amount, nil
		}).Named("convert"), xf.Map(double)))
		for _, err := range []error{
			testkit.Err(xf.Transduce(orders, stages, rf.Sum[int]())),
			testkit.Err(xf.Fold(context.Background(), orders, stages, rf.Sum[int](), xf.Parts(7))),
		} {
			if want := path + `:250001: stage "convert" on {Oslo -3}: ` + cause; !strings.HasPrefix(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

// traced returns the message of running t under Trace over the digits.
func traced[B any](t xf.Transducer[int, B]) string {
	return fmt.Sprint(testkit.Err(xf.Into(source.Slice(digits), xf.Trace(t))))
}

func TestTraceNamesTheStageAtFault(t *testing.T) {
	fail := xf.Check(failOn(8, testkit.ErrBoom)).Named("check")
	doubled := xf.CompPull(xf.Map(double), fail)
	failLate := func(flush, closing error) xf.Pullable[int, int] {
		return xf.New(func() xf.Machine[int, int] {
			return xf.Machine[int, int]{
				Step:  func(v int) (int, bool, error) { return v, true, nil },
				Flush: func() (int, bool, error) { return 8, true, flush },
				Close: func() error { return closing },
			}
		}).Named("late")
	}
	for _, c := range [][2]string{
		{traced(doubled), `stage "check" on 8: boom`},
		{traced(xf.Trace(doubled)), `stage "check" on 8: boom`},
		{traced(xf.Measure(new(xf.Meter), doubled)), `stage "check" on 8: boom`},
		{traced(xf.Comp(xf.Take[int](9), xf.Comp(doubled, xf.PartitionAll[int](2)))), `stage "check" on 8: boom`},
		{traced(doubled.Named("both")), `stage "both" on 4: boom`},
		{traced(xf.Parallel(2, doubled).Named("workers")), `stage "workers" on 4: boom`},
		{traced(xf.Parallel(2, xf.Trace(doubled))), `stage "check" on 8: boom`},
		{traced(xf.Comp(xf.Parallel(2, xf.Map(double)), fail)), `stage "check" on 8: boom`},
		{traced(xf.ByKey(odd, xf.Trace(doubled))), `stage "check" on 8: boom`},
		{traced(xf.Catch(doubled, func(int, error) error { return nil })), `<nil>`},
		{traced(xf.Comp(failLate(nil, nil), fail)), `stage "check" on 8: boom`},
		{traced(failLate(testkit.ErrBoom, nil)), `stage "late": boom`},
		{traced(failLate(nil, testkit.ErrBoom)), `stage "late": boom`},
		{traced(xf.Comp(xf.Map(func(int) string { return strings.Repeat("é", 500) }), xf.Check(func(string) error { return testkit.ErrBoom }))),
			`stage "Check" on "` + strings.Repeat("é", 99) + `...: boom`},
	} {
		testkit.Equal(t, c[0], c[1])
	}
}

func TestAStageErrorHasItsParts(t *testing.T) {
	parse := xf.TryMap(func(line []byte) (int, error) { return strconv.Atoi(string(line)) })
	_, err := xf.Into(source.BorrowedLines(source.Text("1\nx\n3\n")), xf.Trace(parse))
	e, _ := errors.AsType[*xf.StageError](err)
	testkit.Equal(t, []any{e.Stage, e.Input}, []any{"TryMap", []byte("x")})
	testkit.Is(t, err, strconv.ErrSyntax)

	crash := xf.Map(func(int) int { panic(testkit.ErrBoom) })
	for _, stages := range []xf.Transducer[int, int]{crash, xf.Parallel(2, crash)} {
		_, err = xf.Into(source.Of(7), xf.Trace(stages))
		testkit.Is(t, err, testkit.ErrBoom, " on 7: panic: ", "trace_test.go")
	}
}

func TestTraceLeavesAloneWhatIsNotAStagesFault(t *testing.T) {
	stages := xf.Trace(xf.Comp3(xf.Map(double), xf.PartitionAll[int](4), xf.Cat[int]()))
	for _, at := range []int{6, 12} { // in a step, and in the flush
		testkit.Same(t, testkit.Err(xf.Transduce(source.Of(3, 1, 1, 4, 6), stages, rf.Each(failOn(at, testkit.ErrBoom)))), testkit.ErrBoom)
		testkit.Same(t, testkit.Panic(func() {
			_, _ = xf.Transduce(source.Of(3, 1, 1, 4, 6), stages, rf.Each(func(v int) error {
				if v == at {
					panic(testkit.ErrBoom)
				}
				return nil
			}))
		}), testkit.ErrBoom)
	}

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	waiting := xf.Check(func(int) error { cancel(); return ctx.Err() })
	testkit.Same(t, testkit.Err(xf.TransduceContext(ctx, source.Of(1), xf.Trace(waiting), rf.Count[int]())), context.Canceled)
}

func TestTraceKeepsTheKindNameAndRules(t *testing.T) {
	stages := xf.CompPull3(xf.Map(double), xf.Take[int](5), xf.PartitionAll[int](2))
	testkit.Equal(t, xf.Trace(stages).String(), stages.String())
	stage(t, xf.Trace(stages), []int{6, 2}, []int{2, 8}, []int{10})
	testkit.NoError(t, xftest.CheckStage(xf.Trace(xf.Parallel(2, xf.Map(double))), digits))
	_, err := xf.Fold(context.Background(), source.Slice(digits), xf.Trace(stages), rf.Count[[]int]())
	testkit.Is(t, err, xf.ErrNotParallel, "Take(5)")
	testkit.Misuses(t, map[string]func(){
		"xf.Trace":   func() { xf.Trace(&stages) },
		"xf.Measure": func() { xf.Measure(nil, stages) },
	})
}
