package table_test

import (
	"context"
	"database/sql"
	"encoding/csv"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jszwec/csvutil"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// everyCell has a field of each plain type, with and without omitempty. The header
// of a table chooses one. A single type keeps these tests quick to compile.
type everyCell struct {
	String         string  `csv:",optional"`
	StringOrEmpty  string  `csv:",optional,omitempty"`
	Float64        float64 `csv:",optional"`
	Float64OrEmpty float64 `csv:",optional,omitempty"`
	Float32        float32 `csv:",optional"`
	Float32OrEmpty float32 `csv:",optional,omitempty"`
	Int            int     `csv:",optional"`
	IntOrEmpty     int     `csv:",optional,omitempty"`
	Int8           int8    `csv:",optional"`
	Int8OrEmpty    int8    `csv:",optional,omitempty"`
	Int16          int16   `csv:",optional"`
	Int16OrEmpty   int16   `csv:",optional,omitempty"`
	Int32          int32   `csv:",optional"`
	Int32OrEmpty   int32   `csv:",optional,omitempty"`
	Int64          int64   `csv:",optional"`
	Int64OrEmpty   int64   `csv:",optional,omitempty"`
	Uint           uint    `csv:",optional"`
	UintOrEmpty    uint    `csv:",optional,omitempty"`
	Uint8          uint8   `csv:",optional"`
	Uint8OrEmpty   uint8   `csv:",optional,omitempty"`
	Uint16         uint16  `csv:",optional"`
	Uint16OrEmpty  uint16  `csv:",optional,omitempty"`
	Uint32         uint32  `csv:",optional"`
	Uint32OrEmpty  uint32  `csv:",optional,omitempty"`
	Uint64         uint64  `csv:",optional"`
	Uint64OrEmpty  uint64  `csv:",optional,omitempty"`
	Line           int     `csv:",line"`
}

// cellFields is how many fields of everyCell take a column.
const cellFields = 26

// A trial is a table with one column that matters, and the way to read it.
type trial struct {
	in           source.Input
	text, column string
	comma        bool
	parts        int
}

// outcomes describes what came of each line that src has. A refused line is "bad".
func outcomes[T any](c trial, src func(source.Input, ...table.Option) source.Source[T], folded bool, show func(T) lo.Entry[int, string]) map[int]string {
	bad := make(chan int, len(c.text)+1)
	opts := options{table.Delimiter(';'), table.Require(c.column), table.OnError(func(e *source.Error) error { bad <- e.Line; return nil })}
	if c.comma {
		opts = append(opts, table.DecimalComma())
	}
	// The elements are described only at the end, so that one that was overwritten shows.
	var all []T
	var err error
	if folded {
		all, err = xf.Fold(context.Background(), src(c.in, opts...), xf.Chain[T](), rf.Collect[T](), xf.Parts(c.parts))
	} else {
		all, err = rf.Reduce(src(c.in, opts...), rf.Collect[T]())
	}
	if err != nil {
		return map[int]string{0: err.Error()}
	}
	lines := lo.FromEntries(lo.Map(all, func(v T, _ int) lo.Entry[int, string] { return show(v) }))
	for len(bad) > 0 {
		lines[<-bad] = "bad"
	}
	return lines
}

// exactly describes a value so that floats with different bits differ.
func exactly(line int, v reflect.Value) lo.Entry[int, string] {
	return lo.Entry[int, string]{Key: line, Value: fmt.Sprintf("%#v", v.Interface())}
}

// byStrconv reads a field with strconv. Where that refuses it, the field may still
// have a spelling that Row knows, such as 12.0 for 12.
func byStrconv(into reflect.Value, row table.Row, column string, comma bool) (err error) {
	text := row.Get(column)
	switch {
	case into.Kind() == reflect.String:
		into.SetString(text)
	case into.CanFloat():
		var f float64
		if f, err = row.Float(column); err != nil {
			return err
		}
		if comma {
			text = strings.ReplaceAll(strings.ReplaceAll(text, ".", ""), ",", ".")
		}
		digits := strings.NewReplacer(",", "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "", "\u2212", "-").Replace(strings.TrimSpace(text))
		if exact, wide := strconv.ParseFloat(digits, 64); wide == nil && (exact == f || strings.Count(digits, ".") < 2 && !comma) {
			f, err = strconv.ParseFloat(digits, into.Type().Bits())
		} else if into.OverflowFloat(f) {
			err = strconv.ErrRange
		}
		into.SetFloat(f)
	default:
		if n, err := row.Int(column); err == nil && (into.CanInt() || n != 0 || !strings.ContainsAny(text, "-\u2212")) {
			text = strconv.FormatInt(n, 10)
		} else if into.CanUint() {
			text = wholePart(text, comma)
		}
		if into.CanInt() {
			n, err := strconv.ParseInt(text, 10, into.Type().Bits())
			into.SetInt(n)
			return err
		}
		var n uint64
		n, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, into.Type().Bits())
		into.SetUint(n)
	}
	return err
}

// wholePart drops a fraction of zeros from a number too large for Row.Int.
func wholePart(text string, comma bool) string {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), lo.Ternary(comma, ",", "."))
	if len(whole) > 18 && strings.Trim(fraction, "0") == "" && (comma || len(fraction) != 3) {
		return whole
	}
	return text
}

