package rf_test

import (
	"fmt"
	"strings"

	"github.com/transduce/transduce/rf"
)

func ExampleReducer_String() {
	length := func(word string) int { return len(word) }
	fmt.Println(rf.GroupBy(strings.ToLower, rf.Both(rf.Count[string](), rf.SumBy(length))))
	// Output: rf.GroupBy(rf.Both(rf.Count, rf.SumBy))
}
