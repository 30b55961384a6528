package table_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func ExampleRows() {
	for row, err := range table.Rows(source.Text("City;People\r\nOslo;717710\r\n\"Lima; Centro\";268352\r\n")).All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Line(), row.Get("city"))
	}
	// Output:
	// 2 Oslo
	// 3 Lima; Centro
}

func ExampleStructs() {
	type order struct {
		ID    int       `csv:"id"`
		Day   time.Time `csv:"day"`
		Total *float64  `csv:"total"` // may be empty
	}
	for o, err := range table.Structs[order](source.Text("Orders, May\n\nid,day,total\n7,2026-05-04,\n")).All() {
		fmt.Println(o.ID, o.Day.Weekday(), o.Total, err)
	}
	// Output: 7 Monday <nil> <nil>
}

func ExampleRow() {
	row, err := rf.Reduce(table.Rows(source.Text("id,price,day\n7, 2.50 ,2026-05-04\n")), rf.First[table.Row]())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(row.File(), row.Line(), row.Len(), row.At(0), row.Header(), row.Fields(), row.Map()["day"])
	fmt.Println(row.Lookup("ID"))
	fmt.Println(row.Float("price"))
	fmt.Println(row.Time("day"))
	fmt.Println(row.Int("day"))
	// Output:
	// text 2 3 7 [id price day] [7  2.50  2026-05-04] 2026-05-04
	// 7 true
	// 2.5 <nil>
	// 2026-05-04 00:00:00 +0000 UTC <nil>
	// 0 text:2: column "day": "2026-05-04" is not a whole number: invalid syntax
}

func ExampleRow_MarshalJSON() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("id,city\n7,Oslo\n")), rf.WriteJSONLines[table.Row](os.Stdout)))
	// Output:
	// {"id":"7","city":"Oslo"}
	// 1 <nil>
}

func ExampleMerge() {
	a, b := table.Rows(source.Text("id,x\n1,a\n2,b\n3,c\n")), table.Rows(source.Text("y,id\nd,1\ne,9\n"))
	fmt.Println(rf.Reduce(merge.Lockstep(table.Merge, a, b), rf.Collect[table.Row]()))
	// Output: [{id:1 x:a y:d} {id:ambiguous("2", "9") x:b y:e} {id:3 x:c}] <nil>
}

func ExampleOverlay() {
	defaults := table.NewRow([]string{"city", "currency"}, []string{"Oslo", "NOK"})
	fmt.Println(table.Overlay(defaults, table.NewRow([]string{"id", "city"}, []string{"7", "Bergen"})))
	// Output: {city:Bergen currency:NOK id:7}
}

func ExampleWrite() {
	rows := table.Rows(source.Text("id\tcity\tnote\n7\tOslo\tx\n"))
	fmt.Println(rf.Reduce(rows, table.Write(os.Stdout, table.WriteColumns("city", "id"), table.WriteDelimiter(';'))))
	// Output:
	// city;id
	// Oslo;7
	// 1 <nil>
}

func ExampleWriteStructs() {
	type town struct {
		Name   string `csv:"name"`
		People int    `csv:"people"`
	}
	fmt.Println(rf.Reduce(source.Of(town{"Lima, Centro", 268352}), table.WriteStructs[town](os.Stdout)))
	// Output:
	// name,people
	// "Lima, Centro",268352
	// 1 <nil>
}

func ExampleForSpreadsheet() {
	var out strings.Builder
	_, err := rf.Reduce(table.Rows(source.Text("note\n=1+1\n-5\n")), table.Write(&out, table.ForSpreadsheet()))
	fmt.Printf("%+q %v\n", &out, err)
	// Output: "\ufeffnote\n'=1+1\n-5\n" <nil>
}

func ExampleDelimiter() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("a:b\n1:2\n"), table.Delimiter(':')), rf.Collect[table.Row]()))
	// Output: [{a:1 b:2}] <nil>
}