// agreesWithRows checks one field of everyCell, whose name replaces the V in the
// header of text.
func agreesWithRows(t *testing.T, path, text string, index int, comma bool, parts int) {
	t.Helper()
	field := reflect.TypeFor[everyCell]().Field(index)
	text = strings.Replace(text, "V", field.Name, 1)
	testkit.Rewrite(t, path, text)
	c := trial{source.File(path), text, field.Name, comma, parts}
	want := outcomes(c, table.Rows, false, func(row table.Row) lo.Entry[int, string] {
		v := reflect.New(field.Type).Elem()
		mayBeEmpty := strings.HasSuffix(field.Name, "OrEmpty") && strings.TrimSpace(row.Get(field.Name)) == ""
		if err := byStrconv(v, row, field.Name, comma); err != nil && !mayBeEmpty {
			return lo.Entry[int, string]{Key: row.Line(), Value: "bad"}
		}
		return exactly(row.Line(), v)
	})
	for _, folded := range []bool{false, true} {
		got := outcomes(c, table.Structs[everyCell], folded, func(s everyCell) lo.Entry[int, string] { return exactly(s.Line, reflect.ValueOf(s).Field(index)) })
		for line := range lo.Assign(got, want) {
			if got[line] != want[line] {
				t.Fatalf("%s, folded %t, decimal comma %t: line %d, %q: got %s, want %s",
					field.Name, folded, comma, line, lo.NthOrEmpty(strings.Split(text, "\n"), line-1), got[line], want[line])
			}
		}
	}
}

// awkwardCells returns odd spellings, the neighbours of each power of two that
// bounds a type, and numbers of 1 to 25 digits with a point in every place.
func awkwardCells(random *rand.Rand, point string) []string {
	cells := []string{"", " ", "-", "+", point, "-" + point, "--1", "1-", "-0", "+0", "007", "1e3", "1e39", "NaN", "-Inf", " 1",
		"1:", "/1", "1\xb1", "1..2", "1,,2", "1.234", "1,234", `a""b`, strings.Repeat("x", 33), strings.Repeat("y", 65)}
	for _, bits := range []uint{7, 8, 15, 16, 24, 31, 32, 53, 63, 64} {
		for _, step := range []int64{-1, 0, 1} {
			n := new(big.Int).Add(new(big.Int).Lsh(big.NewInt(1), bits), big.NewInt(step)).String()
			cells = append(cells, n, "-"+n, n[:1]+point+n[1:])
		}
	}
	for length := 1; length <= 25; length++ {
		for at := -1; at <= length; at++ {
			digits := make([]byte, length)
			zeros := random.IntN(3) / 2 * random.IntN(length)
			for i := range digits {
				digits[i] = lo.Ternary(i < zeros, '0', byte('0'+random.IntN(10)))
			}
			text := string(digits)
			if at >= 0 {
				text = text[:at] + point + text[at:]
			}
			cells = append(cells, []string{"", "", "-", "-", "+"}[random.IntN(5)]+text)
		}
	}
	random.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	return cells
}

