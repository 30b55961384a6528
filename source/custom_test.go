package source_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// drivers returns every way to collect src under a context.
func drivers[T any](ctx context.Context, src source.Source[T]) map[string]func() ([]T, error) {
	id, all := xf.Identity[T](), rf.Collect[T]()
	return map[string]func() ([]T, error){
		"TransduceContext": func() ([]T, error) { return xf.TransduceContext(ctx, src, id, all) },
		"Fold":             func() ([]T, error) { return xf.Fold(ctx, src, id, all) },
		"WithContext":      func() ([]T, error) { return source.Collect(source.WithContext(ctx, src)) },
		"pulled":           func() ([]T, error) { return testkit.Pull[T](source.WithContext(ctx, source.Concat(src)).Pull()) },
	}
}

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

type key struct{}

// blocked is a cursor whose Next waits for its context.
func blocked(ctx context.Context) source.Cursor[int] {
	wait := func() error {
		<-ctx.Done()
		return fmt.Errorf("waiting: %w", ctx.Err())
	}
	return &testkit.Cursor[int]{Visit: wait, Closer: testkit.Closer(wait)}
}

func TestABlockedSourceEndsWithTheRun(t *testing.T) {
	background := context.Background()
	for name, build := range map[string]func() source.Source[int]{
		"NewContext": func() source.Source[int] {
			return source.NewContext(func(ctx context.Context) (source.Cursor[int], error) { return blocked(ctx), nil })
		},
		"Chan": func() source.Source[int] { return source.Chan(background, make(chan int)) },
		"embedded": func() source.Source[int] {
			return source.FromPush(source.Concat[int](source.Chan(background, make(chan int))))
		},
		"Batches": func() source.Source[int] {
			return source.Through(source.Batches(background, make(chan int), 2, time.Second), xf.Map(lo.Sum[int]))
		},
		"Pages": func() source.Source[int] {
			return source.Pages(background, func(ctx context.Context, _ int) ([]int, int, error) { return nil, 0, blocked(ctx).Close() })
		},
		"a cursor of Chan": func() source.Source[int] {
			return source.New(func() (source.Cursor[int], error) { return source.Chan(background, make(chan int)).Pull(), nil })
		},
	} {
		for way := range drivers(background, source.Of(0)) {
			t.Run(name+"/"+way, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
					defer cancel()
					_, err := drivers(ctx, build())[way]()
					testkit.Same(t, err, context.DeadlineExceeded)
				})
			})
		}
	}
}

func TestTheContextOfACursorHasTheRunsValuesAndEndsWithIt(t *testing.T) {
	var seen context.Context
	src := source.NewContext(func(ctx context.Context) (source.Cursor[any], error) {
		seen = ctx
		return source.Of(ctx.Value(key{}), any(ctx.Err())).Pull(), nil
	})
	for _, drive := range drivers(context.WithValue(context.Background(), key{}, "value"), src) {
		testkit.Equal(t, testkit.Must(drive()), []any{"value", nil})
		testkit.Same(t, seen.Err(), context.Canceled)
	}
	inner := source.WithContext(context.WithValue(t.Context(), key{}, "inner"), src)
	testkit.Equal(t, testkit.Must(drivers(t.Context(), inner)["Fold"]()), []any{"inner", nil})
	_, err := source.Collect(source.NewContext(func(ctx context.Context) (source.Cursor[int], error) { seen = ctx; return nil, io.EOF }))
	testkit.Same(t, err, io.EOF)
	testkit.Same(t, seen.Err(), context.Canceled)

	own := source.Pages(context.WithValue(t.Context(), key{}, "own"), func(ctx context.Context, _ int) ([]any, int, error) {
		return []any{ctx.Value(key{})}, 0, nil
	})
	for _, drive := range drivers(context.WithValue(t.Context(), key{}, "run"), own) {
		testkit.Equal(t, testkit.Must(drive()), []any{"own"})
	}
}

func TestAFailedPartInterruptsTheLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failing := source.New(func() (source.Cursor[int], error) {
			time.Sleep(time.Second)
			return nil, testkit.ErrBoom
		})
		waiting := source.NewContext(func(ctx context.Context) (source.Cursor[int], error) { return blocked(ctx), nil })
		src := source.WithSplit(failing, func(int) ([]source.Source[int], error) { return []source.Source[int]{failing, waiting}, nil })
		testkit.Same(t, testkit.Err(xf.Fold(t.Context(), src, xf.Identity[int](), rf.Count[int](), xf.Workers(2))), testkit.ErrBoom)
	})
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