func ExampleRequire() {
	rows := table.Rows(source.Text("Sales, by city\ncity,total\nOslo,3\n"), table.Require("city", "total"))
	fmt.Println(rf.Reduce(rows, rf.Collect[table.Row]()))
	// Output: [{city:Oslo total:3}] <nil>
}

func ExampleHeader() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("1,2\n"), table.Header("x", "y")), rf.Collect[table.Row]()))
	// Output: [{x:1 y:2}] <nil>
}

func ExampleSkipLines() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("Report\na,b\n1,2\n"), table.SkipLines(1)), rf.Collect[table.Row]()))
	// Output: [{a:1 b:2}] <nil>
}

func ExampleComment() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("a,b\n# none\n1,2\n"), table.Comment("#")), rf.Collect[table.Row]()))
	// Output: [{a:1 b:2}] <nil>
}

func ExampleNoQuotes() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("a\tb\n\"Up\" again\t2\n"), table.NoQuotes()), rf.Collect[table.Row]()))
	// Output: [{a:"Up" again b:2}] <nil>
}

func ExamplePadRows() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("a,b\n1,2,\n3\n"), table.PadRows()), rf.Collect[table.Row]()))
	// Output: [{a:1 b:2} {a:3 b:}] <nil>
}

func ExampleKeepEmptyRows() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("a,b\n,\n1,2\n"), table.KeepEmptyRows()), rf.Collect[table.Row]()))
	// Output: [{a: b:} {a:1 b:2}] <nil>
}

func ExampleSkipEmptyRows() {
	names := table.Rows(source.Text("name,town\nAda,Oslo\n,\nBo,Lima\n"), table.SkipEmptyRows())
	ages := table.Rows(source.Text("age\n36\n41\n"))
	fmt.Println(source.Collect(merge.Lockstep(table.Merge, names, ages)))
	// Output: [{name:Ada town:Oslo age:36} {name:Bo town:Lima age:41}] <nil>
}

func ExampleDecimalComma() {
	rows := table.Rows(source.Text("item;price\ndesk;1.234,5\n"), table.DecimalComma())
	fmt.Println(xf.Into(rows, xf.TryMap(func(row table.Row) (float64, error) { return row.Float("price") })))
	// Output: [1234.5] <nil>
}

func ExampleTimeLayout() {
	rows := table.Rows(source.Text("day\n04/05/2026\n"), table.TimeLayout("02/01/2006"))
	fmt.Println(xf.Into(rows, xf.TryMap(func(row table.Row) (time.Time, error) { return row.Time("day") })))
	// Output: [2026-05-04 00:00:00 +0000 UTC] <nil>
}

func ExampleMaxRowBytes() {
	fmt.Println(rf.Reduce(table.Rows(source.Text("a,b\n1,far too long\n"), table.MaxRowBytes(8)), rf.Count[table.Row]()))
	// Output: 0 text:2: the row is longer than 8 bytes; raise the limit with the option MaxRowBytes
}

func ExampleOnError() {
	rows := table.Rows(source.Text("a,b\n1,2\nragged\n3,4\n"), table.OnError(func(e *source.Error) error {
		fmt.Println("skipping line", e.Line, e.Record)
		return nil
	}))
	fmt.Println(rf.Reduce(rows, rf.Count[table.Row]()))
	// Output:
	// skipping line 3 ragged
	// 2 <nil>
}

func ExampleOnHeader() {
	rows := table.Rows(source.Text("n,n,\n"), table.OnHeader(func(names []string) error {
		_, err := fmt.Println(names)
		return err
	}))
	fmt.Println(rf.Reduce(rows, rf.Count[table.Row]()))
	// Output:
	// [n n_2 column_3]
	// 0 <nil>
}

func ExampleShareBlocks() {
	rows := table.Rows(source.Text("city,n\nOslo,1\nLima,2\n"), table.ShareBlocks())
	kept := xf.Map(func(row table.Row) string { return strings.Clone(row.Get("city")) }) // lets go of the block
	fmt.Println(xf.Into(rows, kept))
	// Output: [Oslo Lima] <nil>
}
