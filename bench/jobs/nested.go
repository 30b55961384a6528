package main

import (
	"context"
	"fmt"
	"io"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// nested returns the job that sums 2 million ints by 200,000 keys, and inside those by 3. It reads no file. With no workers it is serial.
func nested(workers int) job {
	return func(_ string, out io.Writer) (err error) {
		scattered := func(i int) int { return int(uint64(i)*0x9e3779b97f4a7c15>>33) % 200_000 }
		ints, r := source.Range(0, 2_000_000), rf.GroupBy(scattered, rf.GroupBy(func(i int) int { return i % 3 }, rf.Sum[int]()))
		var sums map[int]map[int]int
		if workers == 0 {
			sums, err = rf.Reduce(ints, r)
		} else {
			sums, err = xf.Fold(context.Background(), ints, xf.Identity[int](), r, xf.Workers(workers))
		}
		for key := 0; key < 100 && err == nil; key++ {
			_, err = fmt.Fprintf(out, "%d,%d\n", key, sums[key][key%3])
		}
		return err
	}
}
