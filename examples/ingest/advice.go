package main

import (
	"encoding/csv"
	"strings"

	"github.com/transduce/transduce/source"
)

// The library's errors advise its Go options. This file words the same remedies as flags.

// withFlags returns err with its remedies worded for the command line.
func withFlags(err error) error { return reworded{source.Reword(err, wordRemedy), err} }

// A reworded is an error with another message.
type reworded struct {
	message string
	err     error
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.err }

// advice has our words for each remedy that the command offers, and what stands for the
// value of a flag when the library does not know it.
var advice = map[string]struct{ words, placeholder string }{
	"Backslash":       {"-backslash", ""},
	"Comment":         {"-comment", "TEXT"},
	"Delimiter":       {"-delimiter", "CHARACTER"},
	"Header":          {"-header", "NAMES"},
	"KeepEmptyRows":   {"-keep-empty", ""},
	"SkipEmptyRows":   {"-skip-empty", ""},
	"NoQuotes":        {"-no-quotes", ""},
	"OnError":         {"-rejects", "FILE"},
	"PadRows":         {"-pad", ""},
	"QuotedBackslash": {"-quoted-backslash", ""},
	"SkipFooter":      {"-skip-footer", "N"},
	"SkipLines":       {"-skip", "N"},
	"TrimSpace":       {"-trim", ""},

	"required columns": {words: "Check the name after -join"},
	"Encoding":         {words: "the text is not valid in its encoding, which is UTF-8 unless you name another with -encoding NAME, such as windows-1252"},
	"UTF-16":           {words: "use -encoding utf-16le or utf-16be"},
	"Dir":              {words: "-join needs a folder that exists and has room, which you can name in TMPDIR (TMP on Windows)"},
	"gzip":             {words: "it is compressed twice, so decompress it first"},
	"bzip2":            {words: "give a path that ends in .bz2, or pipe it through bzip2 -dc"},
	"zstd":             {words: "pipe it through zstd -dc"},
	"xz":               {words: "pipe it through xz -dc"},
	"lz4":              {words: "pipe it through lz4 -dc"},
	"zip":              {words: "unzip the archive first"},
	"workbook":         {words: "save the sheet as CSV"},
	"Parquet":          {words: "convert it to CSV first"},
	"SQLite":           {words: "to load into it, name it with -db"},
}

// wordRemedy returns our words for a remedy, or "" if the command does not offer it.
func wordRemedy(remedy string, args []string) string {
	switch a := advice[remedy]; {
	case a.placeholder == "":
		return a.words
	case args == nil:
		return a.words + " " + a.placeholder
	case a.placeholder == "N":
		return a.words + " " + args[0]
	default:
		return a.words + " " + shellWord(args)
	}
}

// shellWord returns texts as one word for a shell, which holds them as a row of CSV.
func shellWord(texts []string) string {
	var row strings.Builder
	_ = csv.NewWriter(&row).WriteAll([][]string{texts}) // a Builder never fails
	return "'" + strings.ReplaceAll(strings.TrimSuffix(row.String(), "\n"), "'", `'\''`) + "'"
}
