package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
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

// Spark writes a table as a folder, with a marker beside the files of rows. The pattern leaves that out.
func ExampleStructs_folder() {
	type visit struct{ Page string }
	folder, err := os.MkdirTemp("", "visits")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	_, first := rf.Reduce(source.Of(visit{"/"}), rf.ToFile(folder+"/part-00000.snappy.parquet", parquet.Write[visit]))
	_, second := rf.Reduce(source.Of(visit{"/cart"}), rf.ToFile(folder+"/part-00001.snappy.parquet", parquet.Write[visit]))
	fmt.Println(errors.Join(first, second, os.WriteFile(folder+"/_SUCCESS", nil, 0o666)))

	fmt.Println(rf.Reduce(source.Files(folder+"/**/*.parquet", parquet.Structs[visit]), rf.Collect[visit]()))
	// Output:
	// <nil>
	// [{/} {/cart}] <nil>
}

// A DATE, a DECIMAL and a MAP, written on all cores.
func ExampleWrite() {
	type sale struct {
		Day    string            `parquet:"day,date"`
		Price  string            `parquet:"price,decimal(2:18)"`
		Labels map[string]string `parquet:"labels"`
	}
	var file bytes.Buffer
	sales := source.Of(sale{"2026-01-31", "19.9", map[string]string{"till": "3"}})
	fmt.Println(xf.Fold(context.Background(), sales, xf.Identity[sale](), parquet.Write[sale](&file)))
	fmt.Println(rf.Reduce(parquet.Structs[sale](source.Text(file.String())), rf.Collect[sale]()))

	_, err := rf.Reduce(source.Of(sale{Day: "2026-01-31", Price: "0.125"}), parquet.Write[sale](io.Discard))
	fmt.Println(err)
	// Output:
	// 1 <nil>
	// [{2026-01-31 19.90 map[till:3]}] <nil>
	// parquet.Write: column "price": 0.125 has more than 2 digits after the point; round it, or raise the scale in decimal(2:18)
}

// Only the rows from 100 to 102 are given. A folder such as year=2025 would rule out its files in the same way.
func ExampleWhere() {
	type order struct{ ID int }
	var file bytes.Buffer
	if _, err := xf.Transduce(source.Range(0, 1000), xf.Map(func(id int) order { return order{id} }), parquet.Write[order](&file)); err != nil {
		log.Fatal(err)
	}

	read := parquet.Where[order](parquet.AtLeast("id", 100), parquet.Below("id", 103))
	fmt.Println(source.Collect(read(source.Text(file.String())))) // or source.Files("orders/**/*.parquet", read)
	// Output: [{100} {101} {102}] <nil>
}