func TestStructsAgreeWithRowsAndStrconv(t *testing.T) {
	for seed := range testkit.Size(12, 4) {
		random, comma := rand.New(rand.NewPCG(1, uint64(seed))), seed%2 == 1
		layout := []string{"%s\n", "%s;k\r\n", "k;%s\r\n"}[seed%3]
		text := fmt.Sprintf(layout, "V")
		for _, field := range awkwardCells(random, lo.Ternary(comma, ",", ".")) {
			text += fmt.Sprintf(layout, lo.Ternary(seed >= 6 && random.IntN(3) == 0, `"`+field+`"`, field))
		}
		text = text[:len(text)-seed/6*(1+min(seed%3, 1))] // Half of the tables lack a last line end.
		path := testkit.File(t, "cells.csv", "")
		for index := seed / 2 % 2; index < cellFields; index += 2 { // The tables take turns with omitempty.
			agreesWithRows(t, path, text, index, comma, 2+seed%4)
		}
	}
}

func TestAFieldAtTheVeryStartOfTheInput(t *testing.T) {
	type first struct{ V float64 }
	for _, field := range []string{"1", "-1", ".5", "5.", "1.25", "1234567", "-123.456", "12345678", "1234.5678"} {
		got, err := rf.Reduce(table.Structs[first](source.Text(field+"\n"+field), table.Header("V")), rf.Collect[first]())
		testkit.NoError(t, err)
		want := first{testkit.Must(strconv.ParseFloat(field, 64))}
		testkit.Equal(t, got, []first{want, want})
	}
}

func FuzzStructsAgainstRows(f *testing.F) {
	for kind := range uint8(cellFields) {
		f.Add("1;a\n-12.5;\n\"7\";b\r\n;c\n\"a\"\"b\";d\n\"x\r\ny\";e\n\"a\"b\";f\n1;2;3\n256;", kind, kind%5 == 0, kind%3 == 0)
	}
	path := testkit.File(f, "fuzz.csv", "")
	f.Fuzz(func(t *testing.T, body string, kind uint8, comma, last bool) {
		text := lo.Ternary(last, "k;V\n", "V;k\n") + body
		agreesWithRows(t, path, text, int(kind)%cellFields, comma, 3)
	})
}

// bracketed converts itself with the methods of csvutil.
type bracketed string

func (b bracketed) MarshalCSV() ([]byte, error) { return []byte("<" + b + ">"), nil }

func (b *bracketed) UnmarshalCSV(text []byte) error {
	*b = bracketed(strings.Trim(string(text), "<>"))
	return nil
}

func agreesWithCSVUtil[T any](t *testing.T, values ...T) {
	t.Helper()
	text := string(testkit.Must(csvutil.Marshal(values)))
	testkit.Equal(t, encoded(values...), text)
	var want []T
	testkit.NoError(t, csvutil.Unmarshal([]byte(text), &want))
	if got, err := decoded[T](text, table.KeepEmptyRows()); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q: got %+v and the error %v, want %+v", text, got, err, want)
	}
}

