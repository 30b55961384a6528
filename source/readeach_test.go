package source_test

import (
	"context"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestManySmallInputsDoNotEachCostAWait(t *testing.T) {
	readers := map[string]func(source.Input) source.Source[string]{
		"Lines":    linesOf,
		"Sections": func(in source.Input) source.Source[string] { return words(in, 4, 4) },
	}
	for name, read := range readers {
		for driver := range drivers(t.Context(), source.Of[string]()) {
			synctest.Test(t, func(t *testing.T) {
				s := store{latency: time.Second}
				want := lo.Times(500, func(i int) string { return fmt.Sprintf("%04d", i) })
				inputs := source.Through(source.Slice(want), xf.Map(func(text string) source.Input { return s.object(text, text) }))
				mostAhead := 0
				watch := xf.Tap(func(text string) {
					s.mu.Lock()
					defer s.mu.Unlock()
					mostAhead = max(mostAhead, s.opens-slices.Index(want, text))
				})
				waits := s.waits(func() {
					testkit.Equal(t, testkit.Must(drivers(t.Context(), source.Through(source.ReadEach(inputs, read), watch))[driver]()), want)
				})
				if s.opens != 500 || s.requests != 500 || waits > 40 || mostAhead > 66+2*runtime.GOMAXPROCS(0) {
					t.Errorf("%s, %s: got %d opens, %d requests and %d waits, with up to %d open", name, driver, s.opens, s.requests, waits, mostAhead)
				}
			})
		}
	}
}

func TestReadEachKeepsTheRulesOfASource(t *testing.T) {
	var s store
	inputs := source.Of(source.Text("a\nb"), s.object("c", "c"), s.object("empty", ""), s.stream("d.gz", testkit.Gzip("d")), source.File(testkit.File(t, "e", "e\nf")))
	testkit.NoError(t, xftest.CheckSource(source.ReadEach(inputs, linesOf), []string{"a", "b", "c", "d", "e", "f"}))
	gives(t, source.ReadEach(inputs, func(in source.Input) source.Source[string] { return source.Through(linesOf(in), xf.Take[string](1)) }), "a", "c", "d", "e")
	gives(t, source.ReadEach(source.Of[source.Input](), linesOf))

	// An input may go unread, or be read twice.
	gives(t, source.ReadEach(inputs, func(in source.Input) source.Source[string] {
		return lo.Ternary(in.Name() == "c", source.Concat(linesOf(in), linesOf(in)), source.Of[string]())
	}), "c", "c")
	testkit.Equal(t, s.bodies.Count(), 0)
}

func TestAFailureOfReadEachWaitsForItsTurn(t *testing.T) {
	var s store
	missing := source.Remote("missing", func(context.Context) (source.RemoteFile, error) { return source.RemoteFile{}, fs.ErrNotExist })
	inputs := source.Of(s.object("a", "a"), missing, s.object("b", "b"))
	broken := source.Concat(source.Of(s.object("a", "a")), source.New(func() (source.Cursor[source.Input], error) { return nil, fs.ErrNotExist }))
	for _, inputs := range []source.Source[source.Input]{inputs, broken} {
		for _, opts := range [][]xf.FoldOption{nil, {xf.Parts(2)}} {
			var got []string
			_, err := xf.Fold(t.Context(), source.ReadEach(inputs, linesOf), xf.Identity[string](), rf.InOrder(rf.Each(func(line string) error {
				got = append(got, line)
				return nil
			})), opts...)
			testkit.Is(t, err, fs.ErrNotExist)
			testkit.Equal(t, got, []string{"a"})
		}
	}
	testkit.Is(t, testkit.Err(source.Collect(source.ReadEach(inputs, linesOf))), fs.ErrNotExist, "missing: ")
	gives(t, source.ReadEach(inputs, func(in source.Input) source.Source[string] {
		return source.Catch(linesOf(in), func(error) error { return nil })
	}), "a", "b")
}

func TestReadEachDoesNotWaitForTheNextInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s store
		ch := make(chan source.Input, 1)
		ch <- s.object("a", "a")
		testkit.Equal(t, testkit.Must(rf.Reduce(source.ReadEach(source.Chan(t.Context(), ch), linesOf), rf.First[string]())), "a")
	})
}

func TestReadEachAsksForNoInputWhileAReaderIsInUse(t *testing.T) {
	entries := source.FromSeq(func(yield func(source.Input) bool) {
		var current strings.Reader // as a tar.Reader is
		for _, text := range []string{"a\nb", "c", "d"} {
			if current.Reset(text); !yield(source.Reader(&current)) {
				return
			}
		}
	})
	for _, drive := range drivers(t.Context(), source.ReadEach(source.Concat(source.Of(source.Text("first")), entries), linesOf)) {
		testkit.Equal(t, testkit.Must(drive()), []string{"first", "a", "b", "c", "d"})
	}
	got, err := xf.Fold(t.Context(), source.ReadEach(entries, linesOf), xf.Identity[string](), rf.Collect[string](), xf.Parts(2))
	testkit.NoError(t, err)
	testkit.Equal(t, got, []string{"a", "b", "c", "d"})
	readers := source.Of(source.Reader(strings.NewReader("a")), source.Reader(strings.NewReader("b")))
	testkit.Equal(t, partsOf(t, source.ReadEach(readers, linesOf), xf.Parts(2)), 1)

	asked := 0
	inputs := source.Through(source.Repeat(source.Text("a")), xf.Tap(func(source.Input) { asked++ }))
	testkit.Must(rf.Reduce(source.ReadEach(inputs, linesOf), rf.First[string]()))
	testkit.Equal(t, asked, 1)
}

func TestAContextInsideReadEachInterruptsAnOpen(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[string]()) {
		synctest.Test(t, func(t *testing.T) {
			s := store{latency: time.Hour}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			src := source.ReadEach(source.Of(s.object("a", "a")), func(in source.Input) source.Source[string] { return source.WithContext(ctx, linesOf(in)) })
			testkit.Equal(t, s.waits(func() { testkit.Is(t, testkit.Err(drivers(t.Context(), src)[driver]()), context.DeadlineExceeded) }), 0)
		})
	}
}
