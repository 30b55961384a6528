package source_test

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestUsersCodeGetsErrorsAsTheyAre(t *testing.T) {
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100)))
	fail := xf.Parallel(1, xf.Check(func(string) error { return testkit.ErrBoom }))
	var seen []error

	group := xf.GroupAdjacent(func(string) int { return 0 }, xf.Before(fail, rf.Count[string]()))
	_, err := xf.Into(lines, xf.Catch(group, func(_ string, err error) error { seen = append(seen, err); return err }))
	seen = append(seen, err)

	watch := xf.NewExpanding(func(emit func(string) error) xf.Sink[string] {
		return xf.Sink[string]{Step: func(s string) error { seen = append(seen, emit(s)); return seen[len(seen)-1] }}
	})
	_, err = xf.Into(lines, xf.Comp(watch, fail))
	seen = append(seen, err, testkit.Err(xf.Into(struct{ rf.Reducible[string] }{lines}, fail)))
	seen = slices.DeleteFunc(seen, func(err error) bool { return err == nil })
	testkit.Equal(t, len(seen), 5)
	for _, err := range seen {
		testkit.Same(t, err, testkit.ErrBoom)
	}
}

func TestAFailureAfterOneThatWasCaughtHasItsLine(t *testing.T) {
	fail := xf.Parallel(1, xf.Check(func(string) error { return io.EOF }))
	group := xf.GroupAdjacent(func(string) int { return 0 }, xf.Before(fail, rf.Count[string]()))
	check := xf.Check(func(s string) error { return lo.Ternary(s == "bad", testkit.ErrBoom, nil) })
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100) + "bad"))
	_, err := xf.Into(lines, xf.Comp(check, xf.Catch(group, func(string, error) error { return nil })))
	testkit.Is(t, err, testkit.ErrBoom, "text:101")
}

func TestManyFailuresToEndAreCheapToPrint(t *testing.T) {
	failing := rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
		return rf.Count[int](), func(bool) error { return errors.New("cannot end") }, nil
	})
	_, err := rf.Reduce(source.Range(0, 10_000), rf.Route(func(v int) int { return v }, func(int) rf.Reducer[int, int] { return failing }))
	var text string
	if bytes := testkit.Allocated(func() { text = err.Error() }); bytes > 4<<20 {
		t.Errorf("printing allocated %d bytes", bytes)
	}
	testkit.Equal(t, strings.Count(text, "cannot end"), 10_000)
}

func TestFailuresHaveAPosition(t *testing.T) {
	path := testkit.File(t, "numbers.txt", "1\n2\nx\n4\n")
	lines, parse := source.Lines(source.File(path)), xf.TryMap(strconv.Atoi)
	for _, src := range []source.Source[string]{
		lines, source.WithContext(t.Context(), lines), source.Concat(source.Of("0"), lines), source.Through(lines, xf.Drop[string](1)),
		source.FromPush(xf.Eduction(source.Lines(source.Text(path)), xf.MapcatSource(func(path string) source.Source[string] {
			return source.Lines(source.File(path))
		}))),
	} {
		for _, err := range []error{
			testkit.Err(xf.Into(src, parse)),
			testkit.Err(testkit.Pull[int](source.Through(src, parse).Pull())),
			testkit.Err(xf.Fold(t.Context(), src, parse, rf.Sum[int](), xf.Parts(4))),
		} {
			at(t, err, 3, "x")
			testkit.Is(t, err, strconv.ErrSyntax)
			testkit.Equal(t, err.Error(), path+`:3: strconv.Atoi: parsing "x": invalid syntax`)
		}
	}
}

func TestFlushAndParallelAddNoPosition(t *testing.T) {
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100)))
	flushed := xf.CompPull(xf.PartitionAll[string](1000), xf.Check(func([]string) error { return io.EOF }))
	fail := xf.Check(func(string) error { return io.EOF })
	for _, err := range []error{
		testkit.Err(xf.Into(lines, flushed)),
		testkit.Err(testkit.Pull[[]string](source.Through(lines, flushed).Pull())),
		testkit.Err(xf.Into(lines, xf.Parallel(2, fail))),
		testkit.Err(xf.Into(lines, xf.Comp(xf.Parallel(2, xf.Identity[string]()), fail))),
		testkit.Err(rf.Reduce(lines, xf.Before(xf.Parallel(2, fail), rf.Count[string]()))),
	} {
		testkit.Same(t, err, io.EOF)
	}
}
