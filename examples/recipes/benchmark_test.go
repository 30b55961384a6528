package recipes_test

import (
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// doubling is a stage of your own.
var doubling = xf.New(func() xf.Machine[int, int] {
	return xf.Machine[int, int]{Step: func(n int) (int, bool, error) { return 2 * n, true, nil }}
}).Stateless()

func TestDoubling(t *testing.T) {
	if got, err := xf.Into(source.Of(1, 2), doubling); err != nil || !slices.Equal(got, []int{2, 4}) {
		t.Error(got, err)
	}
	if err := xftest.CheckStage(doubling, []int{1, 2, 3}); err != nil {
		t.Error(err)
	}
}

// BenchmarkStage times a stage beside a built-in one, and beside none, which is the cost of the source and the reducer.
// The input is made first, and is so long that setting up a run does not count. Run it with go test -bench Stage.
func BenchmarkStage(b *testing.B) {
	input := lo.Range(100_000)
	for _, stage := range []xf.Pullable[int, int]{xf.Identity[int](), xf.Map(func(n int) int { return 2 * n }), doubling} {
		b.Run(stage.String(), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := xf.Transduce(source.Slice(input), stage, rf.Sum[int]()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(input)), "ns/element")
		})
	}
}
