package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/internal/text"
	"github.com/transduce/transduce/source"
)

// headerLines is how far down the header is sought when columns are required.
const headerLines = 100

const titleRemedy = "name a column with the option Require, or pass over the title with SkipLines"

var (
	errNUL = errors.New("the text has NUL bytes; if it is UTF-16 without a byte order mark, name its Encoding on the source.Input")
	errZip = errors.New("the input is a zip archive, as an .xlsx file is; save the sheet as CSV, or read a member with source.FS")
)

// A layout is what the top of a file says about its rows.
type layout struct {
	shape
	delimiter string
	// unsureUpTo is the last line at which a ragged row hints at a title.
	unsureUpTo int
}

// finder reads the top of a file.
type finder struct {
	*scanner
	known string // the delimiter, if an option or a sep= line has given it
}

// readLayout consumes everything above the first row, and sets the delimiter.
// It returns nil if the file is empty and may be.
func readLayout(s *scanner) (*layout, error) {
	f := &finder{s, s.fixedDelimiter}
	if err := f.skipPreamble(); err != nil {
		return nil, err
	}
	var head *sample
	var err error
	switch {
	case s.header != nil:
		head, err = f.givenHeader()
	case len(s.required) > 0:
		head, err = f.requiredHeader()
	default:
		head, err = f.firstHeader()
	}
	if head == nil || err != nil {
		return nil, err
	}
	l := &layout{shape: shape{cols: newColumns(distinctNames(head.fields))}, delimiter: head.delimiter}
	l.cols.config, l.cols.gap = s.config, len(l.delimiter)
	if s.header == nil && len(s.required) == 0 && s.skipLines < 0 {
		l.unsureUpTo = s.line + titleLines
	}
	if err = cmp.Or(checkText(s.text(&head.record)), l.cols.require(s.required)); err == nil && s.onHeader != nil {
		err = s.onHeader(slices.Clone(l.cols.names))
	}
	if err != nil {
		return nil, run.Place(err, func(err error) *source.Error { return s.fail(&head.record, err) })
	}
	s.setDelimiter(l.delimiter)
	s.consume(&head.record)
	return l, nil
}

// checkStart refuses a first line that shows the file not to be text in UTF-8.
func (f *finder) checkStart(line []byte) error {
	switch nuls := bytes.Count(line, []byte{0}); {
	case text.IsGzip(line):
		return inFile(f.config, text.ErrGzip)
	case bytes.HasPrefix(line, []byte("PK\x03\x04")):
		return inFile(f.config, errZip)
	case nuls > 0 && nuls >= len(line)/2:
		return &source.Error{Name: f.input.Name, Line: 1, Record: string(text.Head(line)), Err: errNUL}
	}
	return nil
}

// checkText refuses a header that is not text. NUL is valid UTF-8, but in a
// header it means that the file is in another encoding.
func checkText(raw []byte) error {
	switch {
	case !utf8.Valid(raw):
		return text.ErrNotUTF8
	case bytes.IndexByte(raw, 0) >= 0:
		return errNUL
	}
	return nil
}

// skipPreamble consumes a sep= line and the lines of SkipLines.
func (f *finder) skipPreamble() error {
	for f.line == 1 || f.line <= f.skipLines {
		var line record
		if err := f.scanLine(&line, 0); err != nil {
			return f.failUnlessEOF(&line, err)
		}
		if f.line == 1 {
			if err := f.checkStart(f.text(&line)); err != nil {
				return err
			}
		}
		if declared := declaredDelimiter(f.text(&line)); declared != "" && f.line == 1 {
			f.known = cmp.Or(f.known, declared)
		} else if f.line > f.skipLines {
			break
		}
		f.consume(&line)
	}
	return nil
}

// declaredDelimiter returns the delimiter of a line such as sep=; or else "".
// A spreadsheet that saves the line again pads it with more delimiters.
func declaredDelimiter(line []byte) string {
	const prefix = "sep="
	if len(line) <= len(prefix) || !bytes.EqualFold(line[:len(prefix)], []byte(prefix)) {
		return ""
	}
	r, _ := utf8.DecodeRune(line[len(prefix):])
	if !validDelimiter(r) || len(bytes.Trim(line[len(prefix):], string(r))) > 0 {
		return ""
	}
	return string(r)
}

func (f *finder) failUnlessEOF(rec *record, err error) error {
	if err == io.EOF {
		return nil
	}
	return f.fail(rec, err)
}

// skipBlanks consumes the lines that hold nothing, and reports whether any
// other follows.
func (f *finder) skipBlanks() (bool, error) {
	for {
		var line record
		if err := f.scanLine(&line, 0); err != nil {
			return false, f.failUnlessEOF(&line, err)
		}
		if !f.holdsNothing(&line) {
			return true, nil
		}
		f.consume(&line)
	}
}

