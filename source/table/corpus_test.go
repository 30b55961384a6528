package table_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func readJSON[T any](t *testing.T, name string) (v T) {
	testkit.NoError(t, json.Unmarshal(testkit.Must(os.ReadFile(testkit.Corpus(t, name))), &v))
	return v
}

func TestCSVSpectrum(t *testing.T) {
	paths := testkit.Must(filepath.Glob(testkit.Corpus(t, "csv-spectrum/csvs/*.csv")))
	testkit.Equal(t, len(paths), 11)
	for _, path := range paths {
		want := readJSON[[]map[string]string](t, "csv-spectrum/json/"+strings.TrimSuffix(filepath.Base(path), ".csv")+".json")
		testkit.Equal(t, testkit.Must(xf.Into(table.Rows(source.File(path)), xf.Map(table.Row.Map))), want)
	}
}

// The cases have no header and keep blank lines, so the options say that too.
func TestFastCSV(t *testing.T) {
	cases := readJSON[[]struct {
		ID, Input string
		Records   [][]string
		Settings  struct {
			CommentMode                      string
			SkipEmptyLines, ExceptionAllowed bool
		}
	}](t, "fastcsv/cases.json")
	testkit.Equal(t, len(cases), 108)
	var refused []string
	for _, c := range cases {
		width := len(slices.MaxFunc(append(c.Records, []string{""}), func(a, b []string) int { return len(a) - len(b) }))
		opts := options{table.Header(lo.Times(width, strconv.Itoa)...), table.PadRows()}
		if !c.Settings.SkipEmptyLines {
			opts = append(opts, table.KeepEmptyRows())
		}
		want := lo.Map(c.Records, func(fields []string, _ int) []string { return append(fields, make([]string, width-len(fields))...) })
		if c.Settings.CommentMode == "SKIP" || c.Settings.CommentMode == "READ" {
			opts = append(opts, table.Comment("#"))
		}
		if c.Settings.CommentMode == "READ" { // which gives comments as records; we pass over them
			lines := strings.FieldsFunc(c.Input, func(r rune) bool { return r == '\r' || r == '\n' })
			want = lo.Reject(want, func(_ []string, i int) bool { return lines[i][0] == '#' })
		}
		t.Run(c.ID, func(t *testing.T) {
			got, err := xf.Into(table.Rows(source.Text(c.Input), opts...), xf.Map(table.Row.Fields))
			if err != nil && c.Settings.ExceptionAllowed {
				refused = append(refused, c.ID)
				return
			}
			testkit.NoError(t, err)
			testkit.Equal(t, got, want)
		})
	}
	testkit.Equal(t, refused, []string{"open-quotation-1/0", "open-quotation-2/0", "spaces-around-quotes-1/0", "spaces-around-quotes-2/0"})
}

func TestRealFiles(t *testing.T) {
	type totals struct {
		Rows   int `json:"data_rows"`
		Broken int `json:"rows_with_quoted_newline"`
		Bytes  int `json:"field_bytes_including_header"`
	}
	airports := readJSON[map[string]totals](t, "ourairports/expected.json")
	for name, want := range map[string]totals{
		"omop/OMOP_CDMv5.4_Field_Level.csv":   readJSON[totals](t, "omop/expected.json"),
		"ourairports/runways.csv":             airports["runways.csv"],
		"ourairports/airport-frequencies.csv": airports["airport-frequencies.csv"],
	} {
		src := table.Rows(source.File(testkit.Corpus(t, name)))
		all := testkit.Must(rf.Reduce(src, rf.Collect[table.Row]()))
		got := totals{Rows: len(all), Bytes: len(strings.Join(all[0].Header(), ""))}
		for _, row := range all {
			text := strings.Join(row.Fields(), "")
			got.Bytes += len(text)
			got.Broken += min(strings.Count(text, "\r\n"), 1)
		}
		testkit.Equal(t, got, want)

		folded := testkit.Must(xf.Fold(t.Context(), src, xf.Map(describe), rf.Collect[string](), xf.Parts(500)))
		testkit.Equal(t, strings.Join(folded, "\n"), strings.Join(testkit.Must(xf.Into(source.Slice(all), xf.Map(describe))), "\n"))
	}
}
