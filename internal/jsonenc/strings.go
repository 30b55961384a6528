package jsonenc

import (
	"encoding/json"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/textfmt"
)

// replacement returns what stands for a byte that is not UTF-8. Go 1.26 escapes it, and Go 1.27 does not.
var replacement = sync.OnceValue(func() string {
	text, _ := json.Marshal("\xff") // which cannot fail for a string
	return strings.Trim(string(text), `"`)
})

// AppendString appends s as a JSON string.
func AppendString(buf []byte, s string) []byte {
	buf, plain := textfmt.AppendPlain(append(buf, '"'), s, '\\')
	if !plain {
		buf = appendEscaped(buf[:len(buf)-len(s)], s)
	}
	return append(buf, '"')
}

func appendEscaped(buf []byte, s string) []byte {
	const named, names, hex = "\"\\\b\f\n\r\t", `"\bfnrt`, "0123456789abcdef"
	done := 0
	for i, r := range s {
		if r >= ' ' && r != '"' && r != '\\' && r != '\u2028' && r != '\u2029' && (r != utf8.RuneError || strings.HasPrefix(s[i:], "\ufffd")) {
			continue
		}
		buf, done = append(buf, s[done:i]...), i+1
		if name := strings.IndexByte(named, s[i]); name >= 0 {
			buf = append(buf, '\\', names[name])
		} else if r == utf8.RuneError {
			buf = append(buf, replacement()...)
		} else {
			buf, done = append(buf, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15]), i+utf8.RuneLen(r)
		}
	}
	return append(buf, s[done:]...)
}
