package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func ExampleRow_Without() {
	old := table.NewRow([]string{"id", "city", "exported"}, []string{"7", "Oslo", "Monday"})
	fresh := old.With("exported", "Tuesday")
	fmt.Println(fresh.Without("exported"), old.Equal(fresh), old.Without("exported").Equal(fresh.Without("exported")))
	// Output: {id:7 city:Oslo} false true
}

func TestWithout(t *testing.T) {
	rows := table.Rows(source.Text("id;Email;price\n1;a@b;1,5\n2;c@d;x\n"), table.DecimalComma())
	public := source.Through(rows, xf.Map(func(row table.Row) table.Row { return row.Without("email") }))
	spilled := spill.SortBy(public, func(row table.Row) (string, error) { return row.Get("id"), nil })
	var out strings.Builder
	testkit.Must(rf.Reduce(spilled, table.Write(&out)))
	testkit.Equal(t, out.String(), "id,price\n1,\"1,5\"\n2,x\n")

	kept := testkit.Must(source.Collect(public))
	testkit.Equal(t, testkit.Must(kept[0].Float("price")), 1.5)
	testkit.Says(t, testkit.Err(kept[1].Float("price")), "text:3: ")
	testkit.Equal(t, kept[0].With("email", "new").Without("id").String(), "{price:1,5 email:new}")
	testkit.Equal(t, kept[0].Without("id", "price").Len(), 0)
	testkit.Says(t, testkit.Panic(func() { kept[0].Without("email") }), "table.Row.Without", `no column "email"`)
	testkit.Equal(t, table.Row{}.Without("id").Len(), 0)

	clash := table.Merge(kept[0], kept[1])
	testkit.Equal(t, clash.Without("id").String(), `{price:ambiguous("1,5", "x")}`)
	testkit.Equal(t, clash.With("n", "1").Without("price", "id").Fields(), []string{"1"})

	out.Reset()
	fromJSON := source.JSONLines[table.Row](source.Text(`{"a":1,"b":2}` + "\n" + `{"a":true}`))
	testkit.Must(xf.Transduce(fromJSON, xf.Map(func(row table.Row) table.Row { return row.Without("b") }), rf.WriteJSONLines[table.Row](&out)))
	testkit.Equal(t, out.String(), `{"a":1}`+"\n"+`{"a":true}`+"\n")
}

func TestEqualRows(t *testing.T) {
	read := testkit.Must(source.Collect(table.Rows(source.Text("a,b\n1,\"2\"\n1,2\n1,3\n"))))
	rows := []table.Row{read[0], read[2], {}, read[0].Without("b"), table.NewRow([]string{"b", "a"}, []string{"2", "1"}), table.NewRow([]string{"A", "b"}, []string{"1", "2"})}
	for i, a := range rows {
		for j, b := range rows {
			testkit.Equal(t, a.Equal(b), i == j)
		}
	}
	testkit.Equal(t, read[0].Equal(read[1]) && read[0].Equal(rows[3].With("b", "2")), true)
}
