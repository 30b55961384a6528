//go:build go1.27

package xf_test

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// From Go 1.27, every stage is also a method.
func Example_chain() {
	nonEmpty := func(line string) bool { return line != "" }
	numbers := xf.Map(strings.TrimSpace).Filter(nonEmpty).Mapcat(strings.FieldsSeq).TryMap(strconv.Atoi).Take(3)
	fmt.Println(xf.Into(source.Of("1 2", "  ", "3 4"), numbers))
	// Output: [1 2 3] <nil>
}
