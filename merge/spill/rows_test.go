package spill_test

import (
	"fmt"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestRowsKeepTheirFileLineAndSpelling(t *testing.T) {
	path := testkit.File(t, "de.csv", "id;price\n\n2;1,5\n1;bad\n")
	german, english := table.Rows(source.File(path), table.DecimalComma()), table.Rows(source.Text("n\n2.5\n3.5\n"))
	merged := source.Through(merge.Lockstep(table.Merge, german, english), xf.Map(func(row table.Row) table.Row { return row.With("x", "y") }))
	all := source.Concat(merged, german, source.Of(table.Row{}, table.NewRow([]string{"price"}, []string{"7"})))
	describe := xf.Map(func(row table.Row) string {
		price, err := row.Float("price")
		n, _ := row.Float("n")
		return fmt.Sprint(row, row.File(), row.Line(), price, err, n)
	})
	same := func(table.Row) (int, error) { return 0, nil }
	testkit.Equal(t, testkit.Must(xf.Into(spill.SortBy(all, same, spill.Memory(1)), describe)), testkit.Must(xf.Into(all, describe)))
}