func TestStructsAgreeWithCSVUtil(t *testing.T) {
	type Place struct {
		City string
		Zip  int `csv:"zip,omitempty"`
	}
	type scalars struct {
		Small   int8
		Large   uint64
		Rate    float32 `csv:",omitempty"`
		Paid    bool    `csv:"paid,omitempty"`
		Count   *int
		Note    **string
		Ignored int `csv:"-"`
	}
	agreesWithCSVUtil(t, scalars{-128, math.MaxUint64, 0.1, true, new(0), new(new("a,\"b\"\nc")), 1}, scalars{})
	type methods struct {
		Name  bracketed
		Alias *bracketed
		Addr  netip.Addr
		At    time.Time
		Blob  []byte
		Any   any
	}
	agreesWithCSVUtil(t, methods{"a", new(bracketed("b")), netip.MustParseAddr("192.0.2.1"), time.Unix(1e9, 5).UTC(), []byte{0, 255}, 7}, methods{Any: "x"})
	type inline struct {
		Home Place  `csv:"home_,inline"`
		Work *Place `csv:"work_,inline"`
		Bare Place  `csv:",inline"`
	}
	agreesWithCSVUtil(t, inline{Place{"a", 1}, &Place{"b", 2}, Place{"c", 3}}, inline{Bare: Place{City: "d"}})
	type shadowing struct {
		Place
		City int
	}
	agreesWithCSVUtil(t, shadowing{Place{"hidden", 1}, 2})
	type pointing struct {
		ID int
		*Place
	}
	agreesWithCSVUtil(t, pointing{1, &Place{"a", 2}}, pointing{ID: 2})
}

func TestNullTypes(t *testing.T) {
	type nulls struct {
		S sql.NullString
		I sql.NullInt64
		M sql.NullInt32
		H sql.NullInt16
		Y sql.NullByte
		F sql.NullFloat64
		B sql.NullBool
		T sql.NullTime
		G sql.Null[uint16]
	}
	const text = "S,I,M,H,Y,F,B,T,G\na,0,2,3,4,1.5,false,2026-01-31T00:00:00Z,6\n\"\",\"\",\"\",\"\",\"\",\"\",\"\",\"\",\"\"\n"
	want := []nulls{{
		sql.NullString{String: "a", Valid: true}, sql.NullInt64{Valid: true}, sql.NullInt32{Int32: 2, Valid: true},
		sql.NullInt16{Int16: 3, Valid: true}, sql.NullByte{Byte: 4, Valid: true}, sql.NullFloat64{Float64: 1.5, Valid: true},
		sql.NullBool{Valid: true}, sql.NullTime{Time: lastOfJanuary, Valid: true}, sql.Null[uint16]{V: 6, Valid: true},
	}, {}}
	decodes(t, text, want...)
	testkit.Equal(t, encoded(want...), text)
}

func TestWriteAgreesWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "12", "é", "b", "c", " ", "\u00a0", "\t", ",", ";", "|", `"`, "\n", `\.`, strings.Repeat("x", 250), strings.Repeat("y", 70_000)}
	delimiters := []rune{',', ';', '\t', '|', '§'}
	for trial := range 100 {
		from, to := delimiters[trial%5], delimiters[trial/5%5]
		var in, want, got strings.Builder
		input, oracle := csv.NewWriter(&in), csv.NewWriter(&want)
		input.Comma, oracle.Comma = from, to
		for row := range 40 {
			fields := []string{"a", "b", "c"}
			for i := range min(row, 1) * 3 {
				fields[i] = lo.Ternary(i == row%3, "k", "")
				for range random.IntN(3) {
					fields[i] = pieces[random.IntN(lo.Ternary(trial%20 == 0, 16, 15))] + fields[i]
				}
			}
			width := lo.Ternary(row > 0 && row%7 == 0, row%3+1, 3)
			clear(fields[width:])
			if bare := strings.Join(fields[:width], ""); row%2 == 0 && !strings.ContainsAny(bare, "\"\n"+string(from)) {
				input.Flush()
				in.WriteString(strings.Join(fields[:width], string(from)) + "\r\n")
			} else {
				testkit.NoError(t, input.Write(fields[:width]))
			}
			testkit.NoError(t, oracle.Write(fields))
		}
		input.Flush()
		oracle.Flush()
		opts := options{table.Delimiter(from), table.PadRows(), table.ShareBlocks()}[:2+trial%2]
		_, err := rf.Reduce(table.Rows(source.Text(in.String()), opts...), table.Write(&got, table.WriteDelimiter(to)))
		testkit.NoError(t, err)
		testkit.Equal(t, got.String(), want.String())
	}
}
