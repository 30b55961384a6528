// Package csvlayout finds the header and the delimiter of a delimited file, and
// refuses a top that could be read in more than one way.
package csvlayout

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// headerLines is how far down the header is sought when columns are required.
const headerLines = 100

var errNUL = remedy.Errorf("the text has NUL bytes; if it is UTF-16 without a byte order mark, %v", remedy.NameUTF16.Worded("name its Encoding on the source.Input"))

// nulFault returns the failure of a line that has NUL bytes.
func nulFault(line []byte) error {
	if lines.HasNULRun(line) {
		return lines.ErrNULRun
	}
	return errNUL
}

// Options are what the user has said about the top of a file.
type Options struct {
	Delimiter                   string // "" to find it
	Required                    []string
	Header                      []string            // the names, for a file that has none
	SkipLines                   int                 // -1 unless set
	Rename                      func(string) string // may be nil
	DecimalComma, KeepEmptyRows bool
	// InPartition is set if a row of empty fields may be data, since further columns are in the names of the file's folders.
	InPartition bool
}

// A Layout is what the top of a file says about its rows.
type Layout struct {
	Names   Names
	Dialect csvscan.Dialect
	// Line and Record are those of the header.
	Line       int
	Record     string
	endsInCRLF bool
	allQuoted  bool

	// unsureUpTo is the last line at which a ragged row hints at a title.
	unsureUpTo int
	// raggedHint is the advice for a row of raggedWidth, if all the first rows have that.
	raggedHint  remedy.Text
	raggedWidth int
}

// Repeats reports whether a record is the header again, as where files have been joined,
// with or without their byte order marks.
//
// A row that only equals the header is told from it by its quotes or, if the header has
// all that it can have, by ending in CRLF where that does not. In a table of one column
// it is likelier to be a value, so there it needs the mark.
func (l *Layout) Repeats(raw []byte, endsInCRLF bool) bool {
	raw, marked := bytes.CutPrefix(raw, []byte("\uFEFF"))
	if l.Record == "" || string(raw) != l.Record {
		return false
	}
	return marked || len(l.Names.List) > 1 && (!l.allQuoted || l.endsInCRLF || !endsInCRLF)
}

// finder reads the top of a file.
type finder struct {
	scanner *csvscan.Scanner
	opts    Options
	given   csvscan.Dialect // by the options
	known   string          // the delimiter, if an option or a sep= line has given it
}

// Read consumes everything above the first row, and sets the scanner's dialect.
// It returns nil if the file is empty and may be. A failure that has a line is a
// *csvscan.Error.
func Read(s *csvscan.Scanner, opts Options) (*Layout, error) {
	f := &finder{s, opts, s.Dialect(), opts.Delimiter}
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
	raw := s.Text(&head.record)
	l := &Layout{
		Names: f.names(head), Dialect: head.dialect, Line: f.line(), Record: string(raw),
		endsInCRLF: s.EndsInCRLF(&head.record), allQuoted: !slices.Contains(head.quoted, false),
	}
	if err = cmp.Or(checkText(raw), l.Names.Require(opts.Required)); err != nil {
		return nil, s.Fail(&head.record, err)
	}
	if opts.Header == nil {
		l.raggedHint, l.raggedWidth = f.raggedHint(head)
	}
	if f.mayHaveTitle() {
		l.unsureUpTo = f.line() + sampleRows
	}
	s.SetDialect(head.dialect)
	s.Consume(&head.record)
	return l, nil
}

// mayHaveTitle reports whether no option has said where the header is.
func (f *finder) mayHaveTitle() bool {
	return f.opts.Header == nil && len(f.opts.Required) == 0 && f.opts.SkipLines < 0
}

// line returns the number of the first line that is not consumed.
func (f *finder) line() int { return f.scanner.Position().Line }

// checkStart refuses a first line that shows the file not to be text in UTF-8.
func (f *finder) checkStart(line []byte) error {
	if nuls := bytes.Count(line, []byte{0}); nuls > 0 && nuls >= len(line)/2 {
		return &csvscan.Error{Line: 1, Record: string(lines.Head(line)), Err: nulFault(line)}
	}
	return nil
}

