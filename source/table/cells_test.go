package table_test

import (
	"fmt"
	"math/big"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestADecimalRefusesWhatAFloatDoes(t *testing.T) {
	comma := table.DecimalComma()
	for _, cell := range []string{"1.5", "-0.125", "1.1250", "1.5e3", "1,234.5"} {
		_, err := cellAs[big.Rat](cell, comma)
		namesFirst(t, err, "DecimalComma, and use DecimalPoint")
		testkit.Equal(t, err.Error(), testkit.Err(cellAs[float64](cell, comma)).Error())
		testkit.NoError(t, testkit.Err(cellAs[big.Rat](cell, table.DecimalPoint())))
	}
	testkit.Equal(t, testkit.Must(cellAs[big.Rat]("1,5e3", comma)), "1500/1")
	testkit.Equal(t, testkit.Must(cellAs[release]("1.5", comma)), "1.5")
}

func TestANumberHasNoUnderscores(t *testing.T) {
	for _, opts := range []options{nil, {table.DecimalComma()}} {
		for _, err := range []error{
			testkit.Err(cellAs[float64]("2026_01", opts...)), testkit.Err(cellAs[float32]("2026_01", opts...)), testkit.Err(cellAs[int]("2026_01", opts...)),
			testkit.Err(cellAs[big.Rat]("2026_01", opts...)), testkit.Err(cellAs[big.Int]("2026_01", opts...)),
			testkit.Err(firstRow("k,v\na,2026_01\n", opts...).Float("v")),
		} {
			namesFirst(t, err, "Respell")
		}
	}
	testkit.Equal(t, testkit.Must(firstRow("k,v\na,1_000\n", table.Respell("v", strings.NewReplacer("_", "").Replace)).Float("v")), 1000.0)
	testkit.Equal(t, testkit.Must(cellAs[release]("2026_01")), "2026_01")
}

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

type stamp struct{ time.Time }

// groups counts the distinct times that the cells give, in each kind of field.
func groups(cells []string, opts ...table.Option) map[time.Time]int {
	type row struct {
		A time.Time
		B *time.Time
	}
	counts := map[time.Time]int{}
	for _, cell := range cells {
		read := firstRow("a;b\n"+cell+";"+cell+"\n", opts...)
		decoded := testkit.Must(table.Decode[row](read))
		for _, at := range []time.Time{decoded.A, *decoded.B, testkit.Must(read.Time("a"))} {
			counts[at]++
		}
	}
	return counts
}

func TestTimesAreEqualWhenInstantAndOffsetAre(t *testing.T) {
	layouts := table.TimeLayout("02.01.2006 MST -0700", "02.01.2006 MST")
	zero := []string{"2026-01-01T00:00:00Z", "2026-01-01T00:00:00+00:00", "2026-01-01 00:00-0000", "2026-01-01", "01.01.2026 GMT", "01.01.2026 UTC", "01.01.2026 WET +0000"}
	india := []string{"2026-01-01T00:00:00+05:30", "20260101T000000+0530", "01.01.2026 IST +0530", "01.01.2026 SLST +0530"}
	london, kolkata := testkit.Must(time.LoadLocation("Europe/London")), testkit.Must(time.LoadLocation("Asia/Kolkata"))
	midnight := func(in *time.Location) time.Time { return time.Date(2026, 1, 1, 0, 0, 0, 0, in) }
	fromJSON := testkit.Must(rf.Reduce(source.JSONLines[time.Time](source.Text(`"`+india[0]+`"`)), rf.First[time.Time]()))

	testkit.Equal(t, groups(zero, layouts)[midnight(time.UTC)], 3*len(zero))
	testkit.Equal(t, groups(zero, layouts, table.Location(london))[midnight(london)], 3*len(zero))
	testkit.Equal(t, groups(zero[:3], table.Location(kolkata))[midnight(time.UTC)], 3*3)
	testkit.Equal(t, groups(india, layouts)[fromJSON], 3*len(india))
	testkit.Equal(t, groups(india, layouts, table.Location(london))[fromJSON], 3*len(india))
	testkit.Equal(t, groups(append(india, "2026-01-01"), layouts, table.Location(kolkata))[midnight(kolkata)], 3*(len(india)+1))
	for cell, want := range map[string]time.Time{india[0]: fromJSON, zero[1]: midnight(time.UTC)} {
		embedded := testkit.Must(table.Decode[struct{ V stamp }](firstRow("k,v\na," + cell + "\n")))
		testkit.Equal(t, map[time.Time]bool{want: true}[embedded.V.Time], true)
	}
}

func TestARunOfNULsAboveTheHeaderIsNotCalledUTF16(t *testing.T) {
	for _, count := range []int{2, 5000} {
		for _, opts := range []options{nil, {table.Require("id")}} {
			_, err := everyWay(t, strings.Repeat("\x00", count)+"id,amount\n1,10\n", opts...)
			testkit.Says(t, err, "run of NUL bytes")
			testkit.Equal(t, strings.Contains(err.Error(), "UTF-16"), false)
		}
	}
}
