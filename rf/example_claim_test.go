package rf_test

import (
	"fmt"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func ExampleClaim() {
	upload := rf.Claim("report.csv", rf.Count[int]()) // which stands for an rf.Using that replaces that object
	fmt.Println(rf.Reduce(source.Of(1, 2, 3), rf.Chunked(2, upload, rf.Sum[int]())))
	// Output: 0 writing report.csv: this run writes it twice, so one output would be lost; give each a name of its own, as with rf.Route
}
