//go:build linux

package xfbeam_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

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

func readOrders(in source.Input) source.Source[order] { return table.Structs[order](in) }

var revenue = xfbeam.Fold("revenue", readOrders, xf.Map(func(o order) float64 { return o.Amount }), rf.Sum[float64]())

func ExampleFold() {
	// The job is declared in a package-level var, and main has called beam.Init:
	//
	//	var revenue = xfbeam.Fold("revenue", readOrders, xf.Map(amount), rf.Sum[float64]())
	fmt.Println(revenue.Run(context.Background(), "prism", "testdata/orders-*.csv", os.TempDir()))
	// Output: 59.5 <nil>
}

var ordersPerCity = xfbeam.FoldByKey("orders per city", readOrders, xf.Identity[order](), func(o order) string { return o.City }, rf.Count[order]())

func label(city string, orders int) string { return fmt.Sprint(city, "=", orders) }

func init() { register.Function2x1(label) }

func ExampleFoldByKey() {
	// var ordersPerCity = xfbeam.FoldByKey("orders per city", readOrders, xf.Identity[order](), city, rf.Count[order]())
	ctx := context.Background()
	p, s := beam.NewPipelineWithRoot()
	counts, err := ordersPerCity(ctx, s, "testdata/orders-*.csv")
	if err != nil {
		log.Fatal(err)
	}
	passert.Equals(s, beam.ParDo(s, label, counts), "Oslo=2", "Lima=2", "Pune=1")
	_, err = beam.Run(ctx, "prism", p)
	fmt.Println(err)
	// Output: <nil>
}

var shout = xfbeam.ParDo("shout", xf.Map(strings.ToUpper))

func ExampleParDo() {
	// var shout = xfbeam.ParDo("shout", xf.Map(strings.ToUpper))
	p, s := beam.NewPipelineWithRoot()
	passert.Equals(s, shout(s, beam.Create(s, "go", "stop")), "GO", "STOP")
	_, err := beam.Run(context.Background(), "prism", p)
	fmt.Println(err)
	// Output: <nil>
}
