package parquet_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/source/table"
)

// CSV to Parquet, of which only one column is then read.
func Example() {
	type order struct {
		City string
		Sold *int
	}
	var file bytes.Buffer
	orders := table.Structs[order](source.Text("city,sold\nOslo,3\nLima,\n"))
	if _, err := rf.Reduce(orders, parquet.Write[order](&file)); err != nil { // or rf.ToFile(path, parquet.Write[order])
		log.Fatal(err)
	}

	type place struct{ City string }
	fmt.Println(rf.Reduce(parquet.Structs[place](source.Text(file.String())), rf.Collect[place]())) // or source.File(path)
	// Output: [{Oslo} {Lima}] <nil>
}