// holdsNothing reports whether a line is a comment, or spaces and delimiters.
func (f *finder) holdsNothing(line *record) bool {
	return len(bytes.Trim(f.text(line), " \t"+cmp.Or(f.known, delimiters))) == 0 ||
		f.comment != "" && f.hasPrefix(line.start, f.comment)
}

// firstHeader takes the first row for the header, unless it looks like a title.
func (f *finder) firstHeader() (*sample, error) {
	if found, err := f.skipBlanks(); !found {
		return nil, err
	}
	choices, tie := f.delimitersAt(0)
	head := f.sample(0, choices[0])
	err := head.err
	if err == nil {
		err = cmp.Or(checkText(f.text(&head.record)), tie, head.fault)
	}
	if f.skipLines < 0 && (err == nil || err == tie || err == head.fault) {
		if err != nil {
			err = fmt.Errorf("%w; if this line is a title, %s", err, titleRemedy)
		} else if below := f.headerBelow(head); below > 0 {
			err = fmt.Errorf("this line looks like a title, and line %d like the header; %s. "+
				"If this line is the header, say so with SkipLines(0)", f.line+below, titleRemedy)
		}
	}
	if err != nil {
		return nil, f.fail(&head.record, err)
	}
	return head, nil
}

// requiredHeader seeks the line that has the required columns. It goes by
// physical lines, so that a quote in a title cannot hide the header.
func (f *finder) requiredHeader() (*sample, error) {
	var nearest *source.Error
	nearness := -1
	for range headerLines {
		if found, err := f.skipBlanks(); err != nil {
			return nil, err
		} else if !found {
			break
		}
		head, missing := f.bestMatch(0)
		if missing == 0 && !f.matchBelow(head) {
			return head, nil
		}
		if head.err != nil && (head.err == f.Err || head.err == errWide) {
			return nil, f.fail(&head.record, head.err)
		}
		// The likeliest header has the most required columns, then the most.
		if near := (len(f.required)-missing)*(maxColumns+1) + len(head.fields); near > nearness {
			nearest, nearness = f.fail(&head.record, f.whyNot(head)), near
		}
		var line record
		if err := f.scanLine(&line, 0); err != nil {
			return nil, f.fail(&line, err)
		}
		f.consume(&line)
	}
	if nearest == nil {
		nearest = &source.Error{Name: f.input.Name, Line: 1, Err: fmt.Errorf("the file is empty, or SkipLines passes over it all, so it has no required column %s", list(f.required))}
	}
	return nil, nearest
}

func (f *finder) whyNot(head *sample) error {
	if err := cmp.Or(head.err, checkText(f.text(&head.record)), head.fault); err != nil {
		return err
	}
	return fmt.Errorf("%w. Mend the names in Require or in the struct's tags, or use the option Delimiter, SkipLines or Header",
		newColumns(distinctNames(head.fields)).require(f.required))
}

// bestMatch reads the line at an offset with the delimiter that leaves the
// fewest required columns missing, and returns how many that is.
func (f *finder) bestMatch(at int) (best *sample, fewest int) {
	choices, _ := f.delimitersAt(at)
	for _, delimiter := range choices {
		head := f.sample(at, delimiter)
		if missing := len(newColumns(distinctNames(head.fields)).missing(f.required)); best == nil || missing < fewest {
			best, fewest = head, missing
		}
	}
	return best, fewest
}

// matchBelow reports whether head, though it has the required names, is a title
// above a wider line that has them too.
func (f *finder) matchBelow(head *sample) bool {
	single := len(head.fields) == 1
	for row := range f.below(head) {
		if !single && !head.padded() && f.fits(row, head) {
			break
		}
		if other, missing := f.bestMatch(row.start); other.filled() > head.filled() && (missing == 0 || !single && f.fits(row, head)) {
			return missing == 0 // what follows a fuller row is data, whatever it holds
		}
	}
	return false
}

// givenHeader finds the delimiter of a file whose names come from Header. Its
// result covers no bytes.
func (f *finder) givenHeader() (*sample, error) {
	head := &sample{fields: f.header, delimiter: cmp.Or(f.known, f.defaultDelimiter())}
	// A leading blank line is not between rows, so it is never a value.
	for line := (record{}); !f.keepEmptyRows && f.scanLine(&line, 0) == nil && line.end == 0; {
		f.consume(&line)
	}
	if len(f.header) == 1 {
		return head, nil
	}
	for row := range f.below(head) {
		choices, tie := f.delimitersAt(row.start)
		fitting := slices.DeleteFunc(slices.Clone(choices), func(delimiter string) bool {
			return len(f.sample(row.start, delimiter).fields) != len(f.header)
		})
		if len(fitting) > 1 {
			return nil, f.fail(&row.record, errTie(fitting[0], fitting[1]))
		} else if len(fitting) == 0 && tie != nil {
			return nil, f.fail(&row.record, tie)
		}
		if head.delimiter = append(fitting, choices...)[0]; len(row.fields) > 1 {
			break
		}
	}
	return head, nil
}
