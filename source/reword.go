package source

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/remedy"
)

// Reword returns the message of err for a program whose users cannot set Go options, such as a command with flags. It calls word
// for each remedy that the message names, with the arguments to give it if the message knows them. If word returns "", the
// remedy is left out where the message allows that.
//
// A remedy is the name of an option of package table, or one of these:
//
//   - "Encoding" and "UTF-16": name the input's encoding.
//   - "required columns": check their names.
//   - "Dir": choose the folder for package spill; "function" is the name of the function that needs it.
//   - "gzip", "bzip2", "zstd", "xz", "lz4", "zip", "workbook", "Parquet" and "SQLite": how to read an input in that format.
func Reword(err error, word func(remedy string, args []string) string) string {
	arg.Check(err != nil && word != nil, "source.Reword", "nil error or func")
	return remedy.Reword(err, word)
}
