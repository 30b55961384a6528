package xf_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleGroupAdjacent() {
	words := source.Of("apple", "apricot", "banana", "cherry", "clementine")
	initial := func(word string) string { return word[:1] }
	fmt.Println(xf.Into(words, xf.GroupAdjacent(initial, rf.Count[string]())))
	// Output: [{a 2} {b 1} {c 2}] <nil>
}

func ExamplePartitionBefore() {
	log := source.Lines(source.Text("INFO up\nERROR boom\n\tat a.go:1\n\tat b.go:2\nINFO down\n"))
	records, err := xf.Into(log, xf.PartitionBefore(func(line string) bool { return !strings.HasPrefix(line, "\t") }))
	fmt.Printf("%q %v\n", records, err)
	// Output: [["INFO up"] ["ERROR boom" "\tat a.go:1" "\tat b.go:2"] ["INFO down"]] <nil>
}

func ExamplePullable_MustSeq() {
	fmt.Println(slices.Collect(xf.Map(strings.ToUpper).MustSeq(strings.FieldsSeq("fig pear"))))
	// Output: [FIG PEAR]
}
