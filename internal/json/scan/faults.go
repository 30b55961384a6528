package scan

import (
	"bytes"
	"strings"
)

// NonFinite returns the first NaN, Infinity or -Infinity that stands in the place of a value in text, or "".
func NonFinite(text []byte) string {
	inString, before := false, byte(',') // the last byte outside a string that is not white space
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString, before = !inString, c
		case !inString && c > ' ':
			if before == ',' || before == ':' || before == '[' {
				if word := nonFiniteAt(text[i:]); word != "" {
					return word
				}
			}
			before = c
		}
	}
	return ""
}

func nonFiniteAt(text []byte) string {
	for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
		if rest, found := bytes.CutPrefix(text, []byte(word)); found {
			if rest = bytes.TrimLeft(rest, space); len(rest) == 0 || strings.IndexByte(",]}", rest[0]) >= 0 {
				return word
			}
		}
	}
	return ""
}

// HasSecondValue reports whether text begins with a valid object or array, and another begins after that.
func HasSecondValue(text []byte) bool {
	t := Text(nil).Load(text)
	opens := func(i int) bool { return t[i] == '{' || t[i] == '[' }
	return opens(0) && opens(t.Space(t.Value(0, 0)))
}
