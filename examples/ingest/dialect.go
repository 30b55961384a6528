package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// maxHeaderNames is the most that table.Header takes.
const maxHeaderNames = 65536

// A dialect is what the flags say about the files, where they cannot say it
// themselves.
type dialect struct {
	encoding encoding.Encoding // nil for UTF-8
	options  []table.Option
}

// rows reads a file in this dialect.
func (d dialect) rows(in source.Input, opts ...table.Option) source.Source[table.Row] {
	if d.encoding != nil {
		in = in.Encoding(d.encoding)
	}
	return table.Rows(in, append(opts, d.options...)...)
}

// dialectFlags defines the flags of a dialect. Call its result once they are parsed.
func dialectFlags(flags *flag.FlagSet) func() (dialect, error) {
	var (
		encodingName    = flags.String("encoding", "", "the `name` of the files' encoding, such as windows-1252, if it is not UTF-8 and has no byte order mark")
		delimiter       = flags.String("delimiter", "", "the `character` between fields (default: found from the header)")
		header          = flags.String("header", "", "the `names` of the columns, with commas between, for files that have no header")
		comment         = flags.String("comment", "", "pass over the lines that begin with this `text`")
		skip            = flags.Int("skip", -1, "pass over the first `n` lines of each file, such as a title")
		skipFooter      = flags.Int("skip-footer", 0, "pass over the last `n` rows of each file, such as totals")
		trim            = flags.Bool("trim", false, "drop the spaces and tabs around each field")
		pad             = flags.Bool("pad", false, "fill a short row with empty fields, and drop empty ones from the end of a long row")
		keepEmpty       = flags.Bool("keep-empty", false, "load each blank line, and each row of only delimiters, as a row of empty fields")
		skipEmpty       = flags.Bool("skip-empty", false, "pass over rows of only delimiters also in two files side by side")
		backslash       = flags.Bool("backslash", false, `read \ as an escape, as in the dumps of MySQL and PostgreSQL`)
		quotedBackslash = flags.Bool("quoted-backslash", false, `read \ as an escape only inside quotes, as Spark writes it`)
		noQuotes        = flags.Bool("no-quotes", false, `read " as an ordinary character`)
	)
	return func() (d dialect, err error) {
		if d.encoding, err = findEncoding(*encodingName); err != nil {
			return d, err
		}
		if *delimiter != "" {
			r, err := parseDelimiter(*delimiter)
			if err != nil {
				return d, err
			}
			d.options = append(d.options, table.Delimiter(r))
		}
		if *header != "" {
			names, err := parseHeader(*header)
			if err != nil {
				return d, err
			}
			d.options = append(d.options, table.Header(names...))
		}
		if strings.ContainsAny(*comment, "\r\n") {
			return d, errors.New("-comment must not have a line end")
		} else if *comment != "" {
			d.options = append(d.options, table.Comment(*comment))
		}
		if *skipFooter < 0 {
			return d, errors.New("-skip-footer must not be negative")
		}
		d.options = append(d.options, table.SkipFooter(*skipFooter))
		if *skip >= 0 {
			d.options = append(d.options, table.SkipLines(*skip))
		}
		if *trim {
			d.options = append(d.options, table.TrimSpace())
		}
		if *pad {
			d.options = append(d.options, table.PadRows())
		}
		if *keepEmpty {
			d.options = append(d.options, table.KeepEmptyRows())
		}
		if *skipEmpty {
			d.options = append(d.options, table.SkipEmptyRows())
		}
		if *quotedBackslash && (*backslash || *noQuotes) {
			return d, errors.New("-quoted-backslash does not go with -backslash or -no-quotes")
		}
		if *backslash {
			d.options = append(d.options, table.Backslash())
		}
		if *quotedBackslash {
			d.options = append(d.options, table.QuotedBackslash())
		}
		if *noQuotes {
			d.options = append(d.options, table.NoQuotes())
		}
		return d, nil
	}
}

// findEncoding returns the encoding with that name. It is nil for UTF-8, which the table
// reader checks for itself, where a decoder would put U+FFFD in place of bad bytes.
func findEncoding(name string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil || enc == encoding.Replacement { // which stands for those that x/text cannot decode
		return nil, fmt.Errorf("-encoding %q is unknown; try a name such as windows-1252 or utf-16le", name)
	} else if enc == unicode.UTF8 {
		return nil, nil
	}
	return enc, nil
}

func parseDelimiter(text string) (rune, error) {
	text = strings.Replace(text, `\t`, "\t", 1)
	r, size := utf8.DecodeRuneInString(text)
	if size != len(text) || strings.ContainsRune("\"\r\n\x00\uFFFD", r) {
		return 0, errors.New(`-delimiter must be \t or one character, and not a quote or a line end`)
	}
	return r, nil
}

// parseHeader reads names as a row of CSV, so one with a comma can be quoted.
func parseHeader(text string) ([]string, error) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) != 1 || len(rows[0]) > maxHeaderNames || !utf8.ValidString(text) {
		return nil, errors.New(`-header must be one row of CSV in UTF-8, such as id,"name, in full",city`)
	}
	return rows[0], nil
}
