package csvscan

import (
	"bytes"
	"strings"
)

// A Dialect says how a text is cut into records and fields.
type Dialect struct {
	Delimiter string
	Comment   string // the prefix of the lines that are comments, if there are any
	NoQuotes  bool
	Rules     Rules
	Limit     int // on the bytes in a record
}

// Rules are the ways in which a dialect goes beyond RFC 4180.
type Rules uint8

// With TrimLeft and TrimRight, spaces and tabs on that side of a field are not part
// of it. With Backslash, one escapes the character after it. With QuotedBackslash, one
// escapes only a quote or a backslash, and only inside quotes.
const (
	TrimLeft Rules = 1 << iota
	TrimRight
	Backslash
	QuotedBackslash
)

const blanks = " \t"

// spaceRuns reports whether fields are separated by any number of spaces.
func (d *Dialect) spaceRuns() bool { return d.Delimiter == " " && d.Rules&TrimLeft != 0 }

// hasShortCut reports whether ScanFast can find the fields of d.
func (d *Dialect) hasShortCut() bool {
	return len(d.Delimiter) == 1 && d.Rules&(Backslash|QuotedBackslash) == 0 && !d.spaceRuns()
}

// trimsToNothing reports whether a record has only delimiters, and spaces that d trims.
func (d *Dialect) trimsToNothing(text []byte) bool {
	return d.Rules&TrimLeft != 0 && len(text) > 0 && (text[0] <= ' ' || text[0] == d.Delimiter[0]) &&
		len(bytes.TrimLeft(text, blanks+d.Delimiter)) == 0
}

// Value returns the value of a field, given its raw text.
func (d *Dialect) Value(field string) string {
	if field == "" || field[0] != '"' && d.Rules == 0 {
		return field
	}
	return d.value(field) // apart, so that the usual case is inlined
}

func (d *Dialect) value(field string) string {
	if d.Rules&TrimLeft != 0 {
		field = strings.TrimLeft(field, blanks)
	}
	if d.Rules&TrimRight != 0 {
		end := len(strings.TrimRight(field, blanks))
		if d.Rules&Backslash != 0 && end < len(field) {
			end += (end - len(strings.TrimRight(field[:end], `\`))) % 2 // an escaped blank stays
		}
		field = field[:end]
	}
	quoted := field != "" && field[0] == '"' && !d.NoQuotes
	if quoted {
		field = field[1 : len(field)-1]
	}
	switch {
	case d.Rules&Backslash != 0 && strings.Contains(field, `\`):
		if field == `\N` && !quoted {
			return "" // NULL
		}
		return unescape(field, quoted)
	case quoted && d.Rules&QuotedBackslash != 0 && strings.Contains(field, `\`):
		return unescapeQuotes(field)
	case quoted:
		return strings.ReplaceAll(field, `""`, `"`)
	}
	return field
}

// unescape undoes the escapes that MySQL and PostgreSQL write. A backslash before any
// other character stands for that character.
func unescape(field string, quoted bool) string {
	const letters, controls = "0bfnrtvZ", "\x00\b\f\n\r\t\v\x1a"
	value := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		c := field[i]
		if i+1 < len(field) && (c == '\\' || c == '"' && quoted) {
			i++
			if c = field[i]; strings.IndexByte(letters, c) >= 0 {
				c = controls[strings.IndexByte(letters, c)]
			}
		}
		value = append(value, c)
	}
	return string(value)
}

// unescapeQuotes undoes \", \\ and "" in the text between a field's quotes. Any other backslash stays.
func unescapeQuotes(field string) string {
	value := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		if i+1 < len(field) && (field[i] == '"' || field[i] == '\\' && (field[i+1] == '"' || field[i+1] == '\\')) {
			i++
		}
		value = append(value, field[i])
	}
	return string(value)
}
