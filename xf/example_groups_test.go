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
	times := source.Of("10:00:05", "10:00:40", "10:01:10", "10:03:00", "10:03:59")
	minute := func(time string) string { return time[:5] }
	fmt.Println(xf.Into(times, xf.GroupAdjacent(minute, rf.Count[string]())))
	// Output: [{10:00 2} {10:01 1} {10:03 2}] <nil>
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
