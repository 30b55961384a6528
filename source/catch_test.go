package source_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ignore(error) error { return nil }

func unexpected(t *testing.T) func(error) error {
	return func(err error) error {
		t.Errorf("the handler was given %v", err)
		return nil
	}
}

func TestCatchPassesOverFilesThatCannotBeRead(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"a": "1\n2\n", "b.gz": "not gzip", "c": "3\nbad\n4\n5\n6\nworse\n7\n", "d": "8\n"} {
		testkit.Rewrite(t, filepath.Join(folder, name), content)
	}
	read := func(in source.Input) source.Source[int] { return source.Catch(source.JSONLines[int](in), ignore) }
	gives(t, source.Concat(read(source.File(filepath.Join(folder, "missing"))), source.Files(folder+"/*", read)), 1, 2, 3, 8)
	gives(t, read(source.File(filepath.Join(folder, "c"))), 3)
	gives(t, source.Catch(source.Files(folder+"/*.csv", read), ignore))
	testkit.Equal(t, testkit.Holding(folder), 0)
}

func TestCatchSplitsAndDropsWhatFollowsTheFailure(t *testing.T) {
	good := strings.Repeat("123456\n", 50_000)
	src := source.Catch(source.JSONLines[int](source.File(testkit.File(t, "in", good+"bad\n"+good))), ignore)
	if parts := foldsAsItRuns(t, src); parts < 2 {
		t.Errorf("it has %d parts", parts)
	}
	testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), rf.Count[int]())), 50_000)

	// A failure that is caught inside one of a user's parts ends only that part.
	parts := []source.Source[int]{source.Catch(source.JSONLines[int](source.Text("1\nbad\n2")), ignore), source.Of(3)}
	gives(t, source.WithSplit(source.Concat(parts...), func(n int) ([]source.Source[int], error) { return lo.Ternary(n == 1, nil, parts), nil }), 1, 3)
}

func TestTheHandlerOfCatchDecidesTheRun(t *testing.T) {
	missing := source.Lines(source.File(filepath.Join(t.TempDir(), "missing")))
	for name, way := range ways(source.Catch(missing, func(err error) error { return fmt.Errorf("no log: %w", err) })) {
		t.Run(name, func(t *testing.T) { testkit.Is(t, way(func() error { return nil }), fs.ErrNotExist, "no log: ") })
	}
	gives(t, source.Concat(source.Catch(missing, func(error) error { return rf.ErrStop }), source.Lines(source.Text("a"))), "a")
	testkit.Says(t, testkit.Panic(func() { source.Catch(missing, nil) }), "source.Catch")
}

func TestCatchLeavesLaterFailuresAndPanicsAlone(t *testing.T) {
	path := testkit.File(t, "in", "a\nb\nc\n")
	for name, way := range ways(source.Catch(source.Lines(source.File(path)), unexpected(t))) {
		t.Run(name, func(t *testing.T) {
			testkit.EveryExit(t, func() int { return testkit.Holding(path) }, way)
			if name != "ranged" {
				at(t, way(func() error { return testkit.ErrBoom }), 1, "a")
			}
		})
	}
}

func TestCatchGetsTheFailureToClose(t *testing.T) {
	for _, end := range []error{nil, rf.ErrStop} {
		var caught []error
		src := source.Catch(source.New(func() (source.Cursor[int], error) {
			return &testkit.Cursor[int]{Items: []int{1, 2}, Closer: testkit.Closer(func() error { return io.ErrClosedPipe })}, nil
		}), func(err error) error { caught = append(caught, err); return nil })
		for name, way := range ways(source.Concat(src, source.Of(3))) {
			visits := 0
			caught = nil
			if name == "folded" { // whose later parts go on meanwhile
				testkit.NoError(t, way(func() error { return end }))
			} else {
				testkit.NoError(t, way(func() error { visits++; return end }))
				testkit.Equal(t, visits, lo.Ternary(end == nil, 3, 1))
			}
			testkit.Equal(t, len(caught), 1)
			testkit.Same(t, caught[0], io.ErrClosedPipe)
		}
	}
}

func TestCatchLeavesCancellationAlone(t *testing.T) {
	for name := range drivers(t.Context(), source.Of[int]()) {
		// Some drivers of databases report a cancellation as a failure of their own.
		ctx, cancel := context.WithCancel(t.Context())
		interrupted := source.New(func() (source.Cursor[int], error) { cancel(); return nil, io.ErrClosedPipe })
		testkit.Same(t, testkit.Err(drivers(ctx, source.Catch(interrupted, unexpected(t)))[name]()), context.Canceled)

		expired, cancel := context.WithTimeout(t.Context(), 0)
		testkit.Same(t, testkit.Err(drivers(t.Context(), source.Catch(source.Chan(expired, make(chan int)), unexpected(t)))[name]()), context.DeadlineExceeded)
		cancel()
	}
}

func TestAFailureAfterACaughtOneHasItsPosition(t *testing.T) {
	// The first failure has no position, or only a rough one, which must not be remembered.
	parse := xf.TryMap(strconv.Atoi)
	for _, stage := range []xf.Transducer[string, int]{xf.Parallel(2, parse), xf.Comp(xf.DropLast[string](1), parse)} {
		first := source.Catch(source.FromPush(xf.Eduction(source.Lines(source.Text("x\ny\n")), stage)), ignore)
		src := source.Concat(first, source.Through(source.Lines(source.Text("1\nbad\n")), parse))
		for _, drive := range drivers(t.Context(), src) {
			_, err := drive()
			at(t, err, 2, "bad")
		}
	}
}
