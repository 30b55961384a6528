package table_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// spelled reads a field through Row and through Structs, which must agree.
func spelled[T any](t *testing.T, viaRow func(table.Row, string) (T, error), cases map[string]string, opts ...table.Option) {
	t.Helper()
	type holder struct{ V T }
	for field, want := range cases {
		content := "k,v\n1,\"" + field + "\"\n"
		fromRow, rowErr := viaRow(firstRow(content, opts...), "v")
		fromStruct, structErr := rf.Reduce(table.Structs[holder](source.Text(content), opts...), rf.First[holder]())
		if says, fails := strings.CutPrefix(want, "! "); fails {
			testkit.Says(t, rowErr, `text:2: column "v"`, says)
			testkit.Says(t, structErr, `text:2: column "V"`, says)
		} else if fmt.Sprint(fromRow) != want || fmt.Sprint(fromStruct.V) != want || rowErr != nil || structErr != nil {
			t.Errorf("%q gives %v (%v) and %v (%v), want %s", field, fromRow, rowErr, fromStruct.V, structErr, want)
		}
	}
}

func TestNumberSpellings(t *testing.T) {
	spelled(t, table.Row.Float, map[string]string{
		"1.5": "1.5", " -1.5\u00a0": "-1.5", "+2": "2", ".5": "0.5", "1e3": "1000", "\u22122": "-2", "1.234": "1.234",
		"1,234.5": "1234.5", "1 234.5": "1234.5", "1'234": "1234", "1,234,567": "1.234567e+06", "NaN": "NaN",
		"1,5": "! DecimalComma", "1.234,5": "! DecimalComma", "1,234": "! DecimalComma", "1.234.567": "! DecimalComma",
		"12,34.5": "! DecimalComma", "1 234,5": "! DecimalComma", "": "! empty", "1 2": "! 1 2", "$5": "! $5", "5%": "! 5%",
	})
	spelled(t, table.Row.Float, map[string]string{
		"1,5": "1.5", "1.234,5": "1234.5", "1\u202f234,5": "1234.5", "1.234": "1234", "-0,123": "-0.123", "7": "7",
		"1.5": "! drop the option", "1,234.5": "! drop the option", "0.123": "! drop the option", "1,234,567": "! 1,234,567",
	}, table.DecimalComma())
	spelled(t, table.Row.Int, map[string]string{
		" 42 ": "42", "007": "7", "-3": "-3", "12.0": "12", "1,234,567": "1234567", "9223372036854775807": "9223372036854775807",
		"+1.000": "! DecimalComma", "1234.000": "1234", "1.000": "! DecimalComma", "1,000": "! DecimalComma", "1.5": "! 1.5", "0x10": "! 0x10", " ": "! empty",
		"9223372036854775808": "! 9223372036854775808",
	})
	spelled(t, table.Row.Int, map[string]string{"1.000": "1000", "12,00": "12", "1,5": "! 1,5"}, table.DecimalComma())
}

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
