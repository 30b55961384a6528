//go:build go1.27

package xf_test

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// From Go 1.27, most stages are also methods.
func Example_chain() {
	nonEmpty := func(line string) bool { return line != "" }
	numbers := xf.Map(strings.TrimSpace).Filter(nonEmpty).Mapcat(strings.FieldsSeq).TryMap(strconv.Atoi).Take(3)
	fmt.Println(xf.Into(source.Of("1 2", "  ", "3 4"), numbers))
	// Output: [1 2 3] <nil>
}

func ExamplePullable_Then() {
	changes := xf.Map(strings.ToLower).Then(xf.Dedupe[string]())
	fmt.Println(xf.Into(source.Of("On", "on", "Off"), changes))
	// Output: [on off] <nil>
}

func ExamplePullable_Expand() {
	words := xf.Map(strings.Fields).Expand(xf.Cat[string]())
	fmt.Println(xf.Into(source.Of("to be", "or not"), words))
	// Output: [to be or not] <nil>
}

func ExampleExpanding_Then() {
	vocabulary := xf.Mapcat(strings.FieldsSeq).Then(xf.Distinct[string]())
	fmt.Println(xf.Into(source.Of("to be or", "not to be"), vocabulary))
	// Output: [to be or not] <nil>
}
