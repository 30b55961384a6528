package scan

import (
	"bytes"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/value/mem"
)

// Plain passes the bytes inside a string up to a quote, a backslash, a control character or one that is not ASCII.
func (t Text) Plain(i int) int {
	for ; ; i += 8 {
		// Flipping one bit puts the quote next to the control characters, so one subtraction finds both.
		w := t.Word(i)
		if w = ((w ^ 2*ones - 0x21*ones) | (w ^ '\\'*ones - ones) | w) & highBits; w != 0 {
			return i + bits.TrailingZeros64(w)>>3
		}
	}
}

// These letters follow a backslash, and stand for these bytes.
const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

// StringRest passes the rest of a string, which must be UTF-8, and its closing quote. It reports whether it passed an escape.
func (t Text) StringRest(i int) (end int, escaped bool) {
	for {
		switch c := t[i]; {
		case c == '"':
			return i + 1, escaped
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(t[i:])
			if size == 1 {
				return t.Fault(), false
			}
			i += size
		case c < ' ':
			return t.Fault(), false
		case c != '\\':
			i = t.Plain(i)
		case codeUnit(t[i:]) >= 0:
			i, escaped = i+6, true
		case strings.IndexByte(escapeLetters, t[i+1]) >= 0:
			i, escaped = i+2, true
		default:
			return t.Fault(), false
		}
	}
}

// codeUnit returns the value of the escape such as \u00e9 with which text begins, or -1.
func codeUnit(text []byte) rune {
	if len(text) >= 6 && text[0] == '\\' && text[1] == 'u' {
		if n, err := strconv.ParseUint(mem.String(text[2:6]), 16, 16); err == nil {
			return rune(n)
		}
	}
	return -1
}

// AppendUnescaped appends what the inside of a valid string stands for. Half a surrogate pair gives U+FFFD.
func AppendUnescaped(out, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(out, text...)
		}
		out, text = append(out, text[:i]...), text[i:]
		r, size := codeUnit(text), 6
		if r < 0 {
			r, size = rune(escapedBytes[strings.IndexByte(escapeLetters, text[1])]), 2
		} else if utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, codeUnit(text[6:])); r != utf8.RuneError {
				size = 12
			}
		}
		out, text = utf8.AppendRune(out, r), text[size:]
	}
}
