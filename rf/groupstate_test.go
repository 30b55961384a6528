package rf_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func TestEachOfManyGroupsStaysStopped(t *testing.T) {
	const groups = 300
	firsts := rf.GroupBy(func(n int) int { return n % groups }, rf.Try(func() int { return 0 },
		func(sum, n int) (int, error) { return sum + n, rf.ErrStop }).WithCombine(func(a, b int) int { return a + b }))
	want := lo.KeyBy(lo.Range(groups), func(n int) int { return n })
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Range(0, 3*groups), firsts)), want)

	acc := testkit.Must(firsts.Resume(testkit.Must(stored(firsts, lo.Range(groups)...))))
	testkit.NoError(t, acc.Merge(testkit.Must(firsts.Resume(testkit.Must(stored(firsts, lo.RangeFrom(groups, groups)...))))))
	for n := range groups {
		testkit.NoError(t, acc.Step(2*groups+n))
	}
	testkit.Equal(t, testkit.Must(acc.Result()), want)
}

func TestAnArrayKeyDoesNotKeepAliveTheTextThatItWasCutFrom(t *testing.T) {
	const n, size = 16, 1 << 20
	type key struct{ Parts [2][2]string }
	acc, base := rf.Set[key]().Start(), testkit.LiveHeap()
	for i := range n {
		text := strconv.Itoa(100+i) + strings.Repeat("x", size)
		testkit.NoError(t, acc.Step(key{[2][2]string{{text[:3], text[3:5]}, {text[5:7], text[7:9]}}}))
	}
	if live := testkit.LiveHeap() - base; live > n*size/4 {
		t.Errorf("%d short keys hold %d bytes", n, live)
	}
	testkit.Equal(t, len(testkit.Must(acc.Result())), n)
}
