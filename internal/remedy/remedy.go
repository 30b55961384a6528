// Package remedy keeps the advice in an error as data. The library words a remedy as a Go
// option, and a command such as examples/ingest can word the same one as a flag.
package remedy

import (
	"fmt"
	"strconv"
	"strings"
)

// A Kind is something that a user can set or do. Users see its value, so the doc of source.Reword lists those.
type Kind string

// These are options of package table.
const (
	Backslash       Kind = "Backslash"
	Comment         Kind = "Comment"
	Delimiter       Kind = "Delimiter"
	Header          Kind = "Header"
	KeepEmptyRows   Kind = "KeepEmptyRows"
	SkipEmptyRows   Kind = "SkipEmptyRows"
	MaxRowBytes     Kind = "MaxRowBytes"
	NoQuotes        Kind = "NoQuotes"
	OnError         Kind = "OnError"
	PadRows         Kind = "PadRows"
	QuotedBackslash Kind = "QuotedBackslash"
	Require         Kind = "Require"
	SkipFooter      Kind = "SkipFooter"
	SkipLines       Kind = "SkipLines"
	TrimSpace       Kind = "TrimSpace"
)

// These are whole clauses, so each needs [Kind.Worded].
const (
	CheckRequired Kind = "required columns"
	NameEncoding  Kind = "Encoding"
	NameUTF16     Kind = "UTF-16"
	ChooseTempDir Kind = "Dir"
	Gunzip        Kind = "gzip"
	Bunzip2       Kind = "bzip2"
	Unzstd        Kind = "zstd"
	Unxz          Kind = "xz"
	Unlz4         Kind = "lz4"
	Unzip         Kind = "zip"
	ReadWorkbook  Kind = "workbook"
	ReadParquet   Kind = "Parquet"
	ReadSQLite    Kind = "SQLite"
	// Function is the name of the function whose call needs the remedy.
	Function Kind = "function"
)

// A Remedy is one piece of advice. Pass it to [Errorf] or [Clause] for a %v.
type Remedy struct {
	Kind Kind
	// Args are the values to give an option, if the message knows them.
	Args []string

	words string
}

// String returns the library's words for r.
func (r Remedy) String() string { return r.words }

// Option returns the remedy that reads "the option k".
func (k Kind) Option() Remedy { return k.Worded("the option " + string(k)) }

// Name returns the remedy that reads as the bare name of the option k.
func (k Kind) Name() Remedy { return k.Worded(string(k)) }

// Worded returns the remedy that reads as words.
func (k Kind) Worded(words string) Remedy { return Remedy{Kind: k, words: words} }

// WithCount returns r with a number as its argument, as in SkipLines(2).
func (r Remedy) WithCount(n int) Remedy {
	r.Args = []string{strconv.Itoa(n)}
	r.words += "(" + r.Args[0] + ")"
	return r
}

// WithTexts returns r with strings as its arguments, as in Comment("#"). If there are too many
// for [Quote] to show, Args stays nil.
func (r Remedy) WithTexts(texts ...string) Remedy {
	if len(texts) <= mostQuoted {
		r.Args = texts
	}
	r.words += "(" + Quote(texts) + ")"
	return r
}

const mostQuoted = 50

// Quote spells out names for an error, of bounded length.
func Quote(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), mostQuoted)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > mostQuoted {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-mostQuoted))
	}
	return strings.Join(quoted, ", ")
}
