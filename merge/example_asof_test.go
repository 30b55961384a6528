package merge_test

import (
	"fmt"
	"log"
	"time"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// Each trade meets the latest price of its stock.
func ExampleAsOf() {
	type record struct {
		Stock string
		At    time.Time
		Value int
	}
	trades := table.Structs[record](source.Text(`stock,at,value
ACME,2026-03-02T09:00:02Z,100
BOLT,2026-03-02T09:00:03Z,40
ACME,2026-03-02T09:00:05Z,25
`))
	prices := table.Structs[record](source.Text(`stock,at,value
ACME,2026-03-02T09:00:00Z,17
BOLT,2026-03-02T09:00:04Z,60
ACME,2026-03-02T09:00:05Z,18
`))
	stockAndTime := func(r record) (string, time.Time) { return r.Stock, r.At }
	for pair, err := range merge.AsOf(trades, prices, stockAndTime, stockAndTime).All() {
		switch {
		case err != nil:
			log.Fatal(err)
		case pair.HasRight:
			fmt.Println(pair.Left.Value, pair.Left.Stock, "at", pair.Right.Value)
		default:
			fmt.Println(pair.Left.Value, pair.Left.Stock, "with no price yet")
		}
	}
	// Output:
	// 100 ACME at 17
	// 40 BOLT with no price yet
	// 25 ACME at 18
}
