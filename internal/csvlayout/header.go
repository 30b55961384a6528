// Package csvlayout finds the header and the delimiter of a delimited file, and
// refuses a top that could be read in more than one way.
package csvlayout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/csvscan"
	"github.com/transduce/transduce/internal/input"
	"github.com/transduce/transduce/internal/lines"
)

// headerLines is how far down the header is sought when columns are required.
const headerLines = 100

// TitleRemedy is the advice for a file with a title above its header.
const TitleRemedy = "name a column with the option Require, or pass over the title with SkipLines"

var (
	errNUL = errors.New("the text has NUL bytes; if it is UTF-16 without a byte order mark, name its Encoding on the source.Input")
	errZip = errors.New("the input is a zip archive, as an .xlsx file is; save the sheet as CSV, or read a member with source.FS")
)

// Options are what the user has said about the top of a file.
type Options struct {
	Delimiter                   string // "" to find it
	Required                    []string
	Header                      []string // the names, for a file that has none
	SkipLines                   int      // -1 unless set
	DecimalComma, KeepEmptyRows bool
}

// A Layout is what the top of a file says about its rows.
type Layout struct {
	Names   Names
	Dialect csvscan.Dialect
	// Line and Record are those of the header.
	Line   int
	Record string
	// UnsureUpTo is the last line at which a ragged row hints at a title.
	UnsureUpTo int
}

// finder reads the top of a file.
type finder struct {
	scanner *csvscan.Scanner
	opts    Options
	known   string // the delimiter, if an option or a sep= line has given it
}

// Read consumes everything above the first row, and sets the scanner's dialect.
// It returns nil if the file is empty and may be. A failure that has a line is a
// *csvscan.Error.
func Read(s *csvscan.Scanner, opts Options) (*Layout, error) {
	f := &finder{s, opts, opts.Delimiter}
	if err := f.skipPreamble(); err != nil {
		return nil, err
	}
	var head *sample
	var err error
	switch {
	case opts.Header != nil:
		head, err = f.givenHeader()
	case len(opts.Required) > 0:
		head, err = f.requiredHeader()
	default:
		head, err = f.firstHeader()
	}
	if head == nil || err != nil {
		return nil, err
	}
	f.setDelimiter(head.delimiter)
	raw := s.Text(&head.record)
	l := &Layout{Names: NewNames(Distinct(head.fields)), Dialect: s.Dialect(), Line: f.line(), Record: string(raw)}
	if opts.Header == nil && len(opts.Required) == 0 && opts.SkipLines < 0 {
		l.UnsureUpTo = f.line() + titleLines
	}
	if err = cmp.Or(checkText(raw), l.Names.Require(opts.Required)); err != nil {
		return nil, s.Fail(&head.record, err)
	}
	s.Consume(&head.record)
	return l, nil
}

// line returns the number of the first line that is not consumed.
func (f *finder) line() int { return f.scanner.Position().Line }

func (f *finder) setDelimiter(delimiter string) {
	dialect := f.scanner.Dialect()
	dialect.Delimiter = delimiter
	f.scanner.SetDialect(dialect)
}

// ValidDelimiter reports whether r can separate fields.
func ValidDelimiter(r rune) bool {
	return utf8.ValidRune(r) && !strings.ContainsRune("\"\r\n\x00\uFFFD", r)
}

// checkStart refuses a first line that shows the file not to be text in UTF-8.
func (f *finder) checkStart(line []byte) error {
	switch nuls := bytes.Count(line, []byte{0}); {
	case input.IsGzip(line):
		return input.ErrGzip
	case bytes.HasPrefix(line, []byte("PK\x03\x04")):
		return errZip
	case nuls > 0 && nuls >= len(line)/2:
		return &csvscan.Error{Line: 1, Record: string(lines.Head(line)), Err: errNUL}
	}
	return nil
}

// checkText refuses a header that is not text. NUL is valid UTF-8, but in a
// header it means that the file is in another encoding.
func checkText(raw []byte) error {
	switch {
	case !utf8.Valid(raw):
		return input.ErrNotUTF8
	case bytes.IndexByte(raw, 0) >= 0:
		return errNUL
	}
	return nil
}

