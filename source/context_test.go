package source_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestNothingIsFlushedAfterACancellation(t *testing.T) {
	for name := range drivers(t.Context(), source.Of[[]int]()) {
		ctx, cancel := context.WithCancel(t.Context())
		flushed := false
		last := xf.CompPull(xf.Tap(func(int) { cancel() }), xf.Take[int](1))
		batches := xf.CompPull3(last, xf.PartitionAll[int](9), xf.Tap(func([]int) { flushed = true }))
		_, err := drivers(t.Context(), source.Through(source.WithContext(ctx, source.Of(1, 2)), batches))[name]()
		testkit.Same(t, err, context.Canceled)
		testkit.Equal(t, flushed, false)
	}
}

func TestAContextThatIsHandedOutHasTheEarliestDeadline(t *testing.T) {
	report := func(ctx context.Context) string {
		deadline, _ := ctx.Deadline()
		left := time.Until(deadline)
		<-ctx.Done()
		return fmt.Sprint(left, ctx.Err())
	}
	for early := range 3 {
		for _, kind := range []string{"Pages", "NewContext", "Concurrent"} {
			synctest.Test(t, func(t *testing.T) {
				var contexts [3]context.Context // of the driver, of WithContext, and of Pages or a second WithContext
				for i := range contexts {
					ctx, cancel := context.WithTimeout(t.Context(), lo.Ternary(i == early, time.Second, time.Hour))
					defer cancel()
					contexts[i] = ctx
				}
				var got string
				src := map[string]source.Source[int]{
					"Pages": source.Pages(contexts[2], func(ctx context.Context, _ int) ([]int, int, error) {
						got = report(ctx)
						return nil, 0, ctx.Err()
					}),
					"NewContext": source.WithContext(contexts[2], source.NewContext(func(ctx context.Context) (source.Cursor[int], error) {
						got = report(ctx)
						return nil, ctx.Err()
					})),
					"Concurrent": source.Concurrent(source.WithContext(contexts[2], source.Of(1)), 1, func(ctx context.Context, _ int) (int, error) {
						got = report(ctx)
						return 0, ctx.Err()
					}),
				}[kind]
				_, err := xf.TransduceContext(contexts[0], source.WithContext(contexts[1], src), xf.Identity[int](), rf.Count[int]())
				testkit.Same(t, err, context.DeadlineExceeded)
				testkit.Equal(t, got, "1s context deadline exceeded")
			})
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

func TestACancelledRunDeliversNoBufferedLine(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	seen := 0
	lines := source.Until(ctx, source.Lines(source.Reader(strings.NewReader("a\nb\nc\n"))))
	_, err := drivers(ctx, source.Through(lines, xf.Tap(func(string) { seen++; cancel() })))["TransduceContext"]()
	testkit.Same(t, err, context.Canceled)
	testkit.Equal(t, seen, 1)
}

func TestWithContextFailsOnceDone(t *testing.T) {
	for way := range ways(source.Of(0)) {
		ctx, cancel := context.WithCancel(t.Context())
		err := ways(source.WithContext(ctx, source.Repeat(1)))[way](func() error { cancel(); return nil })
		testkit.Same(t, err, context.Canceled)
	}
}
