package table

import (
	"slices"
	"strings"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/file/hive"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table/internal/cell"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// An Option changes how [Rows] and [Structs] read.
type Option struct{ apply func(*config) }

type config struct {
	input    input.Spec
	dialect  csvscan.Dialect // as it is before the header has been read
	layout   csvlayout.Options
	spelling cell.Spelling

	nulls   []string
	respell []respellRule

	skipFooter           int
	padRows, shareBlocks bool
	skipEmptyRows        bool
	checkColumns         func(*columns) error // may be nil
	onHeader             func([]string) error
	onError              func(*source.Error) error
}

func newConfig(fn string, in source.Input, opts []Option) *config {
	c := &config{
		input:   input.SpecOf(fn, in),
		dialect: csvscan.Dialect{Delimiter: ",", Limit: lines.DefaultLimit},
		layout:  csvlayout.Options{SkipLines: -1},
	}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(c)
	}
	c.layout.InPartition = !c.skipEmptyRows && c.skipFooter == 0 && hive.IsPartition(c.input.Name)
	return c
}

// Delimiter sets what separates fields, in place of the comma, semicolon, tab
// or bar that is otherwise found from the header. Spaces after it are then part of
// the field, unless [TrimSpace] is set. It panics for a quote, a line end, NUL or an
// invalid rune.
func Delimiter(r rune) Option {
	checkDelimiter("table.Delimiter", r)
	return Option{func(c *config) { c.layout.Delimiter = string(r) }}
}

func checkDelimiter(fn string, r rune) {
	arg.Check(csvlayout.ValidDelimiter(r), fn, "the delimiter cannot be a quote, a line end, NUL or an invalid rune")
}

// Require fails the run unless the table has these columns, as [Row.Lookup]
// finds them. The header is then the first of the top 100 lines to have them
// all, so title lines above it are passed over. If those look like a table of the
// same width, the file is refused unless [SkipLines] passes over them.
func Require(names ...string) Option {
	names = slices.Clone(names)
	return Option{func(c *config) { c.layout.Required = append(c.layout.Required, names...) }}
}

// Header names the columns of a file that has no header. It panics if there are
// no names, or more than 65,536.
func Header(names ...string) Option {
	arg.Check(len(names) > 0 && len(names) <= csvscan.MaxColumns, "table.Header", "there must be 1 to 65536 names")
	names = slices.Clone(names)
	return Option{func(c *config) { c.layout.Header = names }}
}

// SkipLines passes over the first n lines, whatever they hold. The next line is
// not checked for looking like a title, a comment or data, even if n is 0. It panics if n is
// negative.
func SkipLines(n int) Option {
	arg.AtLeast(0, n, "table.SkipLines", "n")
	return Option{func(c *config) { c.layout.SkipLines = n }}
}

// SkipFooter passes over the last rows of the file, whatever they hold: totals, say, or "(12 rows
// affected)". Blank lines and comments do not count. It holds that many rows in memory, and panics if rows
// is negative.
func SkipFooter(rows int) Option {
	arg.AtLeast(0, rows, "table.SkipFooter", "rows")
	return Option{func(c *config) { c.skipFooter = rows }}
}

// Rename gives each column the name that f returns for its own. That happens before
// anything looks for a column, so [Require], [Respell] and a struct's tags take the new
// names. It may be called more than once for a name, and for the words of a title.
func Rename(f func(name string) string) Option {
	arg.Func(f != nil, "table.Rename")
	return Option{func(c *config) {
		if earlier := c.layout.Rename; earlier != nil {
			c.layout.Rename = func(name string) string { return f(earlier(name)) }
		} else {
			c.layout.Rename = f
		}
	}}
}

// TrimSpace drops the spaces and tabs around each field, outside its quotes. With
// Delimiter(' '), any number of spaces then separate two fields.
func TrimSpace() Option {
	return Option{func(c *config) { c.dialect.Rules |= csvscan.TrimLeft | csvscan.TrimRight }}
}

