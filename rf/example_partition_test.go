package rf_test

import (
	"fmt"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func ExamplePartition() {
	isRefund := func(amount int) bool { return amount < 0 }
	result, err := rf.Reduce(source.Of(5, -2, 7), rf.Partition(isRefund, rf.Collect[int](), rf.Sum[int]()))
	fmt.Println(result.A, result.B, err)
	// Output: [-2] 12 <nil>
}

func ExampleTopKBy() {
	longest := rf.TopKBy(2, func(city string) int { return len(city) })
	fmt.Println(rf.Reduce(source.Of("Oslo", "Valparaiso", "Lima", "Nairobi"), longest))
	// Output: [Valparaiso Nairobi] <nil>
}

func ExampleTryFinish() {
	atLeastThree := rf.TryFinish(rf.Count[string](), func(n int) (int, error) {
		if n < 3 {
			return 0, fmt.Errorf("only %d rows", n)
		}
		return n, nil
	})
	fmt.Println(rf.Reduce(source.Of("a", "b"), atLeastThree))
	// Output: 0 only 2 rows
}
