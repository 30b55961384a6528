package xftest_test

import (
	"fmt"
	"strings"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func ExampleCheckStage() {
	fmt.Println(xftest.CheckStage(xf.PartitionAll[int](2), []int{1, 2, 3}))

	total := 0 // wrong: every run shares it
	running := xf.Map(func(n int) int {
		total += n
		return total
	})
	problem, _, _ := strings.Cut(xftest.CheckStage(running, []int{1, 2, 3}).Error(), ";")
	fmt.Println(problem)
	// Output:
	// <nil>
	// xftest: stage Map: a second run differs, so state is shared between runs
}

func ExampleCheckSource() {
	fmt.Println(xftest.CheckSource(source.Range(0, 3), []int{0, 1, 2}))
	// Output: <nil>
}

func ExampleCheckReducer() {
	add := func(a, b int) int { return a + b }
	sum := rf.New(func() int { return 0 }, add).WithCombine(add)
	fmt.Println(xftest.CheckReducer(sum, []int{3, 1, 4, 1, 5}))
	// Output: <nil>
}
