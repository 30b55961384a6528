package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// A dialect is what the flags say about the files, where they cannot say it
// themselves.
type dialect struct {
	encoding encoding.Encoding
	options  []table.Option
}

func newDialect(encodingName, delimiter string, skip int) (d dialect, err error) {
	if encodingName != "" {
		if d.encoding, err = htmlindex.Get(encodingName); err != nil {
			return d, fmt.Errorf("-encoding %q is unknown; try a name such as windows-1252 or utf-16le", encodingName)
		}
	}
	if delimiter = strings.Replace(delimiter, `\t`, "\t", 1); delimiter != "" {
		r, size := utf8.DecodeRuneInString(delimiter)
		if size != len(delimiter) || strings.ContainsRune("\"\r\n\x00\uFFFD", r) {
			return d, errors.New(`-delimiter must be \t or one character, and not a quote or a line end`)
		}
		d.options = append(d.options, table.Delimiter(r))
	}
	if skip >= 0 {
		d.options = append(d.options, table.SkipLines(skip))
	}
	return d, nil
}

func (d dialect) rows(in source.Input, opts ...table.Option) source.Source[table.Row] {
	if d.encoding != nil {
		in = in.Encoding(d.encoding)
	}
	return table.Rows(in, append(opts, d.options...)...)
}

// withFlags adds the flag for each option of the library that err advises.
func withFlags(err error) error {
	for _, pair := range [][2]string{
		{"SkipLines", "-skip N"}, {"Delimiter", "-delimiter CHARACTER"}, {"Encoding", "-encoding NAME"}, {"OnError", "-rejects FILE"},
	} {
		if strings.Contains(err.Error(), pair[0]) {
			err = fmt.Errorf("%w\n\there, %s is the flag %s", err, pair[0], pair[1])
		}
	}
	return err
}
