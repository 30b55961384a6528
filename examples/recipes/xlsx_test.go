package recipes_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/xuri/excelize/v2"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// A sheet is a table in an .xlsx or .xlsm workbook.
type sheet struct {
	Path, Name string
	SkipRows   int      // above the header, such as a title
	Dates      []string // the columns of dates, which a workbook stores as plain numbers
}

// rows returns the rows below the header, without the empty ones. A formula gives the value that was
// saved with it, or fails if the workbook says that none was calculated. A failure, also that of a later stage, has the row's number in the sheet.
func (s sheet) rows() source.Source[table.Row] {
	return source.New(func() (source.Cursor[table.Row], error) {
		// Without RawCellValue, a cell gives what Excel shows: 0.13 for 0.125, which changes a total.
		book, err := excelize.OpenFile(s.Path, excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, &source.Error{Name: s.Path, Err: err}
		}
		props, propsErr := book.GetWorkbookProps()
		calc, calcErr := book.GetCalcProps()
		rows, err := book.Rows(s.Name)
		if err := errors.Join(propsErr, calcErr, err); err != nil {
			return nil, &source.Error{Name: s.Path, Err: errors.Join(err, book.Close())}
		}
		return &sheetCursor{sheet: s, book: book, rows: rows, from1904: lo.FromPtr(props.Date1904), stale: lo.FromPtr(calc.FullCalcOnLoad)}, nil
	})
}

type sheetCursor struct {
	sheet    sheet
	book     *excelize.File
	rows     *excelize.Rows
	from1904 bool // the year from which the workbook counts days is not 1900
	stale    bool // its formulas were not calculated, as in one that openpyxl or XlsxWriter has written
	header   []string
	line     int
}

func (c *sheetCursor) Next() (table.Row, bool, error) {
	for c.rows.Next() {
		c.line++
		cells, err := c.rows.Columns() // without the empty cells at the end
		if err == nil && c.stale && c.line > c.sheet.SkipRows {
			err = c.refuseFormulas(len(cells))
		}
		switch {
		case err != nil:
			return table.Row{}, false, c.Blame(err)
		case c.line <= c.sheet.SkipRows || len(cells) == 0:
		case c.header == nil:
			c.header = cells
		default:
			row, err := c.row(cells)
			if err != nil {
				return row, false, c.Blame(err)
			}
			return row, true, nil
		}
	}
	return table.Row{}, false, c.rows.Error()
}

// refuseFormulas fails if the current row has a formula. To tell, excelize reads the whole sheet into memory.
func (c *sheetCursor) refuseFormulas(width int) error {
	for i := range width {
		cell, _ := excelize.CoordinatesToCellName(i+1, c.line) // which is valid, since it was read
		if formula, err := c.book.GetCellFormula(c.sheet.Name, cell); err != nil {
			return err
		} else if formula != "" {
			return fmt.Errorf("the formula in %s has not been calculated; open the workbook in Excel, and save it", cell)
		}
	}
	return nil
}

func (c *sheetCursor) row(cells []string) (table.Row, error) {
	if len(cells) > len(c.header) {
		return table.Row{}, fmt.Errorf("the row is wider than the header %q; if that is a title, set SkipRows", c.header)
	}
	row := table.NewRow(c.header, slices.Concat(cells, make([]string, len(c.header)-len(cells))))
	for _, column := range c.sheet.Dates {
		field, ok := row.Lookup(column)
		if !ok {
			return table.Row{}, fmt.Errorf("there is no column %q for Dates; the columns are %q", column, c.header)
		}
		// A date that was typed as text stays as it is.
		if days, err := strconv.ParseFloat(field, 64); err == nil {
			date, err := excelize.ExcelDateToTime(days, c.from1904)
			if err != nil {
				return table.Row{}, err
			}
			row = row.With(column, date.Format(time.DateTime))
		}
	}
	return row, nil
}

func (c *sheetCursor) Blame(err error) error {
	return &source.Error{Name: c.sheet.Path + "[" + c.sheet.Name + "]", Line: c.line, Err: err}
}

func (c *sheetCursor) Close() error { return errors.Join(c.rows.Close(), c.book.Close()) }

type fee struct {
	Day    time.Time
	Amount float64
	Note   string
}