// Backslash reads escapes as the dumps of MySQL and PostgreSQL write them. \t, \n, \r, \0,
// \b, \f, \v and \Z are control characters, and a field of \N is empty. Before anything else,
// such as a quote, a delimiter or a line end, a backslash makes that plain text. For a dump
// that does not quote its fields, add [NoQuotes].
func Backslash() Option { return Option{func(c *config) { c.dialect.Rules |= csvscan.Backslash }} }

// QuotedBackslash reads escapes as Spark writes them. Inside quotes, \" is a quote and \\ is a
// backslash. Every other backslash is an ordinary character. It adds nothing to [Backslash].
func QuotedBackslash() Option {
	return Option{func(c *config) { c.dialect.Rules |= csvscan.QuotedBackslash }}
}

// Comment passes over the lines that begin with prefix, outside quotes. It
// panics if prefix is empty or has a line end.
func Comment(prefix string) Option {
	arg.Check(prefix != "" && !strings.ContainsAny(prefix, "\r\n"), "table.Comment", "the prefix must be text within a line")
	return Option{func(c *config) { c.dialect.Comment = prefix }}
}

// NoQuotes makes " an ordinary character, as it is in many tab-separated files.
func NoQuotes() Option { return Option{func(c *config) { c.dialect.NoQuotes = true }} }

// PadRows accepts a row that is too short, by adding empty fields, and one that
// is too long only by empty fields. It never drops a value.
func PadRows() Option { return Option{func(c *config) { c.padRows = true }} }

// KeepEmptyRows gives a row of empty fields for each blank line, and each row
// of only delimiters, below the header.
func KeepEmptyRows() Option { return Option{func(c *config) { c.layout.KeepEmptyRows = true }} }

// SkipEmptyRows skips rows of only delimiters even where they are otherwise refused, since they may be rows of NULLs. In a zip or
// merge.Lockstep, to skip such a row would give all later ones the wrong partner. In a folder key=value, it would lose a row that has
// the folder's value; there, so would a blank last line of a table with one column. With [SkipFooter] the file is taken for a
// report, whose folder does not count. [KeepEmptyRows] overrides it.
func SkipEmptyRows() Option { return Option{func(c *config) { c.skipEmptyRows = true }} }

// MaxRowBytes sets the length past which a row is refused. Finding that out takes little more than n bytes
// of memory. The default is 64 MiB, and anything above 1 GiB means 1 GiB. It panics if n is less than 1.
func MaxRowBytes(n int) Option {
	limit := lines.Limit("table.MaxRowBytes", n)
	return Option{func(c *config) { c.dialect.Limit = limit }}
}

// OnError hands each bad row to handle: one that is ragged, wrongly quoted, not UTF-8 or, for [Structs],
// does not decode. If handle returns nil the row is skipped, and otherwise its error ends the run. If a
// quote is never closed, the bad row ends with the line on which that quote opened.
//
// A bad header, a failed read, a row past a limit and the failures of later
// stages are not handed over. Under xf.Fold, handle is called concurrently. To keep
// the bad rows, in order, use source.Checked.
func OnError(handle func(*source.Error) error) Option {
	arg.Func(handle != nil, "table.OnError")
	return Option{func(c *config) { c.onError = handle }}
}

// OnHeader calls f with the column names, once a run and before any row, even
// if there are no rows. An error from f ends the run. An empty file has no
// header, so f is not called for one.
func OnHeader(f func(names []string) error) Option {
	arg.Func(f != nil, "table.OnHeader")
	return Option{func(c *config) { c.onHeader = f }}
}

// ShareBlocks makes rows slices of larger immutable blocks, of 64 KiB. That is
// faster and still safe, but a kept row or field keeps its whole block alive:
// pass it through [strings.Clone] before keeping it. [Structs] does not need it.
func ShareBlocks() Option { return Option{func(c *config) { c.shareBlocks = true }} }
