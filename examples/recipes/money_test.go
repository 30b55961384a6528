package recipes_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/shopspring/decimal"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

type expense struct {
	Date     time.Time
	Category string
	Amount   decimal.Decimal // read from the text of the cell, so no digit is lost
}

// sumDecimals is rf.Sum for decimals, which have no + operator.
func sumDecimals() rf.Reducer[decimal.Decimal, decimal.Decimal] {
	return rf.New(func() decimal.Decimal { return decimal.Zero }, decimal.Decimal.Add).WithCombine(decimal.Decimal.Add)
}

// A pivot has the total of each month and category.
type pivot map[string]map[string]decimal.Decimal

func pivotOf(ctx context.Context, expenses source.Source[expense]) (pivot, error) {
	month := func(e expense) string { return e.Date.Format("2006-01") }
	category := func(e expense) string { return e.Category }
	total := rf.On(func(e expense) decimal.Decimal { return e.Amount }, sumDecimals())
	return xf.Fold(ctx, expenses, xf.Identity[expense](), rf.GroupBy(month, rf.GroupBy(category, total)))
}

// print writes a row for each month and a column for each category. Only here are amounts rounded to cents.
func (p pivot) print(w io.Writer) error {
	var categories []string
	for _, totals := range p {
		categories = slices.AppendSeq(categories, maps.Keys(totals))
	}
	slices.Sort(categories)
	categories = slices.Compact(categories)

	lines := [][]string{slices.Concat([]string{"month"}, categories, []string{"total"})}
	for _, month := range slices.Sorted(maps.Keys(p)) {
		cells, total := []string{month}, decimal.Zero
		for _, category := range categories {
			amount := p[month][category] // zero if there was none
			cells, total = append(cells, amount.StringFixed(2)), total.Add(amount)
		}
		lines = append(lines, append(cells, total.StringFixed(2)))
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, cells := range lines {
		if _, err := fmt.Fprintln(aligned, strings.Join(cells, "\t")+"\t"); err != nil {
			return err
		}
	}
	return aligned.Flush()
}

// Exact money, as a pivot of month by category.
func Example_money() {
	in := source.Text(`date,category,amount
2026-01-03,food,0.10
2026-01-09,rent,"1,250.00"
2026-01-17,food,0.20
2026-02-01,travel,89.99
2026-02-02,food,41.05
2026-02-20,travel,-19.99
`) // or source.File("expenses.csv"); for 1.250,00 add the option table.DecimalComma()
	totals, err := pivotOf(context.Background(), table.Structs[expense](in))
	if err != nil {
		log.Fatal(err)
	}
	if err := totals.print(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	//     month   food     rent  travel    total
	//   2026-01   0.30  1250.00    0.00  1250.30
	//   2026-02  41.05     0.00   70.00   111.05
}

func TestMoneyIsExactOnAllCores(t *testing.T) {
	// A float64 has no room for cents beside the first amount.
	content := "date;category;amount\n2026-01-01;fees;9.007.199.254.740.993,00\n" + strings.Repeat("2026-01-02;fees;0,01\n", 30_001)
	totals := testkit.Must(pivotOf(t.Context(), table.Structs[expense](source.File(testkit.File(t, "in.csv", content)), table.DecimalComma())))
	testkit.Equal(t, totals["2026-01"]["fees"].String(), "9007199254741293.01")

	_, err := pivotOf(t.Context(), table.Structs[expense](source.Text("date,category,amount\n2026-01-01,fees,\n")))
	testkit.Says(t, err, "text:2:", "Amount")
}