// skipPreamble consumes a sep= line and the lines of SkipLines.
func (f *finder) skipPreamble() error {
	for f.line() == 1 || f.line() <= f.opts.SkipLines {
		var line csvscan.Record
		if err := f.scanner.ScanLine(&line, 0); err != nil {
			return f.failUnlessEOF(&line, err)
		}
		if f.line() == 1 {
			if err := f.checkStart(f.scanner.Text(&line)); err != nil {
				return err
			}
		}
		if declared := declaredDelimiter(f.scanner.Text(&line)); declared != "" && f.line() == 1 {
			f.known = cmp.Or(f.known, declared)
		} else if f.line() > f.opts.SkipLines {
			break
		}
		f.scanner.Consume(&line)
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
	if !ValidDelimiter(r) || len(bytes.Trim(line[len(prefix):], string(r))) > 0 {
		return ""
	}
	return string(r)
}

func (f *finder) failUnlessEOF(rec *csvscan.Record, err error) error {
	if err == io.EOF {
		return nil
	}
	return f.scanner.Fail(rec, err)
}

// skipBlanks consumes the lines that hold nothing, and reports whether any
// other follows.
func (f *finder) skipBlanks() (bool, error) {
	for {
		var line csvscan.Record
		if err := f.scanner.ScanLine(&line, 0); err != nil {
			return false, f.failUnlessEOF(&line, err)
		}
		if !f.holdsNothing(&line) {
			return true, nil
		}
		f.scanner.Consume(&line)
	}
}

// holdsNothing reports whether a line is a comment, or spaces and delimiters.
func (f *finder) holdsNothing(line *csvscan.Record) bool {
	return len(bytes.Trim(f.scanner.Text(line), " \t"+cmp.Or(f.known, Delimiters))) == 0 ||
		f.scanner.IsComment(line.Start)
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
		err = cmp.Or(checkText(f.scanner.Text(&head.record)), tie, head.record.Fault)
	}
	if f.opts.SkipLines < 0 && (err == nil || err == tie || err == head.record.Fault) {
		if err != nil {
			err = fmt.Errorf("%w; if this line is a title, %s", err, TitleRemedy)
		} else if below := f.headerBelow(head); below > 0 {
			err = fmt.Errorf("this line looks like a title, and line %d like the header; %s. "+
				"If this line is the header, say so with SkipLines(0)", f.line()+below, TitleRemedy)
		}
	}
	if err != nil {
		return nil, f.scanner.Fail(&head.record, err)
	}
	return head, nil
}

// requiredHeader seeks the line that has the required columns. It goes by
// physical lines, so that a quote in a title cannot hide the header.
func (f *finder) requiredHeader() (*sample, error) {
	var nearest *csvscan.Error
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
		if head.err != nil && (head.err == f.scanner.ReadErr() || head.err == csvscan.ErrWide) {
			return nil, f.scanner.Fail(&head.record, head.err)
		}
		// The likeliest header has the most required columns, then the most.
		if near := (len(f.opts.Required)-missing)*(csvscan.MaxColumns+1) + len(head.fields); near > nearness {
			nearest, nearness = f.scanner.Fail(&head.record, f.whyNot(head)), near
		}
		var line csvscan.Record
		if err := f.scanner.ScanLine(&line, 0); err != nil {
			return nil, f.scanner.Fail(&line, err)
		}
		f.scanner.Consume(&line)
	}
	if nearest == nil {
		nearest = &csvscan.Error{Line: 1, Err: fmt.Errorf("the file is empty, or SkipLines passes over it all, so it has no required column %s", Quote(f.opts.Required))}
	}
	return nil, nearest
}

func (f *finder) whyNot(head *sample) error {
	if err := cmp.Or(head.err, checkText(f.scanner.Text(&head.record)), head.record.Fault); err != nil {
		return err
	}
	return fmt.Errorf("%w. Mend the names in Require or in the struct's tags, or use the option Delimiter, SkipLines or Header",
		head.names().Require(f.opts.Required))
}

// bestMatch reads the line at an offset with the delimiter that leaves the
// fewest required columns missing, and returns how many that is.
func (f *finder) bestMatch(at int) (best *sample, fewest int) {
	choices, _ := f.delimitersAt(at)
	for _, delimiter := range choices {
		head := f.sample(at, delimiter)
		if missing := len(head.names().missing(f.opts.Required)); best == nil || missing < fewest {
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
		if other, missing := f.bestMatch(row.record.Start); other.filled() > head.filled() && (missing == 0 || !single && f.fits(row, head)) {
			return missing == 0 // what follows a fuller row is data, whatever it holds
		}
	}
	return false
}

// givenHeader finds the delimiter of a file whose names come from Header. Its
// result covers no bytes.
func (f *finder) givenHeader() (*sample, error) {
	head := &sample{fields: f.opts.Header, delimiter: cmp.Or(f.known, f.defaultDelimiter())}
	// A leading blank line is not between rows, so it is never a value.
	for line := (csvscan.Record{}); !f.opts.KeepEmptyRows && f.scanner.ScanLine(&line, 0) == nil && line.End == 0; {
		f.scanner.Consume(&line)
	}
	if len(f.opts.Header) == 1 {
		return head, nil
	}
	for row := range f.below(head) {
		choices, tie := f.delimitersAt(row.record.Start)
		fitting := slices.DeleteFunc(slices.Clone(choices), func(delimiter string) bool {
			return len(f.sample(row.record.Start, delimiter).fields) != len(f.opts.Header)
		})
		if len(fitting) > 1 {
			return nil, f.scanner.Fail(&row.record, errTie(fitting[0], fitting[1]))
		} else if len(fitting) == 0 && tie != nil {
			return nil, f.scanner.Fail(&row.record, tie)
		}
		if head.delimiter = append(fitting, choices...)[0]; len(row.fields) > 1 {
			break
		}
	}
	return head, nil
}
