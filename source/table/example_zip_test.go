package table_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"path"
	"strings"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// zippedTables returns the rows of every CSV file in an archive. Each has its own header.
func zippedTables[T any](archive *zip.Reader) source.Source[T] {
	var tables []source.Source[T]
	for _, member := range archive.File {
		// Beside each file, macOS adds one of the same name after "._", which is not text.
		if name := path.Base(member.Name); strings.EqualFold(path.Ext(name), ".csv") && !strings.HasPrefix(name, "._") {
			// Unlike source.FS, this also opens a member whose name is not UTF-8, as Windows may write it.
			tables = append(tables, table.Structs[T](source.Opener(member.Name, member.Open)))
		}
	}
	return source.Concat(tables...)
}

// A zip archive of CSV files is read without unpacking it.
func Example_zip() {
	var stored bytes.Buffer
	w := zip.NewWriter(&stored)
	for _, member := range [][2]string{
		{"sales/", ""},
		{"sales/january.csv", "city,sold\nOslo,1\nLima,2\n"},
		{"__MACOSX/sales/._january.csv", "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"},
		{"sales/M\x8eRZ.CSV", "sold;city\r\n4;Oslo\r\n"},
		{"sales/readme.txt", "Sales by city"},
	} {
		lo.Must(io.WriteString(lo.Must(w.Create(member[0])), member[1]))
	}
	lo.Must0(w.Close())

	// For a file, call zip.OpenReader, pass on its Reader field, and close it after the run.
	archive, err := zip.NewReader(bytes.NewReader(stored.Bytes()), int64(stored.Len()))
	if err != nil {
		log.Fatal(err)
	}
	type sale struct {
		City string
		Sold int
	}
	byCity := rf.GroupBy(func(s sale) string { return s.City }, rf.SumBy(func(s sale) int { return s.Sold }))
	fmt.Println(xf.Fold(context.Background(), zippedTables[sale](archive), xf.Identity[sale](), byCity))
	// Output: map[Lima:2 Oslo:5] <nil>
}
