package cloud_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/source/table"
)

// exampleBucket stands for blob.OpenBucket(ctx, "s3://sales").
func exampleBucket() *blob.Bucket {
	bucket := memblob.OpenBucket(nil)
	for key, content := range map[string]string{"2026/01.csv": "city,sold\nOslo,3\n", "2026/02.csv": "city,sold\nLima,4\n", "2026/_SUCCESS": ""} {
		if err := bucket.WriteAll(context.Background(), key, []byte(content), nil); err != nil {
			log.Fatal(err)
		}
	}
	return bucket
}

type sale struct {
	City string `csv:"city"`
	Sold int    `csv:"sold"`
}

func ExampleFile() {
	fmt.Println(source.Collect(table.Structs[sale](cloud.File(exampleBucket(), "2026/01.csv"))))
	// Output: [{Oslo 3}] <nil>
}

func ExampleFiles() {
	sales := cloud.Files(exampleBucket(), "2026/*", func(in source.Input) source.Source[sale] { return table.Structs[sale](in) })
	fmt.Println(source.Collect(sales))
	// Output: [{Oslo 3} {Lima 4}] <nil>
}

func ExampleURL() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "city,sold\nPune,5\n") }))
	defer site.Close()

	fmt.Println(source.Collect(table.Structs[sale](cloud.URL(nil, site.URL+"/sales.csv?token=abc"))))
	// Output: [{Pune 5}] <nil>
}

func ExampleToFile() {
	bucket := exampleBucket()
	write := func(w io.Writer) rf.Reducer[sale, int] { return table.WriteStructs[sale](w) }
	fmt.Println(rf.Reduce(source.Of(sale{"Pune", 5}), cloud.ToFile(context.Background(), bucket, "2026/03.csv.gz", write)))
	fmt.Println(source.Collect(source.Lines(cloud.File(bucket, "2026/03.csv.gz"))))
	// Output:
	// 1 <nil>
	// [city,sold Pune,5] <nil>
}

func ExampleWithWriterOptions() {
	write := func(w io.Writer) rf.Reducer[sale, int] { return table.WriteStructs[sale](w) }
	onlyNew := cloud.WithWriterOptions(blob.WriterOptions{IfNotExist: true})
	_, err := rf.Reduce(source.Of(sale{"Pune", 5}), cloud.ToFile(context.Background(), exampleBucket(), "2026/01.csv", write, onlyNew))
	fmt.Println("refused:", err != nil)
	// Output: refused: true
}
