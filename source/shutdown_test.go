package source_test

import (
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// readOnce is a pipe that has one write in it. To read it again would be to wait for ever.
type readOnce struct {
	t       *testing.T
	written string
	onRead  func()
}

func (r *readOnce) Read(p []byte) (int, error) {
	if r.written == "" {
		r.t.Error("the pipe was read after the shutdown")
		return 0, io.EOF
	}
	n := copy(p, r.written)
	r.written = r.written[n:]
	r.onRead()
	return n, nil
}

func TestUntilDeliversTheWholeLinesThatItTookFromAPipe(t *testing.T) {
	for _, format := range textFormats {
		for _, n := range []int{3, 5000} {
			text := strings.TrimSuffix(format.text(0, n), format.end) + strings.Split(format.row, "%")[0] + "12" // of which the rest has not come
			for _, zipped := range []bool{false, true} {
				for driver := range drivers(t.Context(), source.Of[int]()) {
					shutdown, end := context.WithCancel(t.Context())
					in := source.Reader(&readOnce{t, lo.Ternary(zipped, testkit.Gzip(text), text), end})
					got, err := drivers(t.Context(), source.Until(shutdown, format.read(lo.Ternary(zipped, in.Gzip(), in))))[driver]()
					if err != nil || !slices.Equal(got, lo.Range(n)) {
						t.Errorf("%s, gzip %v, %s: got %d elements and %v, want the %d", format.name, zipped, driver, len(got), err, n)
					}
				}
			}
		}
	}
}

func TestACancelledRunDeliversNoBufferedLine(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	seen := 0
	lines := source.Until(ctx, source.Lines(source.Reader(strings.NewReader("a\nb\nc\n"))))
	_, err := drivers(ctx, source.Through(lines, xf.Tap(func(string) { seen++; cancel() })))["TransduceContext"]()
	testkit.Same(t, err, context.Canceled)
	testkit.Equal(t, seen, 1)
}

func TestUntilDeliversWhatWasSentOnAChannel(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[int]()) {
		for _, endAt := range []int{0, 1} { // before the run, or during it
			shutdown, end := context.WithCancel(t.Context())
			ch := make(chan int, 4)
			ch <- 1
			ch <- 2
			ch <- 3
			if endAt == 0 {
				end()
			}
			busy := xf.Tap(func(v int) { // a sender that never rests must not keep the run going
				if end(); v > endAt {
					ch <- 9
				}
			})
			got, err := drivers(t.Context(), source.Until(shutdown, source.Through(source.Chan(shutdown, ch), busy)))[driver]()
			testkit.NoError(t, err)
			testkit.Equal(t, got, []int{1, 2, 3})
		}
	}

	shutdown, end := context.WithCancel(t.Context())
	end()
	ch := make(chan int, 4)
	ch <- 1
	ch <- 2
	ch <- 3
	testkit.Equal(t, testkit.Must(source.Collect(source.Until(shutdown, source.Batches(shutdown, ch, 2, time.Hour)))), [][]int{{1, 2}, {3}})
}

func TestAFailureToCloseAfterABreakIsReported(t *testing.T) {
	src := source.New(func() (source.Cursor[int], error) {
		return &testkit.Cursor[int]{Items: []int{1, 2}, Closer: testkit.Closer(func() error { return testkit.ErrBoom })}, nil
	})
	seq, failure := src.Seq()
	for range seq {
		break
	}
	testkit.Same(t, failure(), testkit.ErrBoom)

	closing := xf.New(func() xf.Machine[int, int] {
		return xf.Machine[int, int]{Step: func(v int) (int, bool, error) { return v, true, nil }, Close: func() error { return testkit.ErrBoom }}
	})
	for _, seq := range []iter.Seq[int]{src.MustSeq(), closing.MustSeq(slices.Values([]int{1, 2}))} {
		testkit.Same(t, testkit.Panic(func() {
			for range seq {
				break
			}
		}), testkit.ErrBoom)
	}

	// To cancel and then break is no failure.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seq, failure = source.Through(source.WithContext(ctx, source.Range(0, 9)), xf.Take[int](5)).Seq()
	for range seq {
		cancel()
		break
	}
	testkit.NoError(t, failure())
}
