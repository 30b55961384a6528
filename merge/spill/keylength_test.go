package spill_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/source"
)

// Keys are compared eight bytes at a time, so the lengths around each multiple of that matter.
func TestTheLastByteOfAKeyOfAnyLengthCounts(t *testing.T) {
	type key struct {
		Start string
		Last  uint8
	}
	want := []uint8{0, 1, 2, 3, 255}
	input := slices.Clone(want)
	slices.Reverse(input)
	for length := range 26 {
		keyOf := func(last uint8) (key, error) { return key{strings.Repeat("x", length), last}, nil }
		for _, budget := range []int{1, 1 << 20} { // in the merge, and in memory
			testkit.Equal(t, testkit.Must(collect(spill.SortBy(source.Of(input...), keyOf, spill.Memory(budget)))), want)
		}
	}
}
