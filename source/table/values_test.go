package table_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// cellAs returns what a field of type V makes of a cell.
func cellAs[V any](cell string, opts ...table.Option) (string, error) {
	type row struct{ V *V }
	got, err := rf.Reduce(table.Structs[row](source.Text("k\tv\na\t"+cell+"\n"), opts...), rf.First[row]())
	return fmt.Sprint(got.V), err
}

// A release is text such as 1.234, which has no sign.
type release struct{ text string }

func (r *release) String() string { return r.text }

func (r *release) UnmarshalText(text []byte) error {
	if r.text = string(text); text[0] == '-' {
		panic("not a release")
	}
	return nil
}

// A remark is any text.
type remark struct{ release }

func (r *remark) UnmarshalText(text []byte) error {
	r.text = string(text)
	return nil
}

func TestANumberThatDecodesItselfFollowsTheDecimalMark(t *testing.T) {
	comma, point := table.DecimalComma(), table.DecimalPoint()
	for cell, want := range map[string]string{"1.234": "1234/1", "1,5": "3/2", "-1.000,25": "-4001/4", "1/3": "1/3"} {
		testkit.Equal(t, testkit.Must(cellAs[big.Rat](cell, comma)), want)
	}
	testkit.Equal(t, testkit.Must(cellAs[big.Int]("1.234", comma)), "1234")
	for cell, want := range map[string]string{"010": "10", "-0089": "-89", "0x10": "16"} {
		testkit.Equal(t, testkit.Must(cellAs[big.Int](cell)), want)
		testkit.Equal(t, testkit.Must(cellAs[big.Rat](cell)), want+"/1")
	}
	testkit.Equal(t, testkit.Must(cellAs[big.Rat]("1.234")), "617/500")
	namesFirst(t, testkit.Err(cellAs[big.Rat]("2,000")), "DecimalPoint")
	testkit.Equal(t, testkit.Must(cellAs[big.Rat]("2,000", point)), "2000/1")

	testkit.Equal(t, testkit.Must(cellAs[release]("1.234", comma)), "1.234")
	testkit.Equal(t, testkit.Must(cellAs[remark]("1.234", comma)), "1.234")
}

func TestEqualTimesAreOneKey(t *testing.T) {
	type row struct{ At time.Time }
	const india, oslo = "2026-01-01T00:00:00+05:30\n", "01.01.2026 CET +0100\n"
	rows := table.Structs[row](source.Text("at\n"+india+oslo+india+oslo), table.TimeLayout("02.01.2006 MST -0700"))
	counts := rf.Frequencies[row]()
	first := counts.Start()
	testkit.NoError(t, rows.Reduce(first.Step))
	second := testkit.Must(counts.Resume(testkit.Must(first.MarshalBinary())))
	testkit.NoError(t, rows.Reduce(second.Step))
	testkit.Equal(t, fmt.Sprint(testkit.Must(second.Result())), "map[{2026-01-01 00:00:00 +0530 +0530}:4 {2026-01-01 00:00:00 +0100 +0100}:4]")
}

func TestTheRemedyForARespelledColumnAddsToItsFunc(t *testing.T) {
	type row struct{ V float64 }
	read := func(f func(string) string) (row, error) {
		return rf.Reduce(table.Structs[row](source.Text("k,v\na,($3.50)\n"), table.Respell("v", f)), rf.First[row]())
	}
	noDollar, noBrackets := strings.NewReplacer("$", "").Replace, strings.NewReplacer("(", "-", ")", "").Replace
	testkit.Says(t, testkit.Err(read(noDollar)), `after its Respell, "(3.50)"`, `also apply (strings.NewReplacer("(", "-", ")", "").Replace)`)
	testkit.Equal(t, testkit.Must(read(func(s string) string { return noBrackets(noDollar(s)) })), row{-3.5})
}

func TestAFieldTakesTheFile(t *testing.T) {
	type row struct {
		File string `csv:",file"`
		Line int    `csv:",line"`
		N    int
	}
	in, want := source.Text("file,n\nother,7\n"), row{"text", 2, 7}
	testkit.Equal(t, testkit.Must(rf.Reduce(table.Structs[row](in), rf.First[row]())), want)
	testkit.Equal(t, testkit.Must(table.Decode[row](testkit.Must(rf.Reduce(table.Rows(in), rf.First[table.Row]())))), want)
	testkit.Says(t, testkit.Panic(func() {
		table.Structs[struct {
			N    int
			File int `csv:",file"`
		}](in)
	}), "must be a string")
}
