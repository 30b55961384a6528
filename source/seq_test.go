package source_test

import (
	"context"
	"io"
	"iter"
	"slices"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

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

func TestIteratorsReportAFailure(t *testing.T) {
	src := source.FromSeq2(func(yield func(int, error) bool) { _ = yield(1, nil) && yield(2, io.EOF) && yield(3, nil) })
	var errs []error
	for _, err := range src.All() {
		errs = append(errs, err)
	}
	testkit.Equal(t, len(errs), 2)
	testkit.NoError(t, errs[0])
	testkit.Same(t, errs[1], io.EOF)

	seq, failure := src.Seq()
	testkit.Equal(t, slices.Collect(seq), []int{1})
	testkit.Is(t, failure(), io.EOF)
	next, stop := iter.Pull(seq)
	next()
	stop()
	testkit.NoError(t, failure())

	testkit.Is(t, testkit.Panic(func() { _ = slices.Collect(src.MustSeq()) }), io.EOF)
}
