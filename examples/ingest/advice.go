package main

import (
	"encoding/csv"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/transduce/transduce/source"
)

// The library's errors advise its Go options. This file rewords them to advise flags.

// withFlags returns err with its advice reworded, and its position as it is.
func withFlags(err error) error {
	advice := err.Error()
	if placed, ok := errors.AsType[*source.Error](err); ok {
		advice = placed.Err.Error()
	}
	return reworded{strings.Replace(err.Error(), advice, reword(advice), 1), err}
}

// A reworded is an error with another message.
type reworded struct {
	message string
	err     error
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.err }

func reword(advice string) string {
	advice = commentAdvice.ReplaceAllStringFunc(advice, func(call string) string {
		return "-comment " + quotedArguments(call)
	})
	advice = headerAdvice.ReplaceAllStringFunc(advice, func(call string) string {
		return "-header " + quotedArguments(call) + " and -skip("
	})
	return countAdvice.ReplaceAllString(phrases.Replace(advice), "$1 $2")
}

const goString = `"(?:[^"\\]|\\.)*"`

var (
	stringArgument = regexp.MustCompile(goString)
	commentAdvice  = regexp.MustCompile(`the option Comment\(` + goString + `\)`)
	headerAdvice   = regexp.MustCompile(`the options Header\(.*\) and SkipLines\(`)
	countAdvice    = regexp.MustCompile(`(-skip|-skip-footer)\((\d+)\)`)
)

// quotedArguments returns the strings in a Go call as one word for a shell, which
// holds them as a row of CSV.
func quotedArguments(call string) string {
	if strings.Contains(call, " more)") { // the library has cut a long list short
		return "NAMES"
	}
	arguments := stringArgument.FindAllString(call, -1)
	for i, quoted := range arguments {
		arguments[i], _ = strconv.Unquote(quoted) // which strconv has quoted
	}
	var row strings.Builder
	_ = csv.NewWriter(&row).WriteAll([][]string{arguments}) // a Builder never fails
	return "'" + strings.ReplaceAll(strings.TrimSuffix(row.String(), "\n"), "'", `'\''`) + "'"
}

// phrases has whole phrases, and not bare names, so that it leaves a column called
// Header alone. Of two that begin alike, the longer comes first.
var phrases = strings.NewReplacer(
	"name a column with the option Require, or pass over the title with SkipLines(", "pass over the title with -skip(",
	"name a column with the option Require, or pass over the title with SkipLines", "pass over the title with -skip N",
	", or name a column with Require", "",
	"Mend the names in Require or in the struct's tags, or use the option Delimiter, SkipLines or Header",
	"Check the name after -join, or use -delimiter CHARACTER, -skip N or -header NAMES",
	"or SkipLines passes over", "or -skip passes over",
	"with the option SkipLines(", "with -skip(",
	"with SkipLines(", "with -skip(",
	"with SkipLines", "with -skip N",
	"the option SkipFooter(", "-skip-footer(",
	"that SkipFooter must", "that -skip-footer must",
	"the option Header", "-header NAMES",
	"set the option Delimiter", "use -delimiter CHARACTER",
	"the option Delimiter", "-delimiter CHARACTER",
	"the option PadRows", "-pad",
	"the option TrimSpace", "-trim",
	"the option Backslash", "-backslash",
	"the option NoQuotes", "-no-quotes",
	"use NoQuotes", "use -no-quotes",
	"OnError to skip", "-rejects FILE to skip",
	"; raise the limit with the option MaxRowBytes or,", ", which is the limit;",
	"; raise the limit with the option MaxRowBytes", ", which is the limit",
	"choose a folder that exists and has room with the option spill.Dir",
	"-join needs a folder that exists and has room, which you can name in TMPDIR (TMP on Windows)",
	"spill.Join: ", "",

	"the text is not UTF-8; name its encoding on the source.Input, as in Encoding(charmap.Windows1252)",
	"the text is not valid in its encoding, which is UTF-8 unless you name another with -encoding NAME, such as windows-1252",
	"name its Encoding on the source.Input", "use -encoding utf-16le or utf-16be",
	"call Gzip() on its source.Input", "it is compressed twice, so decompress it first",
	"read it with source.File under a name that ends in .bz2, or call Decompress on its source.Input",
	"give a path that ends in .bz2, or pipe it through bzip2 -dc",
	"call Decompress on its source.Input, with a reader from github.com/klauspost/compress/zstd", "pipe it through zstd -dc",
	"call Decompress on its source.Input, with a reader from github.com/ulikunitz/xz", "pipe it through xz -dc",
	"call Decompress on its source.Input, with a reader from github.com/pierrec/lz4", "pipe it through lz4 -dc",
	"open the archive with archive/zip and read a member with source.FS", "unzip the archive first",
	"read it with Structs, of the module github.com/transduce/transduce/source/parquet", "convert it to CSV first",
	"read it with source.Query", "to load into it, name it with -db",
)
