package merge_test

import (
	"fmt"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/source"
)

func ExampleHashJoin() {
	initial := func(s string) byte { return s[0] }
	animals, fruits := source.Of("bee", "ant"), source.Of("cherry", "berry", "banana")
	for pair := range merge.HashJoin(merge.Full, animals, fruits, initial, initial).MustSeq() {
		fmt.Printf("%q %q\n", pair.Left, pair.Right)
	}
	// Output:
	// "bee" "berry"
	// "bee" "banana"
	// "ant" ""
	// "" "cherry"
}
