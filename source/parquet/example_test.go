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

// A value that its field cannot hold is an error, with the row and the column.
func ExampleStructs() {
	type wide struct{ Visits int64 }
	var file bytes.Buffer
	if _, err := rf.Reduce(source.Of(wide{7}, wide{5e9}), parquet.Write[wide](&file)); err != nil {
		log.Fatal(err)
	}

	type narrow struct{ Visits int32 }
	for row, err := range parquet.Structs[narrow](source.Text(file.String())).All() {
		fmt.Println(row, err)
	}
	// Output:
	// {7} <nil>
	// {0} text:2: column "Visits": 5000000000 is not a value of type int32; give the field a type that holds it
}
