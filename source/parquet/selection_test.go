package parquet_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

// scattered has a column of each kind that a selection treats in a way of its own. Those with few values get a dictionary.
type scattered struct {
	Line      int
	Few       string
	FewOrNull *int16
	Many      float64
	OrNull    *int64
	Text      *string
	Flag      bool
	Inner     *struct{ A, B *int }
	List      []int64
}

func scatteredRows(random *rand.Rand, first, n int) (rows []scattered) {
	for line := first; line < first+n; line++ {
		r := scattered{Line: line, Few: fmt.Sprint("key", random.IntN(5)), Many: random.Float64(), Flag: random.IntN(2) == 0}
		if random.IntN(4) > 0 {
			r.FewOrNull, r.Text = new(int16(random.IntN(7))), new(fmt.Sprint(random.Int64(), strings.Repeat("x", random.IntN(200))))
		}
		if random.IntN(4) > 0 {
			r.OrNull, r.Inner = new(random.Int64()), &struct{ A, B *int }{A: new(line)}
		}
		for range random.IntN(30) {
			r.List = append(r.List, random.Int64())
		}
		rows = append(rows, r)
	}
	return rows
}

func TestScatteredRowsKeepTheirValuesAndLines(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	groups := [][]scattered{scatteredRows(random, 1, 15_000), scatteredRows(random, 15_001, 300), scatteredRows(random, 15_301, 300)}
	file := source.Text(inGroups(groups...))
	all := must(read[scattered](file))
	for name, c := range map[string]struct {
		conditions []parquet.Condition
		meets      func(scattered) bool
	}{
		"a dictionary":           {[]parquet.Condition{parquet.In("few", "key1", "key3")}, func(r scattered) bool { return r.Few == "key1" || r.Few == "key3" }},
		"a dictionary with NULL": {[]parquet.Condition{parquet.Below("fewornull", 2)}, func(r scattered) bool { return r.FewOrNull != nil && *r.FewOrNull < 2 }},
		"few rows":               {[]parquet.Condition{parquet.Below("many", 0.001)}, func(r scattered) bool { return r.Many < 0.001 }},
		"all but NULL":           {[]parquet.Condition{parquet.AtLeast("ornull", 0)}, func(r scattered) bool { return r.OrNull != nil }},
		"three columns": {
			[]parquet.Condition{parquet.AtLeast("text", "5"), parquet.In("flag", true), parquet.Below("fewornull", 5)},
			func(r scattered) bool { return r.Text != nil && *r.Text >= "5" && r.Flag && *r.FewOrNull < 5 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := must(xf.Into(source.Slice(all), xf.Filter(c.meets)))
			if got := must(source.Collect(parquet.Where[scattered](c.conditions...)(file))); !reflect.DeepEqual(got, want) { // which is quicker
				equal(t, got, want)
			}
			checkLines(t, parquet.Where[scattered](c.conditions...)(file), func(r scattered) int { return r.Line }, len(want))
			type flat struct{ Line int }
			checkLines(t, parquet.Where[flat](c.conditions...)(file), func(r flat) int { return r.Line }, len(want))
		})
	}
}

// checkLines checks that src has so many rows, and that each is blamed with the line that it holds.
func checkLines[T any](t *testing.T, src source.Source[T], line func(T) int, rows int) {
	t.Helper()
	refused := source.Checked(src, func(T) error { return errors.New("refused") })
	right := xf.Filter(func(r source.Result[T]) bool { return r.Err.Line == line(r.Value) })
	equal(t, must(xf.Fold(t.Context(), refused, right, rf.Count[source.Result[T]]())), rows)
}

func TestAValueThatCannotBeTestedFailsOnlyItsRow(t *testing.T) {
	type stored struct {
		Row  int
		When string
	}
	rows := make([]stored, 3000)
	for i := range rows {
		rows[i] = stored{i + 1, "2026-01-02T00:00:00Z"}
	}
	for _, bad := range []int{1, 1025, 2000} { // two are the first of a window
		rows[bad-1].When = "soon"
		file, late := must(written(rows...)), parquet.AtLeast("when", time.Unix(0, 0))
		count := 0
		_, err := rf.Reduce(parquet.Where[stored](late)(source.Text(file)), rf.Each(func(stored) error { count++; return nil }))
		says(t, err, fmt.Sprintf("text:%d: ", bad), `column "When"`)
		equal(t, count, bad-1)
		equal(t, must(where[stored](file, parquet.In("row", 2, 3000), late)), []stored{rows[1], rows[2999]})
		rows[bad-1].When = rows[2].When
	}
}

// In each footer both bounds meet the condition, but the second row does not.
func TestBoundsThatDoNotShowThatEveryRowMeetsACondition(t *testing.T) {
	type row struct {
		Float    float64
		Signed   int32
		Unsigned uint32
	}
	rows := []row{{1, 1, 5}, {math.NaN(), 2, 1}, {3, 3, 1 << 31}}
	float := func(f float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)) }
	file := withFooter(must(written(rows...)), func(meta *format.FileMetaData) {
		columns := meta.RowGroups[0].Columns
		columns[0].MetaData.Statistics = format.Statistics{MinValue: float(1), MaxValue: float(3)}
		columns[2].MetaData.Statistics = format.Statistics{MinValue: []byte{5, 0, 0, 0}, MaxValue: []byte{0, 0, 0, 0x80}} // which leave a value out
	})
	want := []row{rows[0], rows[2]}
	equal(t, must(where[row](file, parquet.AtLeast("float", 0))), want)
	equal(t, must(where[row](file, parquet.In("signed", 1, 3))), want)
	equal(t, must(where[row](file, parquet.AtLeast("unsigned", 3))), want)
}
