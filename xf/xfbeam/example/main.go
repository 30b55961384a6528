// Example adds up the orders of each city, in many CSV files, on a Beam runner.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

type order struct {
	City   string  `csv:"city"`
	Amount float64 `csv:"amount"`
}

// Every worker runs this declaration too, and so has the funcs.
var totals = xfbeam.Fold("totals",
	func(in source.Input) source.Source[order] { return table.Structs[order](in) },
	xf.Filter(func(o order) bool { return o.Amount > 0 }),
	rf.GroupBy(func(o order) string { return o.City }, rf.SumBy(func(o order) float64 { return o.Amount })))

func main() {
	files := flag.String("files", "testdata/orders-*.csv", "the files to read")
	tempDir := flag.String("temp", os.TempDir(), "a folder that the workers can write and this program can read")
	flag.Parse()
	beam.Init()

	byCity, err := totals.Run(context.Background(), "prism", *files, *tempDir)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(byCity)
}
