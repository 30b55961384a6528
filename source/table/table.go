// Package table reads and writes delimited files, such as CSV and TSV, as rows
// or as structs.
//
// It takes files as people save them. With no options it finds the delimiter
// from the header, decodes a byte order mark, accepts LF, CRLF and CR, and skips
// empty rows. What is ambiguous is never guessed: it is a *source.Error that
// names the line, the cause and the option that helps.
//
// Quoting follows RFC 4180, and the bytes inside quotes are kept as they are. A
// quote in the middle of an unquoted field is an ordinary character.
package table

import (
	"math"

	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// Rows returns the rows of a delimited file, below its header.
//
// The delimiter is the comma, semicolon, tab or bar that the header has most of
// outside quotes, unless a first line such as "sep=;" names it. A repeated name
// n becomes n_2, and an empty third name becomes column_3. Blank lines and rows
// of only delimiters are skipped, but in a table of one column a blank line with
// a row below it is an empty value.
//
// Rows holds one row, of at most 65,536 columns and [MaxRowBytes]. It splits if
// in is a plain source.File, and its parts give the same rows and line numbers
// as a serial run.
func Rows(in source.Input, opts ...Option) source.Source[Row] {
	return newSource(newConfig("table.Rows", in, opts), func(r *reader) source.Cursor[Row] { return r })
}

// tableSource adds Split to a source that reads a table.
type tableSource[T any] struct {
	source.Source[T]
	config *config
	adapt  func(*reader) source.Cursor[T]
}

func newSource[T any](c *config, adapt func(*reader) source.Cursor[T]) source.Source[T] {
	s := &tableSource[T]{config: c, adapt: adapt}
	s.Source = source.New(func() (source.Cursor[T], error) { return s.cursor(openWhole(c)) })
	return s
}

// Pusher lets drivers bypass the Reduce of the embedded source.
func (s *tableSource[T]) Pusher(run.Seal) run.Pusher[T] { return run.PusherOf[T](s.Source) }

func (s *tableSource[T]) cursor(r *reader, err error) (source.Cursor[T], error) {
	if err != nil {
		return nil, inFile(s.config, err)
	}
	return s.adapt(r), nil
}

func openWhole(c *config) (*reader, error) {
	stream, err := c.input.Open()
	if err != nil {
		return nil, err
	}
	r := &reader{stretch: stretch{scanner: newScanner(stream, c, ",", 1), length: math.MaxInt64}, release: stream.Close}
	run.Guard(func() { r.layout, err = readLayout(r.scanner) }, stream.Close)
	if err != nil {
		return nil, run.WithClose(err, stream.Close())
	}
	return r, nil
}

func (s *tableSource[T]) Split(n int) ([]rf.Reducible[T], error) {
	p, err := split(s.config, n)
	if err == rf.ErrStop { // from OnHeader
		return nil, nil
	} else if err != nil {
		return nil, inFile(s.config, err)
	} else if p == nil {
		return []rf.Reducible[T]{s.Source}, nil
	}
	pushers := make([]rf.Reducible[T], len(p.guesses))
	for i := range pushers {
		pushers[i] = run.Pusher[T](func(halt *run.Halt, in run.Inlet[T]) error {
			return run.Drain(func() (run.Cursor[T], error) { return s.cursor(p.open(halt, i)) })(halt, in)
		})
	}
	return pushers, nil
}
