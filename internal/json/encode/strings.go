package encode

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/textfmt"
)

// AppendString appends s as a JSON string. The caller must refuse an s that is not UTF-8.
func AppendString(buf []byte, s string) []byte {
	buf, plain := textfmt.AppendPlain(append(buf, '"'), s, '\\')
	if !plain {
		buf, _ = appendEscaped(buf[:len(buf)-len(s)], s)
	}
	return append(buf, '"')
}

// appendText appends the string at p, and fails if it is not UTF-8.
func appendText(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	s := *mem.As[string](p)
	buf, ok := textfmt.AppendPlain(append(buf, '"'), s, '\\')
	if !ok {
		if buf, ok = appendEscaped(buf[:len(buf)-len(s)], s); !ok {
			return nil, notUTF8(s)
		}
	}
	return append(buf, '"'), nil
}

func notUTF8(text string) error {
	return fmt.Errorf("%.80q is not UTF-8, as JSON must be; if it was read from a file, name that file's encoding on the source.Input, "+
		"as in Encoding(charmap.Windows1252), and if it is not text, make it a []byte", text)
}

// appendEscaped appends the inside of a JSON string, and reports whether s is UTF-8.
func appendEscaped(buf []byte, s string) (_ []byte, valid bool) {
	const named, names, hex = "\"\\\b\f\n\r\t", `"\bfnrt`, "0123456789abcdef"
	done, valid := 0, true
	for i, r := range s {
		if r >= ' ' && r != '"' && r != '\\' && r != '\u2028' && r != '\u2029' {
			if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd") {
				valid = false
			}
			continue
		}
		buf, done = append(buf, s[done:i]...), i+utf8.RuneLen(r)
		if name := strings.IndexByte(named, s[i]); name >= 0 {
			buf = append(buf, '\\', names[name])
		} else {
			buf = append(buf, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		}
	}
	return append(buf, s[done:]...), valid
}