func TestOpenAt(t *testing.T) {
	begun := strings.NewReader("..stored")
	testkit.Must(begun.Seek(2, io.SeekStart))
	path := testkit.File(t, "in", "stored")
	for _, in := range []source.Input{
		source.File(path), source.Text("stored"), source.Reader(begun), source.FS(fstest.MapFS{"in": {Data: []byte("stored")}}, "in"),
	} {
		f, size, err := in.OpenAt()
		testkit.NoError(t, err)
		testkit.NoError(t, errors.Join(iotest.TestReader(io.NewSectionReader(f, 0, size), []byte("stored")), f.Close()))
	}
	testkit.Equal(t, testkit.Holding(path), 0)

	var ledger testkit.Ledger
	stream := source.Opener("pipe", func() (io.ReadCloser, error) {
		return struct {
			io.Reader
			io.Closer
		}{begun, testkit.Closer(ledger.Open())}, nil
	})
	for _, in := range []source.Input{stream, source.Reader(iotest.HalfReader(begun))} {
		_, _, err := in.OpenAt()
		testkit.Says(t, err, in.Name(), "is a stream", "source.File")
	}
	folder := testkit.Must(os.Open(t.TempDir()))
	for _, in := range []source.Input{source.File(folder.Name()), source.Reader(folder), source.FS(fstest.MapFS{"in/a": {}}, "in")} {
		_, _, err := in.OpenAt()
		testkit.Says(t, err, in.Name(), "is a folder")
	}
	testkit.NoError(t, folder.Close())
	testkit.Equal(t, ledger.Count(), 0)
	_, _, err := source.File(path + "x").OpenAt()
	testkit.Is(t, err, fs.ErrNotExist)
	_, _, err = source.File(testkit.File(t, "in.gz", testkit.Gzip("stored"))).OpenAt()
	testkit.Says(t, err, "in.gz", "is compressed", "decompress it")
}

// cancelling is an endless line, which cancels a context after a mebibyte.
type cancelling struct {
	testkit.Endless
	cancel func()
}

func (c *cancelling) Read(p []byte) (int, error) {
	if c.Given >= 1<<20 {
		c.cancel()
	}
	if c.Given >= 2<<20 {
		return 0, errors.New("it went on reading")
	}
	return c.Endless.Read(p)
}

func TestCancellationIsSeenInsideALine(t *testing.T) {
	skip := source.OnError(func(*source.Error) error { return nil })
	for way := range drivers(t.Context(), source.Of("")) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := drivers(ctx, source.Lines(source.Reader(&cancelling{cancel: cancel}), skip, source.MaxLineBytes(10)))[way]()
		testkit.Same(t, err, context.Canceled)
	}
}

func TestCancellationIsSeenInsideOneReadOfGzip(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	in := source.Text(testkit.Gzip(strings.Repeat("x", 2<<20))).Gzip().Progress(func(_, _ int64) { cancel() })
	_, err := drivers(ctx, source.Lines(in, source.MaxLineBytes(1<<20)))["TransduceContext"]()
	testkit.Same(t, err, context.Canceled)
}

func TestWithContextCancelsLaterStages(t *testing.T) {
	slow := xf.Parallel(2, xf.Tap(func(v int) {
		if v >= 5000 { // by when batches are large, and the source soon ends
			time.Sleep(time.Second)
		}
	}))
	for name, drive := range map[string]func(source.Source[int]) error{
		"stage": func(src source.Source[int]) error { return testkit.Err(xf.Into(src, slow)) },
		"reducer": func(src source.Source[int]) error {
			return testkit.Err(rf.Reduce(src, xf.Before(slow, rf.Count[int]())))
		},
		"Eduction": func(src source.Source[int]) error {
			return xf.Eduction(src, slow).Reduce(func(int) error { return nil })
		},
		"wrapped": func(src source.Source[int]) error {
			return testkit.Err(xf.Into(source.Concat(source.Through(src, xf.Identity[int]())), slow))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
				defer cancel()
				testkit.Same(t, drive(source.WithContext(ctx, source.Range(0, 5100))), context.DeadlineExceeded)
				testkit.Equal(t, time.Since(began), 2*time.Second)
			})
		})
	}
}

func TestTheContextOfOneInputDoesNotOutliveIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	src := source.Concat(source.WithContext(ctx, source.Of(1)), source.Through(source.Of(2, 3), xf.Tap(func(int) { cancel() })))
	testkit.Equal(t, testkit.Must(xf.Into(src, xf.Identity[int]())), []int{1, 2, 3})
}
