// Package remedy keeps the advice in an error as data. The library words a remedy as a Go
// option, and a command such as examples/ingest can word the same one as a flag.
package remedy

import (
	"fmt"
	"strconv"
	"strings"
)

// A Kind is something that a user can set or do.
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
	CheckRequired Kind = "check the names of the required columns"
	NameEncoding  Kind = "name the encoding of text that is not UTF-8"
	NameUTF16     Kind = "say that the text is UTF-16"
	ChooseTempDir Kind = "choose the folder of temporary files"
	Gunzip        Kind = "decompress gzip"
	Bunzip2       Kind = "decompress bzip2"
	Unzstd        Kind = "decompress zstd"
	Unxz          Kind = "decompress xz"
	Unlz4         Kind = "decompress lz4"
	Unzip         Kind = "read a member of a zip archive"
	ReadWorkbook  Kind = "read a spreadsheet"
	ReadParquet   Kind = "read Parquet"
	ReadSQLite    Kind = "read a SQLite database"
	// Function is the name of the function whose call needs the remedy.
	Function Kind = "the function that failed"
)

// A Remedy is one piece of advice. Pass it to [Errorf] or [Clause] for a %v.
type Remedy struct {
	Kind Kind
	// Count or Texts is the value to give an option, if the message knows it.
	Count string
	Texts []string
	// InUse is set if the user has given the option, and the message only refers to it.
	InUse bool

	words string
}

// String returns the library's words for r.
func (r Remedy) String() string { return r.words }

// Option returns the remedy that reads "the option k".
func (k Kind) Option() Remedy { return k.Worded("the option " + string(k)) }

// Name returns the remedy that reads as the bare name of the option k.
func (k Kind) Name() Remedy { return k.Worded(string(k)) }

// InUse is Name for an option that the user has given.
func (k Kind) InUse() Remedy { return Remedy{Kind: k, InUse: true, words: string(k)} }

// Worded returns the remedy that reads as words.
func (k Kind) Worded(words string) Remedy { return Remedy{Kind: k, words: words} }

// WithCount returns r with a number as its argument, as in SkipLines(2).
func (r Remedy) WithCount(n int) Remedy {
	r.Count = strconv.Itoa(n)
	r.words += "(" + r.Count + ")"
	return r
}

// WithTexts returns r with strings as its arguments, as in Comment("#"). If there are too many
// for [Quote] to show, Texts stays nil.
func (r Remedy) WithTexts(texts ...string) Remedy {
	if len(texts) <= mostQuoted {
		r.Texts = texts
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
