package csvlayout

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/remedy"
)

// Delimiters are those that are found without being named.
const Delimiters = ",;\t|"

// ValidDelimiter reports whether r can separate fields.
func ValidDelimiter(r rune) bool {
	return utf8.ValidRune(r) && !strings.ContainsRune("\"\r\n\x00\uFFFD", r)
}

// declaredDelimiter returns the delimiter of a line such as sep=; or else "".
// A spreadsheet that saves the line again pads it with more delimiters.
func declaredDelimiter(line []byte) string {
	const prefix = "sep="
	if len(line) <= len(prefix) || !bytes.EqualFold(line[:len(prefix)], []byte(prefix)) {
		return ""
	}
	r, _ := utf8.DecodeRune(line[len(prefix):])
	if !ValidDelimiter(r) || len(bytes.Trim(line[len(prefix):], string(r))) > 0 {
		return ""
	}
	return string(r)
}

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
	sort.SliceStable(choices, func(i, j int) bool { return counts[choices[i][0]] > counts[choices[j][0]] })
	if len(choices) > 1 && counts[choices[0][0]] == counts[choices[1][0]] {
		tie = errTie(choices[0], choices[1])
	}
	return choices, tie
}

func errTie(a, b string) error {
	return remedy.Errorf("the delimiter could be %q or %q; choose with %v", a, b, remedy.Delimiter.Option())
}

// chooseDelimiter reads the first line as the header. The delimiter is the one that
// it has most of, unless the rows below speak for another. The error is a doubt about
// that choice.
func (f *finder) chooseDelimiter() (*sample, error) {
	choices, tie := f.delimitersAt(0)
	head := f.sampleHeader(0, choices[0])
	if len(choices) == 1 || head.err != nil {
		return head, nil
	}
	rows := f.below(head)
	var rival *sample
	for _, delimiter := range choices[1:] {
		other := f.sampleHeader(0, delimiter)
		if len(rows) == 0 || len(other.fields) < 2 || !lo.EveryBy(rows, func(row *sample) bool { return f.fits(row, other) }) {
			continue
		} else if rival != nil {
			return head, tie
		}
		rival = other
	}
	if rival == nil {
		return head, tie
	}
	doubt := errTie(rival.dialect.Delimiter, head.dialect.Delimiter)
	switch isTab := rival.dialect.Delimiter == "\t"; {
	case !slices.ContainsFunc(rows, func(row *sample) bool { return f.fits(row, head) }):
		if f.opts.SkipLines < 0 && f.reread(rows[0], rival).couldBeHeader() && (!isTab || f.headsNumbers(rows, rival)) {
			return head, doubt // since a title may happen to have the table's delimiter
		}
		return rival, nil
	case head.spaced && !rival.spaced && isTab:
		return rival, nil // and the commas are those of prose
	case head.spaced && !rival.spaced, isTab && !slices.ContainsFunc(rival.fields, isBlank) && !slices.ContainsFunc(head.fields, hasOuterTab):
		return head, doubt
	}
	return head, tie
}

// hasOuterTab reports whether a tab pads field.
func hasOuterTab(field string) bool { return strings.Trim(field, "\t") != field }
