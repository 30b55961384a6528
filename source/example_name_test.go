package source_test

import (
	"fmt"
	"strconv"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// Printing a source gives its name, and reads nothing. To see its elements, use Collect.
func ExampleSource_name() {
	fmt.Println(source.Through(source.Lines(source.File("sizes.txt")), xf.TryMap(strconv.Atoi)))
	// Output: source.Lines(sizes.txt) > TryMap
}
