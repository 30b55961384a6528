package table_test

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func ExampleRespell() {
	type entry struct {
		At           time.Time
		Amount, Rate float64
	}
	fromUnix := func(s string) string {
		if n, err := strconv.ParseInt(s, 10, 64); err == nil {
			return time.Unix(n, 0).UTC().Format(time.RFC3339)
		}
		return s // for the error to show
	}
	entries := table.Structs[entry](source.Text("at;amount;rate\n1769817600;$1,234.50;0.54%\n1769904000;($2,000);12%\n"),
		table.Respell("at", fromUnix),
		table.Respell("amount", strings.NewReplacer("$", "", "(", "-", ")", "").Replace),
		table.Respell("rate", strings.NewReplacer("%", "e-2").Replace),
		table.DecimalPoint())
	for e := range entries.MustSeq() {
		fmt.Println(e.At.Format(time.DateOnly), e.Amount, e.Rate)
	}
	// Output:
	// 2026-01-31 1234.5 0.0054
	// 2026-02-01 -2000 0.12
}

func ExampleNulls() {
	rows := table.Rows(source.Text("name,city\nAnn,-\nBo,Oslo\n"), table.Nulls("-", "unknown"))
	fmt.Println(rf.Reduce(rows, rf.Collect[table.Row]()))
	// Output: [{name:Ann city:} {name:Bo city:Oslo}] <nil>
}

func ExampleLocation() {
	rows := table.Rows(source.Text("id,at\n1,2026-01-31 09:00\n"), table.Location(time.FixedZone("IST", 19800))) // or time.LoadLocation
	for row := range rows.MustSeq() {
		fmt.Println(row.Time("at"))
	}
	// Output: 2026-01-31 09:00:00 +0530 IST <nil>
}

func ExampleTrimSpace() {
	const listing = "  PID  COMMAND\n    1  init\n  204  \"web server\"\n\n(2 rows affected)\n"
	rows := table.Rows(source.Text(listing), table.Delimiter(' '), table.TrimSpace(), table.SkipFooter(1))
	fmt.Println(rf.Reduce(rows, rf.Collect[table.Row]()))
	// Output: [{PID:1 COMMAND:init} {PID:204 COMMAND:web server}] <nil>
}

func ExampleQuotedBackslash() {
	const fromSpark = `id,note
1,"a \"b\" c"
2,LAB\nina`
	fmt.Println(rf.Reduce(table.Rows(source.Text(fromSpark), table.QuotedBackslash()), rf.Collect[table.Row]()))
	// Output: [{id:1 note:a "b" c} {id:2 note:LAB\nina}] <nil>
}

func ExampleBackslash() {
	dump := source.Text(`1,"say \"hi\""` + "\n" + `2,a\,b` + "\n" + `3,\N` + "\n")
	fmt.Println(rf.Reduce(table.Rows(dump, table.Header("id", "note"), table.Backslash()), rf.Collect[table.Row]()))
	// Output: [{id:1 note:say "hi"} {id:2 note:a,b} {id:3 note:}] <nil>
}

// Both files have a column named value, and the join keeps both.
func ExampleRename() {
	before := table.Rows(source.Text("id,value\n1,10\n2,20\n"))
	after := table.Rows(source.Text("id,value\n1,11\n2,25\n"), table.Rename(func(name string) string { return "new_" + name }))
	type change struct {
		ID, Value int
		New       int `csv:"new_value"`
	}
	fmt.Println(xf.Into(merge.Lockstep(table.Merge, before, after), xf.TryMap(table.Decode[change])))
	// Output: [{1 10 11} {2 20 25}] <nil>
}

func ExampleNewRow() {
	fmt.Println(table.NewRow([]string{"id", "city"}, []string{"7", "Oslo"}))
	// Output: {id:7 city:Oslo}
}

func ExampleRow_With() {
	withTotal := xf.TryMap(func(row table.Row) (table.Row, error) {
		sold, err := row.Int("sold")
		return row.With("cents", strconv.FormatInt(250*sold, 10)), err
	})
	if _, err := xf.Transduce(table.Rows(source.Text("item,sold\nfig,2\n")), withTotal, table.Write(os.Stdout)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// item,sold,cents
	// fig,2,500
}

// JSON lines to CSV.
func ExampleRow_UnmarshalJSON() {
	rows := source.JSONLines[table.Row](source.Text(`{"id":1234567890123456789,"note":"a, b"}` + "\n" + `{"note":null,"id":2.50}`))
	if _, err := rf.Reduce(rows, table.Write(os.Stdout)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// id,note
	// 1234567890123456789,"a, b"
	// 2.50,
}
