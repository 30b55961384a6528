package csvlayout

import (
	"slices"

	"github.com/transduce/transduce/internal/remedy"
)

// This file keeps the search for required columns from passing over rows as if they were titles.

// A passedLine is a line above the header, as one delimiter would cut it.
type passedLine struct {
	line                     int
	delimiter                string
	width, filled            int
	padded, spaced, isNumber bool
}

// passLine describes the first unconsumed line, once for each delimiter that it may have.
func (f *finder) passLine() (readings []passedLine) {
	choices, _ := f.delimitersAt(0)
	for _, delimiter := range choices {
		s := f.sampleHeader(0, delimiter)
		readings = append(readings, passedLine{f.line(), delimiter, len(s.fields), s.filled(), s.padded(), s.spaced, s.numbers() > 0})
	}
	return readings
}

// tableAbove returns the refusal of head if the lines passed look like a header and a row of its width.
func (f *finder) tableAbove(head *sample, passed []passedLine) error {
	alike := slices.DeleteFunc(passed, func(p passedLine) bool {
		isProse := p.spaced && !head.spaced
		return p.width != len(head.fields) || p.delimiter != head.dialect.Delimiter || isProse
	})
	top := slices.IndexFunc(alike, func(p passedLine) bool { return !p.padded || p.filled >= head.filled() })
	if top < 0 || top == len(alike)-1 {
		return nil
	}
	// Any title is as wide as a table of one column, so two lines of text are not enough there.
	if len(head.fields) == 1 && len(alike) == 2 && !alike[1].isNumber {
		return nil
	}
	return remedy.Errorf("this line has the required columns, but from line %d on there seems to be a table of the same width that lacks them; "+
		"if all that is above this line can be left out, pass over it with %v%v", alike[top].line, remedy.SkipLines.Option().WithCount(f.line()-1),
		remedy.Clause(". %v if that table is the one to read", remedy.CheckRequired.Worded("Mend the names in Require or in the struct's tags")))
}
