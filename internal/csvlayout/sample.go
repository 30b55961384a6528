package csvlayout

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/csvscan"
)

// Delimiters are those that are found without being named.
const Delimiters = ",;\t|"

// How far below a would-be header the finder looks to judge it.
const (
	titleLines = 10
	titleBytes = 64 << 10
)

// A sample is a record near the top of the file, read with one delimiter.
type sample struct {
	record    csvscan.Record
	delimiter string
	fields    []string // nil after an err or a fault
	err       error
	above     int // lines between the first unconsumed byte and it
}

func (f *finder) sample(at int, delimiter string) *sample {
	s := &sample{delimiter: delimiter}
	f.setDelimiter(delimiter)
	if s.err = f.scanner.ScanRow(&s.record, at); s.err == nil && s.record.Fault == nil {
		s.fields = f.scanner.Fields(&s.record)
	}
	return s
}

// names returns the names that s would give the columns.
func (s *sample) names() *Names { return new(NewNames(Distinct(s.fields))) }

// defaultDelimiter is that of a table with one column, where it only serves to
// notice a row with more.
func (f *finder) defaultDelimiter() string {
	if f.opts.DecimalComma {
		return ";"
	}
	return ","
}

// delimitersAt returns what may delimit the row at an offset, the most frequent
// outside quotes first, and an error if the first two are as frequent.
func (f *finder) delimitersAt(at int) (choices []string, tie error) {
	if f.known != "" {
		return []string{f.known}, nil
	}
	counts := f.scanner.CountDelimiters(at, Delimiters)
	choices = slices.DeleteFunc(strings.Split(Delimiters, ""), func(d string) bool { return counts[d[0]] == 0 })
	if len(choices) == 0 {
		return []string{f.defaultDelimiter()}, nil
	}
	slices.SortStableFunc(choices, func(a, b string) int { return cmp.Compare(counts[b[0]], counts[a[0]]) })
	if len(choices) > 1 && counts[choices[0][0]] == counts[choices[1][0]] {
		tie = errTie(choices[0], choices[1])
	}
	return choices, tie
}

func errTie(a, b string) error {
	return fmt.Errorf("the delimiter could be %q or %q; choose with the option Delimiter", a, b)
}

// below returns the first few rows under head, each read with the delimiter
// that it suggests itself. It consumes nothing and leaves failures for later.
func (f *finder) below(head *sample) iter.Seq[*sample] {
	return func(yield func(*sample) bool) {
		at, above := head.record.Next, head.record.Lines
		for rows := 0; rows < titleLines && at-head.record.Next < titleBytes; {
			var next csvscan.Record
			if f.scanner.ScanLine(&next, at) != nil {
				return
			}
			if !f.holdsNothing(&next) {
				choices, _ := f.delimitersAt(at)
				row := f.sample(at, choices[0])
				if row.above = above; row.err != nil || !yield(row) {
					return
				}
				next, rows = row.record, rows+1
			}
			at, above = next.Next, above+next.Lines
		}
	}
}

// fits reports whether row has head's width when read with head's delimiter.
func (f *finder) fits(row, head *sample) bool {
	return len(f.sample(row.record.Start, head.delimiter).fields) == len(head.fields)
}

// headerBelow returns how many lines under head there is a likelier header,
// which makes head a title, or else 0.
func (f *finder) headerBelow(head *sample) int {
	width, filled := len(head.fields), head.filled()
	var previous *sample
	for row := range f.below(head) {
		switch {
		case width == 1:
			if len(row.fields) > 1 && row.numbers() < len(row.fields) {
				return row.above
			}
		case head.padded():
			if row.filled() > filled && (row.couldBeHeader() || filled == 1 && width > 2 && !isNumber(row.fields[0])) {
				return row.above
			}
		case f.fits(row, head):
			return 0
		case previous != nil && previous.couldBeHeader() && f.fits(row, previous) &&
			(len(previous.fields) > width || previous.delimiter != head.delimiter):
			return previous.above
		}
		previous = row
	}
	return 0
}

func (s *sample) filled() int  { return len(s.fields) - lo.CountBy(s.fields, isBlank) }
func (s *sample) numbers() int { return lo.CountBy(s.fields, isNumber) }

// padded reports whether s looks like a title that a spreadsheet has filled out
// with delimiters, to the width of the table.
func (s *sample) padded() bool {
	width := len(s.fields)
	return width > 1 && isBlank(s.fields[width-1]) && (s.filled() == 1 || isBlank(s.fields[width-2]))
}

func (s *sample) couldBeHeader() bool {
	return len(s.fields) > 1 && s.filled() == len(s.fields) && s.numbers() == 0
}

func isBlank(field string) bool { return strings.TrimSpace(field) == "" }

// isNumber reports whether field is a number, a date or the like.
func isNumber(field string) bool {
	return !isBlank(field) && strings.Trim(field, "0123456789+-.,:/ ") == ""
}
