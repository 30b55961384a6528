package xf_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// badSecondLine returns lines of rising numbers, of which the second is "BAD".
func badSecondLine(t *testing.T) source.Source[string] {
	return source.Lines(source.File(testkit.File(t, "in.txt", "1\nBAD\n3\n4\n5\n6\n7\nfooter\n")))
}

// holdingStages hold elements back, and emit each within a few steps.
func holdingStages() []xf.Transducer[string, string] {
	same := func(s string) string { return s }
	at := func(s string) time.Time {
		return time.Unix(int64(slices.Index(strings.Fields("1 BAD 3 4 5 6 7 footer"), s)), 0)
	}
	joined := xf.Map(func(s []string) string { return strings.Join(s, "") })
	lines := rf.Collect[string]()
	return []xf.Transducer[string, string]{
		xf.DropLast[string](1),
		xf.CompPull(xf.PartitionAll[string](3), joined),
		xf.CompPull(xf.Window[string](3, 3), joined),
		xf.CompPull(xf.PartitionBy(same), joined),
		xf.CompPull3(xf.GroupAdjacent(same, lines), xf.Map(func(e lo.Entry[string, []string]) []string { return e.Value }), joined),
		xf.ByKey(func(string) bool { return true }, xf.DropLast[string](1)),
		xf.Reorder(at, time.Second, nil),
		xf.Comp3(xf.TimeWindows(at, time.Second, time.Second, lines), xf.Map(func(s xf.Span[[]string]) []string { return s.Value }), joined),
		xf.Comp3(xf.Sessions(same, at, time.Second, lines), xf.Map(func(e lo.Entry[string, xf.Span[[]string]]) []string { return e.Value.Value }), joined),
		xf.New(func() xf.Machine[string, string] {
			var held string
			swap := func(s string) (out string, ok bool, err error) {
				out, held = held, s
				return out, out != "", nil
			}
			return xf.Machine[string, string]{Step: swap, Flush: func() (string, bool, error) { return swap("") }}
		}),
		xf.NewExpanding(func(emit func(string) error) xf.Sink[string] {
			held := "0"
			return xf.Sink[string]{Flush: func() error { return emit(held) }, Step: func(s string) error {
				defer func() { held = s }()
				return emit(held)
			}}
		}),
	}
}

func TestAFailureAfterAStageThatHoldsElementsBackBlamesNoRecord(t *testing.T) {
	lines, parse := badSecondLine(t), xf.TryMap(strconv.Atoi)
	for _, holding := range holdingStages() {
		stages := xf.Comp(holding, parse)
		runs := map[string]error{
			"pushed":              testkit.Err(xf.Into(lines, stages)),
			"before a reducer":    testkit.Err(rf.Reduce(lines, xf.Before(stages, rf.Count[int]()))),
			"in a group":          testkit.Err(rf.Reduce(lines, rf.GroupBy(func(string) int { return 0 }, xf.Before(stages, rf.Count[int]())))),
			"in a user's source":  testkit.Err(xf.Into(usersLines{lines}, stages)),
			"in an eduction":      testkit.Err(xf.Into(xf.Eduction(lines, holding), parse)),
			"pulled by coroutine": testkit.Err(testkit.Pull[int](source.FromPush(xf.Eduction(lines, stages)).Pull())),
			"traced":              testkit.Err(xf.Into(lines, xf.Trace(stages))),
		}
		if p, ok := holding.(xf.Pullable[string, string]); ok {
			runs["pulled"] = testkit.Err(testkit.Pull[int](source.Through(lines, xf.CompPull(p, parse)).Pull()))
			runs["pulled in two steps"] = testkit.Err(testkit.Pull[int](source.Through(source.Through(lines, p), parse).Pull()))
		}
		for how, err := range runs {
			e, ok := errors.AsType[*source.Error](err)
			if !ok || !e.AtOrBefore || e.Record != "" || e.Line < 2 || !errors.Is(err, strconv.ErrSyntax) ||
				!strings.HasPrefix(new(*e).Error(), fmt.Sprintf("at or before %s:%d: ", e.Name, e.Line)) {
				t.Errorf("%v, %s: got %v as %#v", holding, how, err, e)
			}
		}
	}
}

func TestAChunkBlamesNoRecord(t *testing.T) {
	parse := rf.Each(func(chunk []string) error { return testkit.Err(strconv.Atoi(chunk[1])) })
	_, err := rf.Reduce(badSecondLine(t), rf.Chunked(3, rf.Collect[string](), parse))
	testkit.Says(t, err, "at or before ", "in.txt:3: ")
}

// blamesSecondLine checks that err names the line "BAD" exactly.
func blamesSecondLine(t *testing.T, err error) {
	t.Helper()
	if e, ok := errors.AsType[*source.Error](err); !ok || e.Line != 2 || e.Record != "BAD" || strings.Contains(err.Error(), "at or before") {
		t.Errorf("got %v as %#v", err, e)
	}
}

func TestAFailureBeforeAStageThatHoldsElementsBackKeepsItsRecord(t *testing.T) {
	lines, check := badSecondLine(t), xf.Check(func(s string) error { return testkit.Err(strconv.Atoi(s)) })
	for _, holding := range holdingStages() {
		blamesSecondLine(t, testkit.Err(xf.Into(lines, xf.Comp(check, holding))))
		blamesSecondLine(t, testkit.Err(xf.Fold(context.Background(), lines, check, rf.InOrder(xf.Before(holding, rf.Count[string]())))))
		if p, ok := holding.(xf.Pullable[string, string]); ok {
			blamesSecondLine(t, testkit.Err(testkit.Pull[string](source.Through(lines, xf.CompPull(check, p)).Pull())))
		}
	}
}

func TestACaughtFailureDoesNotBlurTheNextPosition(t *testing.T) {
	failing := xf.CompPull(xf.PartitionAll[string](1), xf.Check(func([]string) error { return testkit.ErrBoom }))
	check := xf.Check(func(s string) error { return testkit.Err(strconv.Atoi(s)) })
	caught := xf.Catch(failing, func(string, error) error { return nil })
	blamesSecondLine(t, testkit.Err(xf.Into(badSecondLine(t), xf.Comp(check, caught))))
}

func TestAPositionOfYourOwnStaysExact(t *testing.T) {
	own := rf.Each(func([]string) error {
		return &source.Error{Name: "in.txt", Line: 2, Record: "BAD", Err: testkit.ErrBoom}
	})
	blamesSecondLine(t, testkit.Err(xf.Transduce(badSecondLine(t), xf.PartitionAll[string](3), own)))
}

// usersLines is a user's Reducible that wraps a file.
type usersLines struct{ lines source.Source[string] }

func (u usersLines) Reduce(step func(string) error) error { return u.lines.Reduce(step) }

// stored is not on the heap, which a weak pointer must allow for.
var stored = &source.Error{Name: "in.txt", Line: 2, Err: testkit.ErrBoom}

func TestAnErrorWithNoRecordIsStillExact(t *testing.T) {
	testkit.Equal(t, stored.Error(), "in.txt:2: boom")
}
