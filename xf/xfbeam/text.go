package xfbeam

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A string in Beam must be UTF-8, and one in Go need not be. A runner may replace the other bytes,
// which makes different strings equal, or fail to pass on the message that holds them.

// checkKey refuses a key that Beam cannot carry. The keys of the result are Beam's strings, so
// it would not help to send them as bytes before that.
func checkKey(key any) error {
	if text, ok := key.(string); ok && !utf8.ValidString(text) {
		return fmt.Errorf("the key %.80q is not UTF-8, as a string in Beam must be; name the file's Encoding on its source.Input, "+
			"or have the key func return strconv.Quote of the key", text)
	}
	return nil
}

// escapeFailure makes the text of a DoFn's error or panic UTF-8, since Beam sends that to the
// runner as a string. Defer it.
func escapeFailure(err *error) {
	if p := recover(); p != nil {
		if text := fmt.Sprint(p); !utf8.ValidString(text) {
			p = escape(text)
		}
		panic(p)
	}
	if *err != nil && !utf8.ValidString((*err).Error()) {
		*err = errors.New(escape((*err).Error()))
	}
}

// escape writes each byte of text that is not UTF-8 as Go does, such as \xe9.
func escape(text string) string {
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&escaped, `\x%02x`, text[0])
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}
