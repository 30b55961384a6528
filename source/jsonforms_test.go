package source_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// jsonReaders returns each way to read a text twice over, so that a decoder meets it again.
func jsonReaders[T any](text string) []source.Source[T] {
	return []source.Source[T]{
		source.JSONLines[T](source.Text(text + "\n" + text)), source.JSONArray[T](source.Text("[" + text + "," + text + "]")),
	}
}

// readsAs checks a value alone, as a field, and in a map, whose values encoding/json decodes.
func readsAs[T any](t *testing.T, text string, want T) {
	t.Helper()
	type field struct{ F T }
	readsTwice(t, text, want)
	readsTwice(t, `{"F":`+text+`}`, field{want})
	readsTwice(t, `{"k":{"f":1.0,"F":`+text+`,"f":"2026-01-31"}}`, map[string]field{"k": {want}})
}

func readsTwice[T any](t *testing.T, text string, want T) {
	t.Helper()
	for _, src := range jsonReaders[T](text) {
		testkit.Equal(t, testkit.Must(source.Collect(src)), []T{want, want})
	}
}

func refusesJSON[T any](t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, src := range jsonReaders[T](text) {
		testkit.Says(t, testkit.Err(source.Collect(src)), phrases...)
	}
}

func TestAWholeNumberIsAnIntegerInAnyForm(t *testing.T) {
	type integers struct {
		A int
		B int8
		C int16
		D int32
		E int64
		F uint
		G uint8
		H uint16
		I uint32
		J uint64
		K uintptr
		L []byte
	}
	readsAs(t, `{"A":4.0,"B":-1.28e2,"C":1e3,"D":1200E-2,"E":9007199254740993.0,"F":-0.0,"G":255.000,"H":0e999999999999999,`+
		`"I":0.001e+3,"J":1.8446744073709551615e19,"K":1e1,"L":[1.0]}`,
		integers{4, -128, 1000, 12, 1<<53 + 1, 0, 255, 0, 1, math.MaxUint64, 10, []byte{1}})
	for key, numbers := range map[string]string{
		"A": "4.5 1e-1 4.0000000000000000000001 1e999999999999999 1e-999999999999999", "B": "128.0", "F": "-1.0", "J": "1.8446744073709551616e19",
	} {
		for number := range strings.FieldsSeq(numbers) {
			refusesJSON[integers](t, fmt.Sprintf(`{"C":2.0,%q:%s}`, key, number), "number "+number)
		}
	}
}

func TestJSONTimesAreReadAsTablesReadThem(t *testing.T) {
	type places struct {
		P *time.Time
		S []time.Time
		K map[time.Time]int
		N sql.NullTime
		E stamp
	}
	for _, text := range []string{
		"2026-01-31", "2026-01-31 09:30:00", "2026-01-31T09:30:00.123", "2026-01-31 09:30:00.5+01:00", "2026-01-31 09:30:00+00",
		"2026-01-31 09:30:00-0530", "2026-01-31T09:30", "2026-01-31 09:30Z", "20260131T093000", "20260131T093000+02",
	} {
		want := testkit.Must(source.Collect(table.Structs[struct{ At time.Time }](source.Text("At\n" + text))))[0].At
		line := strings.ReplaceAll(`{"P":@,"S":[@],"K":{@:1},"N":@,"E":@}`, "@", `"`+text+`"`)
		readsAs(t, line, places{&want, []time.Time{want}, map[time.Time]int{want: 1}, sql.NullTime{Time: want, Valid: true}, stamp{want}})
		testkit.Equal(t, testkit.Must(source.Collect(source.JSONLines[time.Time](source.Text(`"` + text + `"`))))[0] == want, true) //nolint:staticcheck // the zone must be the same one too
	}
	want := time.Date(2026, 1, 31, 9, 30, 0, 5e8, time.UTC)
	readsAs(t, `"2026-01-31 09:30:00.5 UTC"`, want)
	readsAs(t, `"2026-01-31T10:30:00.5\u002B01:00"`, want)
	refusesJSON[places](t, `{"P":"2026-01-31","S":["2026-02-30 09:30:00"]}`, `key "S[0]"`, "ISO 8601")
	refusesJSON[places](t, `{"K":{"2026-01-31":1,"2026-01-31 00:00:00":2}}`, "twice")
}

// A localTime reads RFC 3339 as the time that it embeds does, and another form in its own way.
type localTime struct{ time.Time }

func (l *localTime) UnmarshalJSON(text []byte) (err error) {
	if l.Time, err = time.ParseInLocation(`"`+time.DateTime+`"`, string(text), time.FixedZone("", 3600)); err != nil {
		return l.Time.UnmarshalJSON(text)
	}
	return nil
}

func TestAMethodGetsATimeAsItWasWritten(t *testing.T) {
	readsAs(t, `"2026-01-31 09:00:00"`, localTime{time.Date(2026, 1, 31, 8, 0, 0, 0, time.UTC)})
}

