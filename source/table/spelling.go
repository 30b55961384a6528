package table

import (
	"slices"
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/arg"
)

// DecimalComma reads numbers as 1,5 and 1.234,5, and no longer as 1.5.
func DecimalComma() Option { return decimalMark(true) }

// DecimalPoint says that numbers are written as 1.5 and 1,234.5. That settles two forms
// which are otherwise refused: 2,000 is two thousand, and the whole number 2.000 is two.
func DecimalPoint() Option { return decimalMark(false) }

func decimalMark(comma bool) Option {
	return Option{func(c *config) {
		c.spelling.DecimalComma, c.spelling.DecimalPoint, c.layout.DecimalComma = comma, !comma, comma
	}}
}

// TimeLayout sets layouts, as for [time.Parse], that are tried in order before
// ISO 8601. A zone that is given only by name is an error, unless it is UTC, GMT or one
// of the [Location]. It panics if there are no layouts, or one is not written in Go's way.
func TimeLayout(layouts ...string) Option {
	arg.Check(len(layouts) > 0, "table.TimeLayout", "no layouts")
	for _, layout := range layouts {
		arg.Check(time.Time{}.Format(layout) != layout, "table.TimeLayout",
			strconv.Quote(layout)+` is not a Go layout; write how 2 January 2006, 15:04:05 would look, as in "02.01.2006"`)
	}
	layouts = slices.Clone(layouts)
	return Option{func(c *config) { c.spelling.Layouts = append(c.spelling.Layouts, layouts...) }}
}

// Location sets the zone of times that have none, in place of UTC. A time that the clocks
// there skip is moved forward by as much as they skip, so a date with no midnight is the first moment
// of that day. One that they repeat is taken as [time.Date] takes it. A time whose own offset is that of loc
// is put in loc too, so that it is == to the same time without one.
func Location(loc *time.Location) Option {
	arg.Check(loc != nil, "table.Location", "nil location")
	return Option{func(c *config) { c.spelling.Location = loc }}
}

// Nulls makes the fields that are exactly one of words count as empty, in every column,
// text included.
func Nulls(words ...string) Option {
	words = slices.Clone(words)
	return Option{func(c *config) { c.nulls = append(c.nulls, words...) }}
}

// Respell passes each field of the named column through f before it is read as a number, a
// time, a bool or a type that decodes itself. As text it stays as it is, and f is not called
// for an empty one. The last Respell of a column wins, and a file need not have the column.
// Under xf.Fold, f is called concurrently.
func Respell(column string, f func(cell string) string) Option {
	arg.Func(f != nil, "table.Respell")
	return Option{func(c *config) { c.respell = append(c.respell, respellRule{column, f}) }}
}

type respellRule struct {
	column string
	f      func(string) string
}
