package recipes_test

import (
	"database/sql"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	_ "modernc.org/sqlite"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A file that is compressed with zstd.
func Example_zstd() {
	unzstd := func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	in := source.Text(string(zstd.EncodeTo(nil, []byte("city,n\nOslo,1\n")))) // or source.File("cities.csv.zst")
	fmt.Println(rf.Reduce(table.Rows(in.Decompress(unzstd)), rf.Collect[table.Row]()))
	// Output: [{city:Oslo n:1}] <nil>
}

// A gzip file, inflated by klauspost/compress, which is faster than the standard library.
func Example_fasterGzip() {
	var file strings.Builder
	w := gzip.NewWriter(&file)
	if _, err := io.WriteString(w, "city,n\nOslo,1\n"); err != nil || w.Close() != nil {
		log.Fatal(err)
	}
	in := source.Text(file.String()) // or source.File("cities.csv.gz")
	in = in.Decompress(func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) })
	fmt.Println(source.Collect(table.Rows(in)))
	// Output: [{city:Oslo n:1}] <nil>
}

// Batches into a transaction, which commits only if the whole run succeeds.
func Example_transaction() {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1) // since each connection has a memory of its own
	if _, err := db.Exec("CREATE TABLE sales (city TEXT, sold INTEGER)"); err != nil {
		log.Fatal(err)
	}

	type sale struct {
		City string
		Sold int
	}
	load := rf.Using(func() (insert rf.Reducer[[]sale, int], end func(ok bool) error, err error) {
		tx, err := db.Begin()
		insert = rf.Each(func(batch []sale) error {
			var values []any
			for _, s := range batch {
				values = append(values, s.City, s.Sold)
			}
			_, err := tx.Exec("INSERT INTO sales VALUES (?, ?)"+strings.Repeat(", (?, ?)", len(batch)-1), values...)
			return err
		})
		return insert, func(ok bool) error {
			if ok {
				return tx.Commit()
			}
			return tx.Rollback()
		}, err
	})
	for _, content := range []string{"city,sold\nOslo,1\nLima,2\nPune,4\n", "city,sold\nBern,8\nKyiv,16\nRiga,\n"} {
		batches, err := xf.Transduce(table.Structs[sale](source.Text(content)), xf.PartitionAll[sale](2), load)
		fmt.Println(batches, err != nil)
	}

	var total int
	err = db.QueryRow("SELECT sum(sold) FROM sales").Scan(&total)
	fmt.Println(total, err)
	// Output:
	// 2 false
	// 0 true
	// 7 <nil>
}
