package csvlayout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// This file has the reasons to doubt that the first line is the header. Each is
// narrow, since a false alarm refuses a file that is fine.

var ifHeader = remedy.Clause("If this line is the header, say so with %v", remedy.SkipLines.Name().WithCount(0))

// doubt returns the refusal of head, which is the first line, or nil. The fault is
// what is known to be wrong with that line as a header, if anything.
func (f *finder) doubt(head *sample, fault error) error {
	prefix := commentPrefix(f.scanner.Text(&head.record))
	below := 0
	if fault == nil {
		below = f.headerBelow(head)
	}
	switch {
	case prefix != "" && (fault != nil || below > 0 || f.isComment(head, prefix)):
		return remedy.Errorf("this line looks like a comment; pass over such lines with %v, or over a number of lines with %v. %v",
			remedy.Comment.Option().WithTexts(prefix), remedy.SkipLines.Name(), ifHeader)
	case fault != nil:
		return remedy.Errorf("%w; if this line is a title, %v", fault, titleRemedy(remedy.SkipLines.Name()))
	case below > 0:
		return remedy.Errorf("this line looks like a title, and line %d like the header; %v. %v",
			f.line()+below, titleRemedy(remedy.SkipLines.Name().WithCount(f.line()+below-1)), ifHeader)
	case f.isData(head):
		return remedy.Errorf("this line looks like data, and not like a header; name the columns with %v. %v", remedy.Header.Option(), ifHeader)
	}
	return nil
}

// headerBelow returns how many lines under head there is a likelier header,
// which makes head a title, or else 0.
func (f *finder) headerBelow(head *sample) int {
	width, filled := len(head.fields), head.filled()
	var previous *sample
	for row := range f.eachBelow(head) {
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
			(len(previous.fields) > width || previous.dialect.Delimiter != head.dialect.Delimiter):
			return previous.above
		}
		previous = row
	}
	return 0
}

// commentPrefix returns what line begins with, if comments often do.
func commentPrefix(line []byte) string {
	for _, prefix := range []string{"#", "//"} {
		if strings.HasPrefix(string(line[:min(len(line), 2)]), prefix) {
			return prefix
		}
	}
	return ""
}

// isComment reports whether head is a comment, and not a header that begins with the
// prefix of one, as "#id,name" does and numpy's "# x,y".
func (f *finder) isComment(head *sample, prefix string) bool {
	rest := strings.TrimLeft(string(f.scanner.Text(&head.record)), prefix)
	if !strings.HasPrefix(rest, " ") || len(head.fields) > 1 && strings.TrimSpace(head.fields[0]) == prefix {
		return false
	}
	rows := f.below(head)
	if len(rows) == 0 {
		return false
	}
	next := string(f.scanner.Text(&rows[0].record))
	isProse := head.spaced && !strings.Contains(next, head.dialect.Delimiter+" ") && f.reread(rows[0], head).couldBeHeader()
	aboveNumbers := len(rows) > 1 && rows[0].numbers() == 0 && !slices.ContainsFunc(rows[1:], func(row *sample) bool { return row.numbers() == 0 })
	return isProse || aboveNumbers || next == prefix || strings.HasPrefix(next, prefix+" ")
}

// The kinds of field that tell data from names.
type kind int

const (
	text kind = iota
	blank
	number
	date
)

var (
	numberForm = regexp.MustCompile(`^[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?$`)
	dateForm   = regexp.MustCompile(`^(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:[ T]\d\d?:\d\d.*)?$`)
)

func kindOf(field string) kind {
	switch field = strings.TrimSpace(field); {
	case field == "":
		return blank
	case len(field) > 40 || strings.IndexByte("0123456789+-.", field[0]) < 0: // most names, which need no regexp
	case numberForm.MatchString(field):
		return number
	case dateForm.MatchString(field):
		return date
	}
	return text
}

// isData reports whether head is the first row of a file with no header: it has numbers or dates
// outside quotes, and in the same columns as the row below. If they make a scale, the numbers
// below must be like them too.
func (f *finder) isData(head *sample) bool {
	if !mayBeData(head.fields) {
		return false
	}
	scale := scaleOf(head.fields)
	for row := range f.eachBelow(head) {
		row = f.reread(row, head)
		if len(row.fields) != len(head.fields) {
			return false
		}
		for i, name := range head.fields {
			is, under := kindOf(name), kindOf(row.fields[i])
			noValue := is == blank || under == blank || cell.IsNullWord(name) || cell.IsNullWord(row.fields[i])
			if is != under && !noValue || is > blank && head.quoted[i] {
				return false
			}
		}
		if scale == nil {
			return true
		} else if below := numbersUnder(head.fields, row.fields); len(below) > 0 {
			return scale.resembles(below)
		}
	}
	return scale == nil && !slices.Contains(head.quoted, true) && kindOf(head.fields[0]) != text
}

// MayBeDoubted reports whether a header of these names could be taken for data or for a
// comment, unless they are in quotes. The fields of the first row are nil if they are not known.
func MayBeDoubted(names, first []string) bool {
	if prefix := commentPrefix([]byte(names[0])); prefix != "" && strings.HasPrefix(strings.TrimLeft(names[0], prefix), " ") {
		return true
	} else if !mayBeData(names) {
		return false
	}
	scale, below := scaleOf(names), numbersUnder(names, first)
	return scale == nil || len(below) == 0 || scale.resembles(below)
}

// mayBeData reports whether names could be a row, going by them alone. With no name for the
// first column, dates and 0, 1, 2 are how pandas heads a table.
func mayBeData(names []string) bool {
	unnamed := kindOf(names[0]) == blank
	if slices.ContainsFunc(names, isDate) {
		return !unnamed
	}
	values := numbersUnder(names, names)
	return len(values) > 0 && (!unnamed || !counts(values))
}

// raggedHint returns what the rows under head suggest, if all of them have the same
// width, and that is not head's. It returns that width too.
func (f *finder) raggedHint(head *sample) (hint remedy.Text, width int) {
	var rows []*sample
	for row := range f.eachBelow(head) {
		row = f.reread(row, head)
		if rows = append(rows, row); len(row.fields) == len(head.fields) || len(row.fields) != len(rows[0].fields) {
			return remedy.Text{}, 0
		}
	}
	switch {
	case len(rows) < 2:
	case len(rows[0].fields) == len(head.fields)+1 && slices.ContainsFunc(rows, func(row *sample) bool { return !isBlank(row.fields[len(head.fields)]) }):
		return remedy.Clause("every row has one field more than the header. If the first is a row name, as R writes, name that column with %v and %v",
			remedy.Header.Worded("the options Header").WithTexts(append([]string{"row"}, head.fields...)...),
			remedy.SkipLines.Name().WithCount(f.line()+head.record.Lines-1)), len(rows[0].fields)
	case f.mayHaveTitle() && f.headsNumbers(rows, head):
		return remedy.Clause("line %d looks like the header. If it is, pass over what is above it with %v%v", f.line()+rows[0].above,
			remedy.SkipLines.Option().WithCount(f.line()+rows[0].above-1), remedy.Clause(", or name a column with %v", remedy.Require.Name())), len(rows[0].fields)
	}
	return remedy.Text{}, 0
}
