package xf_test

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/xf"
)

func TestMustSeq(t *testing.T) {
	var d diary
	stages := xf.CompPull8(d.stage("a", 7, failOn(0, nil)), xf.Identity[int](), xf.Identity[int](), xf.Identity[int](),
		xf.Identity[int](), xf.Identity[int](), xf.Map(double), xf.PartitionAll[int](2))
	seq := stages.MustSeq(slices.Values([]int{1, 2}))
	testkit.Equal(t, slices.Collect(seq), [][]int{{2, 4}, {14}})
	d = nil
	for range seq {
		break
	}
	testkit.Equal(t, d.String(), "a1 a2 close-a")

	id := xf.Identity[int]()
	failing := xf.CompPull7(id, id, id, id, id, id, xf.Check(failOn(1, io.EOF))).MustSeq(slices.Values([]int{1}))
	if err := testkit.Panic(func() { _ = slices.Collect(failing) }); !errors.Is(err, io.EOF) {
		t.Errorf("the loop panicked with %v, want %v", err, io.EOF)
	}
}
