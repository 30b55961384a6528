package merge_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func ExampleZip() {
	for pair := range merge.Zip(source.Of("a", "b"), source.Range(1, 100)).MustSeq() {
		fmt.Println(pair.A, pair.B)
	}
	// Output:
	// a 1
	// b 2
}

func ExampleZipStrict() {
	_, err := rf.Reduce(merge.ZipStrict(source.Of("a", "b"), source.Of(1)), rf.Count[lo.Tuple2[string, int]]())
	fmt.Println(errors.Is(err, merge.ErrLength))
	// Output: true
}

func ExampleZipLongest() {
	for pair := range merge.ZipLongest(source.Of("a", "b"), source.Of(1)).MustSeq() {
		fmt.Printf("%+v\n", pair)
	}
	// Output:
	// {Left:a Right:1 HasLeft:true HasRight:true}
	// {Left:b Right:0 HasLeft:true HasRight:false}
}

func ExampleLockstep() {
	sums := merge.Lockstep(func(a, b int) int { return a + b }, source.Of(1, 2, 3), source.Of(10, 20))
	fmt.Println(slices.Collect(sums.MustSeq()))
	// Output: [11 22 3]
}

func ExampleInterleave() {
	fmt.Println(slices.Collect(merge.Interleave(source.Of(1, 2, 3), source.Of(10)).MustSeq()))
	// Output: [1 10 2 3]
}

func ExampleSorted() {
	all := merge.Sorted(cmp.Compare[int], source.Of(1, 5), source.Of(2, 3), source.Of(4))
	fmt.Println(rf.Reduce(all, rf.Collect[int]()))
	// Output: [1 2 3 4 5] <nil>
}

func ExampleJoin() {
	initial := func(s string) byte { return s[0] }
	animals, fruits := source.Of("ant", "bee"), source.Of("banana", "berry", "cherry")
	for pair := range merge.Join(merge.Left, animals, fruits, initial, initial).MustSeq() {
		fmt.Printf("%s %q\n", pair.Left, pair.Right)
	}
	// Output:
	// ant ""
	// bee "banana"
	// bee "berry"
}

func ExampleJoinFunc() {
	same := func(n int) int { return n }
	descending := func(a, b int) int { return cmp.Compare(b, a) }
	for pair := range merge.JoinFunc(merge.Inner, source.Of(9, 5, 1), source.Of(7, 5), same, same, descending).MustSeq() {
		fmt.Println(pair.Left)
	}
	// Output: 5
}