// checkText refuses a header that is not text. NUL is valid UTF-8, but in a
// header it means that the file is damaged or in another encoding.
func checkText(raw []byte) error {
	switch {
	case !utf8.Valid(raw):
		return lines.ErrNotUTF8
	case bytes.IndexByte(raw, 0) >= 0:
		return nulFault(raw)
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

// firstHeader takes the first row for the header, unless it looks like something else.
func (f *finder) firstHeader() (*sample, error) {
	if found, err := f.skipBlanks(); !found {
		return nil, err
	}
	head, tie := f.chooseDelimiter()
	err := cmp.Or(head.err, checkText(f.scanner.Text(&head.record)))
	if err == nil {
		if err = cmp.Or(tie, f.fault(head)); f.mayHaveTitle() {
			err = f.doubt(head, err)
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
	var passed []passedLine
	nearness := -1
	for range headerLines {
		if found, err := f.skipBlanks(); err != nil {
			return nil, err
		} else if !found {
			break
		}
		head, missing := f.bestMatch(0)
		if missing == 0 && !f.matchBelow(head) {
			if err := f.tableAbove(head, passed); err != nil {
				return nil, f.scanner.Fail(&head.record, err)
			}
			return head, nil
		}
		if head.err != nil && (head.err == f.scanner.ReadErr() || head.err == csvscan.ErrWide) {
			return nil, f.scanner.Fail(&head.record, head.err)
		}
		// The likeliest header has the most required columns, then the most.
		if near := (len(f.opts.Required)-missing)*(csvscan.MaxColumns+1) + len(head.fields); near > nearness {
			nearest, nearness = f.scanner.Fail(&head.record, f.whyNot(head)), near
		}
		passed = append(passed, f.passLine()...)
		var line csvscan.Record
		if err := f.scanner.ScanLine(&line, 0); err != nil {
			return nil, f.scanner.Fail(&line, err)
		}
		f.scanner.Consume(&line)
	}
	if nearest == nil {
		nearest = &csvscan.Error{Line: 1, Err: remedy.Errorf("the file is empty, or %v passes over it all, so it has no required column %s",
			remedy.SkipLines.Name(), remedy.Quote(f.opts.Required))}
	}
	return nil, nearest
}

// fault returns what is wrong with the quotes of s, or nil.
func (f *finder) fault(s *sample) error {
	return QuoteFault(s.record.Fault, f.scanner.Text(&s.record), s.dialect)
}

func (f *finder) whyNot(head *sample) error {
	if err := cmp.Or(head.err, checkText(f.scanner.Text(&head.record)), f.fault(head)); err != nil {
		return err
	}
	return remedy.Errorf("%w. %v, or use %v, %v or %v", new(f.names(head)).Require(f.opts.Required),
		remedy.CheckRequired.Worded("Mend the names in Require or in the struct's tags, add the tag option optional if only some files have the column"),
		remedy.Delimiter.Option(), remedy.SkipLines.Name(), remedy.Header.Name())
}

// bestMatch reads the line at an offset with the delimiter that leaves the
// fewest required columns missing, and returns how many that is.
func (f *finder) bestMatch(at int) (best *sample, fewest int) {
	choices, _ := f.delimitersAt(at)
	for _, delimiter := range choices {
		head := f.sampleHeader(at, delimiter)
		if missing := len(new(f.names(head)).missing(f.opts.Required)); best == nil || missing < fewest {
			best, fewest = head, missing
		}
	}
	return best, fewest
}

// matchBelow reports whether head, though it has the required names, is a title
// above a wider line that has them too.
func (f *finder) matchBelow(head *sample) bool {
	single := len(head.fields) == 1
	for row := range f.eachBelow(head) {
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
	head := &sample{fields: f.opts.Header, dialect: f.given}
	head.dialect.Delimiter = cmp.Or(f.known, f.defaultDelimiter())
	// A leading blank line is not between rows, so it is not a value unless empty rows are to be expected.
	for line := (csvscan.Record{}); !f.opts.KeepEmptyRows && !f.opts.InPartition && f.scanner.ScanLine(&line, 0) == nil && line.End == 0; {
		f.scanner.Consume(&line)
	}
	if len(f.opts.Header) == 1 {
		return head, nil
	}
	for row := range f.eachBelow(head) {
		choices, tie := f.delimitersAt(row.record.Start)
		fitting := slices.DeleteFunc(slices.Clone(choices), func(delimiter string) bool {
			return len(f.sample(row.record.Start, delimiter).fields) != len(f.opts.Header)
		})
		if len(fitting) > 1 {
			return nil, f.scanner.Fail(&row.record, errTie(fitting[0], fitting[1]))
		} else if len(fitting) == 0 && tie != nil {
			return nil, f.scanner.Fail(&row.record, tie)
		}
		if head.dialect.Delimiter = append(fitting, choices...)[0]; len(row.fields) > 1 {
			break
		}
	}
	return head, nil
}