func TestNullTypesAreReadFromValuesAndFromObjects(t *testing.T) {
	type point struct{ X, V int }
	type nulls struct {
		A sql.NullBool
		B sql.NullByte
		C sql.NullFloat64
		D sql.NullInt16
		E sql.NullInt32
		F sql.NullInt64
		G sql.NullString
		H sql.NullTime
		I sql.Null[point]
		J sql.Null[[]string]
	}
	full := nulls{
		sql.NullBool{Valid: true}, sql.NullByte{Byte: 1, Valid: true}, sql.NullFloat64{Float64: 1.5, Valid: true}, sql.NullInt16{Int16: 2, Valid: true},
		sql.NullInt32{Valid: true}, sql.NullInt64{Int64: 5, Valid: true}, sql.NullString{Valid: true}, sql.NullTime{Time: time.Unix(0, 0).UTC(), Valid: true},
		sql.Null[point]{V: point{1, 2}, Valid: true}, sql.Null[[]string]{V: []string{"a"}, Valid: true},
	}
	for line, want := range map[string]*nulls{
		`{"A":false,"B":1,"C":1.5,"D":2,"E":0,"F":5,"G":"","H":"1970-01-01T00:00:00Z","I":{"X":1,"V":2},"J":["a"]}`: &full,
		`{"A":null,"B":null,"C":null,"D":null,"E":null,"F":null,"G":null,"H":null,"I":null,"J":null}`:               {},
	} {
		var written strings.Builder
		testkit.Must(rf.Reduce(source.Of(*want), rf.WriteJSONLines[nulls](&written)))
		testkit.Equal(t, written.String(), line+"\n")
		readsAs(t, line, *want)
		readsAs(t, string(testkit.Must(json.Marshal(want))), *want)
	}
	readsAs(t, `null`, sql.NullInt64{})
	readsAs(t, `{ "valid" : true , "int64" : 5.0 }`, full.F)
	readsAs(t, `{"a":[1]}`, sql.Null[any]{V: map[string]any{"a": []any{1.0}}, Valid: true})
	for _, text := range []string{`{}`, `{"Int64":5}`, `{"Int32":5,"Valid":true}`, `"5"`} {
		refusesJSON[sql.NullInt64](t, text, "int64")
	}
}

func TestAnObjectThatCouldBeANullOrItsValueIsRefused(t *testing.T) {
	type whole struct {
		V     map[string]any
		Valid bool
	}
	const text = `{"V":{"a":1},"Valid":true}`
	refusesJSON[sql.Null[map[string]any]](t, text, "struct of your own", "pointer")
	refusesJSON[sql.Null[any]](t, text, "struct of your own")
	refusesJSON[sql.Null[whole]](t, text, "struct of your own")
	inner := map[string]any{"a": 1.0}
	readsAs(t, text, whole{inner, true})
	readsAs(t, text, &map[string]any{"V": inner, "Valid": true})
}

func TestNaNInJSONIsGivenItsCause(t *testing.T) {
	type reading struct {
		Note string
		X    *float64
	}
	for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
		line := `{"note": "\", NaN, ", "x": %s}`
		refusesJSON[reading](t, fmt.Sprintf(line, word), "JSON has no "+word+",", "Python", "put null in its place")
		refusesJSON[[]float64](t, "[1, "+word+"]", "JSON has no "+word+",")
		readsAs(t, fmt.Sprintf(line, "null"), reading{Note: `", NaN, `})
	}
	for _, src := range jsonReaders[reading](`{"note": ":NaN,", "x": NaNny}`) {
		testkit.Equal(t, strings.Contains(testkit.Err(source.Collect(src)).Error(), "Python"), false)
	}
}

func TestObjectsWithNoLineEnds(t *testing.T) {
	type record struct {
		N int
		S string
	}
	const remedy = `Separator("}{")`
	var compact, indented strings.Builder
	var want []record
	for n := range 3000 {
		want = append(want, record{n, `}{"\`})
		compact.Write(testkit.Must(json.Marshal(want[n])))
		fmt.Fprintf(&indented, "%s\r\n", testkit.Must(json.MarshalIndent(want[n], "", " ")))
	}
	for _, content := range []string{compact.String(), indented.String()} {
		in := source.File(testkit.File(t, "in.json", content))
		for _, limit := range []source.Option{source.MaxLineBytes(1 << 20), source.MaxLineBytes(50)} {
			for _, drive := range drivers(t.Context(), source.JSONLines[record](in, limit)) {
				testkit.Says(t, testkit.Err(drive()), "in.json:1: ", remedy)
			}
			testkit.Says(t, testkit.Err(source.Collect(source.JSONArray[record](in, limit))), remedy)
			for _, drive := range drivers(t.Context(), source.JSONLines[record](in, limit, source.Separator("}{"))) {
				testkit.Equal(t, testkit.Must(drive()), want)
			}
		}
	}

	read := func(in source.Input, opts ...source.Option) source.Source[record] {
		return source.JSONLines[record](in, append(opts, source.Separator("}{"))...)
	}
	gives(t, read(source.Text(" ")))
	gives(t, read(source.Text("title\n"+`{"N":1}{} {"N":2}`), source.SkipLines(1)), record{N: 1}, record{}, record{N: 2})
	testkit.Is(t, testkit.Err(source.Collect(read(source.Text(`{"N":1}{"N":`)))), io.ErrUnexpectedEOF)
	testkit.Says(t, testkit.Err(source.Collect(read(source.Text(`{"N":1},{"N":2}`)))), "invalid character ','")

	const bad = `{"N":1}{"N":"x"}` + "\n" + `{"S":"a long one"}{"S":"123"}{"N":2}`
	for _, r := range []io.Reader{strings.NewReader(bad), iotest.OneByteReader(strings.NewReader(bad))} {
		var skipped []int
		skip := source.OnError(func(e *source.Error) error { skipped = append(skipped, e.Line); return nil })
		testkit.Equal(t, testkit.Must(source.Collect(read(source.Reader(r), skip, source.MaxLineBytes(10)))), []record{{N: 1}, {N: 2}})
		testkit.Equal(t, skipped, []int{1, 2, 2})
	}
}
