package table_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func fromJSON(object string) table.Row {
	return testkit.Must(rf.Reduce(source.JSONLines[table.Row](source.Text(object)), rf.First[table.Row]()))
}

func TestFieldsKeepTheirJSONKinds(t *testing.T) {
	const members = `"n":5,"on":false,"x":null,"s":"5","e":"","q":"\"a\",\"\"","big":-1.50e+400`
	row, long := fromJSON("{"+members+"}"), `{"s":"`+strings.Repeat("x", 300)+`","x":null}`
	testkit.Equal(t, row.Fields(), []string{"5", "false", "", "5", "", `"a",""`, "-1.50e+400"})
	for want, row := range map[string]table.Row{
		"{" + members + "}":              row,
		"{" + members + `,"z":"1"}`:      row.With("z", "1"),
		`{"id":"7",` + members + "}":     table.Merge(firstRow("id\n7\n"), row),
		`{"x":null}`:                     fromJSON(`{"x":null}`),
		`{"x":"null"}`:                   fromJSON(`{"x":"null"}`),
		`{"a":"2","b":true}`:             fromJSON(`{"a":1,"b":true}`).With("a", "2"),
		`{"a":null,"b":true,"c":"true"}`: table.Overlay(fromJSON(`{"a":1,"b":true}`), fromJSON(`{"a":null,"c":"true"}`)),
		long:                             fromJSON(long),
	} {
		for _, row := range copies(row) {
			testkit.Equal(t, string(testkit.Must(json.Marshal(row))), want)
			testkit.Equal(t, outputOf(rf.WriteJSONLines[table.Row], row), want+"\n")
		}
	}

	mixed := []table.Row{fromJSON(`{"a":1,"b":null}`), fromJSON(`{"a":"1","b":""}`), fromJSON(`{"a":null,"b":"x,y"}`), fromJSON(`{"a":null,"b":null}`)}
	testkit.Equal(t, outputOf(rf.WriteJSONLines[table.Row], resumed(mixed...)...), outputOf(rf.WriteJSONLines[table.Row], mixed...))
	testkit.Equal(t, testkit.Must(written(mixed)), "a,b\n1,\n1,\n,\"x,y\"\n\"\",\"\"\n")
	testkit.Equal(t, stored(mixed[1]), stored(table.NewRow([]string{"a", "b"}, []string{"1", ""})))
}

func TestJSONRefusesTextThatIsNotUTF8(t *testing.T) {
	for says, row := range map[string]table.Row{
		`the field of column "a" is not UTF-8`:         table.NewRow([]string{"a"}, []string{"Zo\xeb"}),
		`the name of column "\xff" is not UTF-8`:       table.NewRow([]string{"a", "\xff"}, []string{"1", "2"}),
		`text:2: the field of column "b" is not UTF-8`: firstRow("a\n1\n").With("b", "\xc3"),
		`text:2: the name of column "\xc3" is not`:     firstRow("é\n1\n", table.Rename(func(name string) string { return name[:1] })),
	} {
		for _, row := range copies(row) {
			testkit.Says(t, testkit.Err(json.Marshal(row)), says)
			testkit.Says(t, testkit.Err(rf.Reduce(source.Of(row), rf.WriteJSONLines[table.Row](io.Discard))), says)
		}
	}
	testkit.Says(t, json.Unmarshal([]byte("{\"a\":\"\xff\"}"), new(table.Row)), "UTF-8")
}

func TestRowsFromJSON(t *testing.T) {
	src := source.JSONLines[table.Row](source.Text("{\"b\":true,\"a\":1}\n{\"a\":\"x\"}\n"))
	_, err := xf.Into(src, xf.TryMap(func(row table.Row) (int64, error) { return row.Int("a") }))
	testkit.Says(t, err, `text:2: column "a"`)
	testkit.Equal(t, testkit.Must(xf.Into(src, xf.Map(table.Row.String))), []string{"{b:true a:1}", "{a:x}"})
	var row table.Row
	testkit.Says(t, json.Unmarshal([]byte(`{"a":[1]}`), &row), `"a" is an object or an array`)
	testkit.Says(t, json.Unmarshal([]byte(`[{}]`), &row), "JSONArray")
	testkit.Says(t, row.UnmarshalJSON([]byte(`{"a":1`)), "EOF")
}
