// Command bucket does one job of the benchmarks on an S3 bucket, as a user's program would.
//
//	bucket NAME BUCKET-URL OUTPUT
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/samber/lo"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A payment is three fields of an event or an order.
type payment struct {
	City   string `json:"city"`
	Amount int64  `json:"amount"`
	Paid   bool   `json:"paid"`
}

// reports have the payments that each job sums by city.
var reports = map[string]func(*blob.Bucket) source.Source[payment]{
	"BucketCSV/ours":  func(b *blob.Bucket) source.Source[payment] { return payments(b, "orders.csv") },
	"BucketGzip/ours": func(b *blob.Bucket) source.Source[payment] { return payments(b, "orders.csv.gz") },
	"BucketParquet/ours": func(b *blob.Bucket) source.Source[payment] {
		return parquet.Structs[payment](cloud.File(b, "orders.parquet"))
	},
	"BucketObjects/ours": func(b *blob.Bucket) source.Source[payment] {
		return cloud.Files(b, "events/*.jsonl", func(in source.Input) source.Source[payment] { return source.JSONLines[payment](in) })
	},
	"BucketLockstep/ours": func(b *blob.Bucket) source.Source[payment] {
		amountOfSecond := xf.Map(func(p lo.Tuple2[payment, payment]) payment { return payment{p.A.City, p.B.Amount, p.A.Paid} })
		return source.Through(merge.ZipStrict(payments(b, "orders.csv"), payments(b, "orders.csv.gz")), amountOfSecond)
	},
}

func payments(b *blob.Bucket, key string) source.Source[payment] {
	return table.Structs[payment](cloud.File(b, key))
}

func main() {
	if len(os.Args) != 4 || reports[os.Args[1]] == nil && os.Args[1] != "BucketCopy/ours" {
		log.Fatal("usage: bucket NAME BUCKET-URL OUTPUT")
	}
	ctx := context.Background()
	awshttp.DefaultHTTPTransportMaxIdleConnsPerHost = 100 // as docs/cloud.md advises
	b, err := blob.OpenBucket(ctx, os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if src := reports[os.Args[1]]; src != nil {
		err = report(ctx, src(b), os.Args[3])
	} else {
		err = copyPaid(ctx, b)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func report(ctx context.Context, src source.Source[payment], out string) error {
	sums, err := xf.Fold(ctx, src, xf.Filter(func(p payment) bool { return p.Paid }),
		rf.GroupBy(func(p payment) string { return p.City }, rf.SumBy(func(p payment) int64 { return p.Amount })))
	if err != nil {
		return err
	}
	var text []byte
	for city, sum := range sums {
		text = fmt.Appendf(text, "%s,%d\n", city, sum)
	}
	return os.WriteFile(out, text, 0o666)
}

// copyPaid writes some columns of the orders that are paid to another object.
func copyPaid(ctx context.Context, b *blob.Bucket) error {
	type invoice struct {
		ID    int64     `csv:"id"`
		Time  time.Time `csv:"ts"`
		Buyer string    `csv:"buyer"`
		City  string    `csv:"city"`
		Paid  bool      `csv:"paid"`
		Note  string    `csv:"note"`
	}
	out := cloud.ToFile(ctx, b, "out.csv", func(w io.Writer) rf.Reducer[invoice, int] { return table.WriteStructs[invoice](w) })
	_, err := xf.Fold(ctx, table.Structs[invoice](cloud.File(b, "orders.csv")), xf.Filter(func(i invoice) bool { return i.Paid }), out)
	return err
}
