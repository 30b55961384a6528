package csvlayout

import (
	"bytes"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// How far below a would-be header the finder looks to judge it.
const (
	sampleRows  = 10
	sampleBytes = 64 << 10
)

// A sample is a record near the top of the file, read in one dialect.
type sample struct {
	record  csvscan.Record
	dialect csvscan.Dialect
	fields  []string // nil after an err or a fault
	quoted  []bool   // for each of them
	spaced  bool     // every delimiter has a space after it; set for a header
	err     error
	above   int // lines between the first unconsumed byte and it
}

func (f *finder) sample(at int, delimiter string) *sample {
	dialect := f.given
	dialect.Delimiter = delimiter
	return f.sampleIn(at, dialect)
}

func (f *finder) sampleIn(at int, dialect csvscan.Dialect) *sample {
	s := &sample{dialect: dialect}
	f.scanner.SetDialect(dialect)
	if s.err = f.scanner.ScanRow(&s.record, at); s.err == nil && s.record.Fault == nil {
		s.fields = f.scanner.RawFields(&s.record)
		s.quoted = make([]bool, len(s.fields))
		for i, raw := range s.fields {
			s.fields[i], s.quoted[i] = dialect.Value(raw), strings.HasPrefix(strings.TrimSpace(raw), `"`)
		}
	}
	return s
}

// sampleHeader is sample for a line that may be the header. If every delimiter there
// has a space after it, or on both sides, such spaces belong to no field.
func (f *finder) sampleHeader(at int, delimiter string) *sample {
	head := f.sample(at, delimiter)
	if f.opts.Delimiter != "" || head.err != nil || !bytes.Contains(f.scanner.Text(&head.record), []byte(delimiter+" ")) {
		return head
	}
	for _, rules := range []csvscan.Rules{csvscan.TrimLeft | csvscan.TrimRight, csvscan.TrimLeft} {
		dialect := head.dialect
		dialect.Rules |= rules
		trimmed := f.sampleIn(at, dialect)
		if len(trimmed.fields) < 2 {
			continue
		}
		raw := f.scanner.RawFields(&trimmed.record)
		trimmed.spaced = strings.HasPrefix(raw[1], " ")
		for i, after := range raw[1:] {
			if after != "" || i+2 < len(raw) { // a delimiter may end the line
				trimmed.spaced = trimmed.spaced && strings.HasPrefix(after, " ") && (rules == csvscan.TrimLeft || strings.HasSuffix(raw[i], " "))
			}
		}
		if trimmed.spaced {
			return trimmed
		}
	}
	return head
}

// names returns the names that s would give the columns.
func (f *finder) names(s *sample) Names {
	names := Distinct(s.fields)
	if f.opts.Rename != nil {
		names = Distinct(lo.Map(names, func(name string, _ int) string { return f.opts.Rename(name) }))
	}
	return NewNames(names)
}

// below returns the first few rows under head, each read with the delimiter
// that it suggests itself. It consumes nothing and leaves failures for later.
func (f *finder) below(head *sample) []*sample { return slices.Collect(f.eachBelow(head)) }

// eachBelow is below that reads no further than is wanted, for a live stream's sake.
//
//go:noinline
func (f *finder) eachBelow(head *sample) func(yield func(*sample) bool) {
	return func(yield func(*sample) bool) {
		at, above := head.record.Next, head.record.Lines
		for rows := 0; rows < sampleRows && at-head.record.Next < sampleBytes; {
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

// reread returns row as it is in the dialect of head.
func (f *finder) reread(row, head *sample) *sample {
	if row.dialect == head.dialect {
		return row
	}
	again := f.sampleIn(row.record.Start, head.dialect)
	again.above = row.above
	return again
}

// fits reports whether row has head's width when read in head's dialect.
func (f *finder) fits(row, head *sample) bool {
	return len(f.reread(row, head).fields) == len(head.fields)
}

// headsNumbers reports whether the first of rows could be a header, above numbers,
// when they are read in the dialect of like.
func (f *finder) headsNumbers(rows []*sample, like *sample) bool {
	first := f.reread(rows[0], like)
	return first.couldBeHeader() && len(rows) > 1 && f.fits(rows[1], first) && f.reread(rows[1], first).numbers() > 0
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