// A sheet of an Excel workbook, as rows and as structs.
func Example_xlsx() {
	folder := lo.Must(os.MkdirTemp("", "fees"))
	defer func() { _ = os.RemoveAll(folder) }()
	path := saveWorkbook(filepath.Join(folder, "fees.xlsx"), false, [][]any{
		{"Fees in March"},
		{"Day", "Amount", "Note"},
		{time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), 0.125, "card"},
		{},
		{time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC), 1200.125},
	})

	rows := sheet{Path: path, Name: "Sheet1", SkipRows: 1, Dates: []string{"Day"}}.rows()
	for row, err := range rows.All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row)
	}
	fmt.Println(xf.Transduce(rows, xf.TryMap(table.Decode[fee]), rf.SumBy(func(f fee) float64 { return f.Amount })))
	// Output:
	// {Day:2026-03-01 00:00:00 Amount:0.125 Note:card}
	// {Day:2026-03-02 09:30:00 Amount:1200.125 Note:}
	// 1200.25 <nil>
}

// saveWorkbook writes a workbook whose second column is shown with two decimals, and returns its path.
func saveWorkbook(path string, from1904 bool, rows [][]any) string {
	book := excelize.NewFile()
	lo.Must0(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for i, row := range rows {
		lo.Must0(book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	lo.Must0(book.SetColStyle("Sheet1", "B", lo.Must(book.NewStyle(&excelize.Style{NumFmt: 4}))))
	lo.Must0(errors.Join(book.SaveAs(path), book.Close()))
	return path
}

func TestSheets(t *testing.T) {
	day := time.Date(2026, 3, 1, 18, 0, 0, 0, time.UTC)
	cells := [][]any{{}, {"day", "amount", "note"}, {day, 0.125, "007"}, {}, {}, {"2026-03-01T18:00:00Z", 2}}
	fees := func(s sheet) source.Source[fee] { return source.Through(s.rows(), xf.TryMap(table.Decode[fee])) }
	for name, from1904 := range map[string]bool{"a.xlsx": false, "b.xlsx": true, "c.xlsm": false} {
		path := saveWorkbook(filepath.Join(t.TempDir(), name), from1904, cells)
		// The error of table.Rows leads here.
		testkit.Says(t, testkit.Err(rf.Reduce(table.Rows(source.File(path)), rf.Count[table.Row]())), "Excel workbook", "examples/recipes")
		src := fees(sheet{Path: path, Name: "Sheet1", Dates: []string{"Day"}})
		testkit.Equal(t, testkit.Must(rf.Reduce(src, rf.Collect[fee]())), []fee{{day, 0.125, "007"}, {day, 2, ""}})
		testkit.NoError(t, xftest.CheckSource(src, []fee{{day, 0.125, "007"}, {day, 2, ""}}))
		testkit.Equal(t, testkit.Holding(path), 0)
	}

	for _, c := range []struct {
		sheet sheet
		cells [][]any
		says  string
	}{
		{sheet{Name: "Sheet1", Dates: []string{"day"}}, append(cells, []any{day, "#DIV/0!"}), `[Sheet1]:7: |#DIV/0!`},
		{sheet{Name: "Sheet1"}, cells, `[Sheet1]:3: |46082.75`},
		{sheet{Name: "Sheet1"}, append([][]any{{"Title"}}, cells...), `[Sheet1]:3: |SkipRows`},
		{sheet{Name: "Sheet1", Dates: []string{"dya"}}, cells, `[Sheet1]:3: |no column "dya"`},
		{sheet{Name: "Fees"}, cells, "in.xlsx: |Fees"},
	} {
		c.sheet.Path = saveWorkbook(filepath.Join(t.TempDir(), "in.xlsx"), false, c.cells)
		testkit.Says(t, testkit.Err(rf.Reduce(fees(c.sheet), rf.Count[fee]())), strings.Split(c.says, "|")...)
	}
}

func TestAFormulaThatWasNeverCalculated(t *testing.T) {
	path := saveWorkbook(filepath.Join(t.TempDir(), "in.xlsx"), false, [][]any{{"n"}, {1}, {2}})
	book := testkit.Must(excelize.OpenFile(path))
	defer func() { testkit.NoError(t, book.Close()) }()
	read := func(stale bool) ([]string, error) {
		testkit.NoError(t, errors.Join(book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &stale}), book.Save()))
		return xf.Into(sheet{Path: path, Name: "Sheet1"}.rows(), xf.Map(table.Row.String))
	}
	testkit.Equal(t, testkit.Must(read(true)), []string{"{n:1}", "{n:2}"})
	testkit.NoError(t, book.SetCellFormula("Sheet1", "A3", "A2*2"))
	testkit.Says(t, testkit.Err(read(true)), "[Sheet1]:3: ", "A3", "not been calculated")
	testkit.Equal(t, testkit.Must(read(false)), []string{"{n:1}", "{n:2}"})
}
