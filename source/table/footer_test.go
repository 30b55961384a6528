package table_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

type payment struct{ ID, Amount int }

func sumOf(t *testing.T, in source.Input, opts ...table.Option) (int, error) {
	return xf.Fold(t.Context(), table.Structs[payment](in, opts...), xf.Identity[payment](), rf.SumBy(func(p payment) int { return p.Amount }), xf.Parts(5))
}

func TestALastRowThatDoesNotDecodeMayBeAFooter(t *testing.T) {
	const top = "id,amount\n1,10\n2,20\n"
	for footer, count := range map[string]int{"Total,30\n": 1, "Gesamt,30": 1, ",30\r\n\r\n": 1, "\n2 rows,30\n": 1, "All,30\nPrinted today\n": 2} {
		for _, in := range []source.Input{source.Text(top + footer), source.File(testkit.File(t, "in.csv", top+footer))} {
			namesFirst(t, testkit.Err(sumOf(t, in)), fmt.Sprintf("SkipFooter(%d)", count))
			testkit.Equal(t, testkit.Must(sumOf(t, in, table.SkipFooter(count))), 30)
		}
	}
	twoRows := source.Text(top + "All,30\nMean,15\n")
	namesFirst(t, testkit.Err(sumOf(t, twoRows, table.SkipFooter(1))), "SkipFooter(2)")
	testkit.Equal(t, testkit.Must(sumOf(t, twoRows, table.SkipFooter(2))), 30)
	namesFirst(t, testkit.Err(sumOf(t, source.Text(top+"-,30\n4,5\n"))), `Nulls("-")`)
}

func TestTotalIsNeverTakenForNoValue(t *testing.T) {
	const content = "id,amount\n1,10\n2,20\nTotal,30\n"
	last := testkit.Must(rf.Reduce(table.Rows(source.Text(content)), rf.Last[table.Row]()))
	for _, err := range []error{
		testkit.Err(sumOf(t, byteByByte(content))), testkit.Err(sumOf(t, source.Text(content+"Mean,15\n"))),
		testkit.Err(last.Int("id")), testkit.Err(last.Time("id")), testkit.Err(table.Decode[payment](last)),
	} {
		namesFirst(t, err, "SkipFooter")
		testkit.Equal(t, strings.Contains(err.Error(), "Nulls"), false)
	}
}

func TestLookingForAFooterLosesNoRow(t *testing.T) {
	const count = 40_000
	var skipped atomic.Int64
	skip := table.OnError(func(*source.Error) error { skipped.Add(1); return nil })
	sum, err := sumOf(t, source.Text("id,amount\n"+strings.Repeat("1,1\nx,7\n-,\"9\n\"\n", count)), skip)
	testkit.NoError(t, err)
	testkit.Equal(t, []int{sum, int(skipped.Load())}, []int{count, 2 * count})
}

func TestAFooterIsFoundInALongFile(t *testing.T) {
	const n = 30_000
	in := source.File(testkit.File(t, "in.csv", "a,b\n"+strings.Repeat("1,2\n", n)))
	for _, footer := range []int{1, 7, 20_000} {
		src := table.Rows(in, table.SkipFooter(footer))
		testkit.Equal(t, testkit.Must(rf.Reduce(src, rf.Count[table.Row]())), n-footer)
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), src, xf.Identity[table.Row](), rf.Count[table.Row](), xf.Parts(7))), n-footer)
	}
}
