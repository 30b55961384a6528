package rf_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func multipleOf(n int) func(int) bool { return func(v int) bool { return v%n == 0 } }

func TestPartition(t *testing.T) {
	r := rf.GroupBy(multipleOf(3), rf.Partition(multipleOf(2), rf.Collect[int](), rf.OrElse(rf.First[int](), -1)))
	testkit.NoError(t, xftest.CheckReducer(r, lo.Range(14)))
	testkit.Equal(t, fmt.Sprint(testkit.Must(rf.Reduce(source.Range(0, 10), r))), "map[false:{[2 4 8] 1} true:{[0 6] 3}]")

	// An endless source shows that it stops once both have.
	firsts := rf.Partition(multipleOf(5), rf.First[int](), rf.First[int]())
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Range(1, math.MaxInt), firsts)), lo.T2(5, 1))
	testkit.Equal(t, firsts.String(), "rf.Partition(rf.First, rf.First)")
	if _, err := rf.Both(rf.First[int](), rf.First[int]()).Resume(testkit.Must(stored(firsts, 1))); err == nil {
		t.Error("a Both resumes the state of a Partition")
	}
}

func TestTheFilesOfAPartitionCommitTogether(t *testing.T) {
	tooMany := errors.New("too many")
	for _, most := range []int{100, 99} {
		dir := t.TempDir()
		file := func(name string) rf.Reducer[int, int] {
			return rf.ToFile(filepath.Join(dir, name), func(w io.Writer) rf.Reducer[int, int] { return rf.WriteJSONLines[int](w) })
		}
		r := rf.TryFinish(rf.Partition(multipleOf(1000), file("few"), file("rest")), func(counts lo.Tuple2[int, int]) (int, error) {
			return counts.B, lo.Ternary(counts.A > most, tooMany, nil)
		})
		rest, err := xf.Fold(t.Context(), source.Range(0, 100_000), xf.Identity[int](), r)
		if most < 100 {
			testkit.Same(t, err, tooMany)
			testkit.Equal(t, []int{rest, len(testkit.Must(os.ReadDir(dir)))}, []int{0, 0})
			continue
		}
		testkit.NoError(t, err)
		few := testkit.Must(source.Collect(source.JSONLines[int](source.File(filepath.Join(dir, "few")))))
		testkit.Equal(t, lo.T2(rest, few), lo.T2(99_900, lo.RangeWithSteps(0, 100_000, 1000)))
	}
}

func TestTryFinishCannotStop(t *testing.T) {
	_, err := rf.Reduce(source.Of(1), rf.TryFinish(rf.Count[int](), func(n int) (int, error) { return n, rf.ErrStop }))
	testkit.Says(t, err, "rf.TryFinish", "cannot stop")
}

func TestTopKBy(t *testing.T) {
	calls := 0
	top := rf.TopKBy(3, func(v int) int { calls++; return v % 10 })
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Of(1, 18, 9, 28, 38, 2), top)), []int{9, 18, 28})
	testkit.Equal(t, calls, 6)
	testkit.NoError(t, xftest.CheckReducer(top, lo.Range(25)))
	testkit.Misuses(t, map[string]func(){
		"rf.TopKBy":    func() { rf.TopKBy(-1, func(v int) int { return v }) },
		"rf.TryFinish": func() { rf.TryFinish[int, int, int](rf.Count[int](), nil) },
		"rf.Partition": func() { rf.Partition(nil, rf.Count[int](), rf.Count[int]()) },
	})
}
