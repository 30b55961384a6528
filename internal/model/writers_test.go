package model_test

import (
	"fmt"
	"strings"

	"github.com/transduce/transduce/rf"
)

// writer returns a reducer whose result is the count and the output of WriteJSONLines.
func writer() reducer {
	return reducer{
		name: "WriteJSONLines", shared: true,
		build: func(*world) rf.Reducer[int, string] {
			return rf.Using(func() (rf.Reducer[int, string], func(bool) error, error) {
				out := new(strings.Builder)
				return rf.Finish(rf.WriteJSONLines[int](out), func(n int) string { return fmt.Sprint(n, strings.Fields(out.String())) }), nil, nil
			})
		},
		model: func(values []int) verdict { return finished(fmt.Sprint(len(values), values), late) },
	}
}
