package lines

import (
	"bytes"
	"errors"

	"github.com/transduce/transduce/internal/remedy"
)

// ErrNotUTF8 is the failure of text in another encoding.
var ErrNotUTF8 = remedy.Errorf("%v", remedy.NameEncoding.Worded("the text is not UTF-8; name its encoding on the source.Input, as in Encoding(charmap.Windows1252)"))

// ErrNULRun is the failure of a line for which [HasNULRun] is true.
var ErrNULRun = errors.New(`the text has a run of NUL bytes, as a log does after a crash, or after it was rotated while its writer had it open; ` +
	`remove them, as tr -d '\000' does`)

// HasNULRun reports whether line has NUL bytes side by side, where UTF-16 and UTF-32 have them spread among the others.
func HasNULRun(line []byte) bool {
	rest := bytes.TrimLeft(line, "\x00")
	return len(line)-len(rest) > 1 && bytes.IndexByte(rest, 0) < 0 || bytes.Contains(line, []byte("\x00\x00\x00\x00"))
}
