package table

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/cell"
	"github.com/transduce/transduce/internal/csvlayout"
	"github.com/transduce/transduce/internal/csvscan"
	"github.com/transduce/transduce/internal/input"
	"github.com/transduce/transduce/internal/lines"
	"github.com/transduce/transduce/source"
)

// An Option changes how [Rows] and [Structs] read.
type Option struct{ apply func(*config) }

type config struct {
	input    input.Spec
	dialect  csvscan.Dialect // as it is before the header has been read
	layout   csvlayout.Options
	spelling cell.Spelling

	padRows, shareBlocks bool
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
	return c
}

// Delimiter sets what separates fields, in place of the comma, semicolon, tab
// or bar that is otherwise found from the header. It panics for a quote, a line
// end, NUL or an invalid rune.
func Delimiter(r rune) Option {
	checkDelimiter("table.Delimiter", r)
	return Option{func(c *config) { c.layout.Delimiter = string(r) }}
}

func checkDelimiter(fn string, r rune) {
	arg.Check(csvlayout.ValidDelimiter(r), fn, "the delimiter cannot be a quote, a line end, NUL or an invalid rune")
}

// Require fails the run unless the table has these columns, as [Row.Lookup]
// finds them. The header is then the first of the top 100 lines to have them
// all, so title lines above it are passed over.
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

// SkipLines passes over the first n lines, whatever they hold. What follows is
// not checked for looking like a title, even if n is 0. It panics if n is
// negative.
func SkipLines(n int) Option {
	arg.AtLeast(0, n, "table.SkipLines", "n")
	return Option{func(c *config) { c.layout.SkipLines = n }}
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

// DecimalComma reads numbers as 1,5 and 1.234,5, and no longer as 1.5.
func DecimalComma() Option {
	return Option{func(c *config) { c.spelling.DecimalComma, c.layout.DecimalComma = true, true }}
}

// TimeLayout sets layouts, as for [time.Parse], that are tried in order before
// ISO 8601. A zone that is given only by name, other than UTC or GMT, is an error.
// It panics if there are no layouts, or one is not written in Go's way.
func TimeLayout(layouts ...string) Option {
	arg.Check(len(layouts) > 0, "table.TimeLayout", "no layouts")
	for _, layout := range layouts {
		arg.Check(time.Time{}.Format(layout) != layout, "table.TimeLayout",
			strconv.Quote(layout)+` is not a Go layout; write how 2 January 2006, 15:04:05 would look, as in "02.01.2006"`)
	}
	layouts = slices.Clone(layouts)
	return Option{func(c *config) { c.spelling.Layouts = append(c.spelling.Layouts, layouts...) }}
}

// MaxRowBytes sets the length past which a row is refused, having held little
// more than that. The default is 64 MiB, and anything above 1 GiB means 1 GiB.
// It panics if n is less than 1.
func MaxRowBytes(n int) Option {
	limit := lines.Limit("table.MaxRowBytes", n)
	return Option{func(c *config) { c.dialect.Limit = limit }}
}

// OnError hands each bad row to handle: one that is ragged, wrongly quoted, not
// UTF-8 or, for [Structs], does not decode. If handle returns nil the row is
// skipped, and otherwise its error ends the run. A quote that is not closed
// costs the row up to the end of the line on which it opened.
//
// A bad header, a failed read, a row past a limit and the failures of later
// stages are not handed over. Under xf.Fold, handle is called concurrently.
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
