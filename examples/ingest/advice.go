package main

import (
	"cmp"
	"encoding/csv"
	"strings"

	"github.com/transduce/transduce/internal/remedy"
)

// The library's errors advise its Go options. This file words the same remedies as flags.

// withFlags returns err with its remedies worded for the command line.
func withFlags(err error) error { return reworded{remedy.Reword(err, wordRemedy), err} }

// A reworded is an error with another message.
type reworded struct {
	message string
	err     error
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.err }

// advice has our words for each remedy that the command offers, and what stands for the
// value of a flag when the library does not know it.
var advice = map[remedy.Kind]struct{ words, placeholder string }{
	remedy.Backslash:       {"-backslash", ""},
	remedy.Comment:         {"-comment", "TEXT"},
	remedy.Delimiter:       {"-delimiter", "CHARACTER"},
	remedy.Header:          {"-header", "NAMES"},
	remedy.KeepEmptyRows:   {"-keep-empty", ""},
	remedy.SkipEmptyRows:   {"-skip-empty", ""},
	remedy.NoQuotes:        {"-no-quotes", ""},
	remedy.OnError:         {"-rejects", "FILE"},
	remedy.PadRows:         {"-pad", ""},
	remedy.QuotedBackslash: {"-quoted-backslash", ""},
	remedy.SkipFooter:      {"-skip-footer", "N"},
	remedy.SkipLines:       {"-skip", "N"},
	remedy.TrimSpace:       {"-trim", ""},

	remedy.CheckRequired: {words: "Check the name after -join"},
	remedy.NameEncoding:  {words: "the text is not valid in its encoding, which is UTF-8 unless you name another with -encoding NAME, such as windows-1252"},
	remedy.NameUTF16:     {words: "use -encoding utf-16le or utf-16be"},
	remedy.ChooseTempDir: {words: "-join needs a folder that exists and has room, which you can name in TMPDIR (TMP on Windows)"},
	remedy.Gunzip:        {words: "it is compressed twice, so decompress it first"},
	remedy.Bunzip2:       {words: "give a path that ends in .bz2, or pipe it through bzip2 -dc"},
	remedy.Unzstd:        {words: "pipe it through zstd -dc"},
	remedy.Unxz:          {words: "pipe it through xz -dc"},
	remedy.Unlz4:         {words: "pipe it through lz4 -dc"},
	remedy.Unzip:         {words: "unzip the archive first"},
	remedy.ReadWorkbook:  {words: "save the sheet as CSV"},
	remedy.ReadParquet:   {words: "convert it to CSV first"},
	remedy.ReadSQLite:    {words: "to load into it, name it with -db"},
}

// wordRemedy is the command's remedy.Wording.
func wordRemedy(r remedy.Remedy) string {
	a := advice[r.Kind]
	if a.placeholder == "" || r.InUse {
		return a.words
	} else if r.Texts != nil {
		return a.words + " " + shellWord(r.Texts)
	}
	return a.words + " " + cmp.Or(r.Count, a.placeholder)
}

// shellWord returns texts as one word for a shell, which holds them as a row of CSV.
func shellWord(texts []string) string {
	var row strings.Builder
	_ = csv.NewWriter(&row).WriteAll([][]string{texts}) // a Builder never fails
	return "'" + strings.ReplaceAll(strings.TrimSuffix(row.String(), "\n"), "'", `'\''`) + "'"
}
