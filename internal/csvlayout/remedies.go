package csvlayout

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/transduce/transduce/internal/csvscan"
)

// This file words the faults of a record. The likeliest remedy comes first, and each
// other names the cause that it is for.

// QuoteFault returns the fault of a record whose text is raw, with its remedies.
func QuoteFault(fault error, raw []byte, dialect csvscan.Dialect) error {
	if fault != csvscan.ErrUnclosed && fault != csvscan.ErrAfter {
		return fault
	}
	remedy := `if " is not a quote in this file, use the option NoQuotes`
	if fault == csvscan.ErrAfter {
		remedy = `write a quote inside quotes as "" or, ` + remedy
	}
	trimmed := bytes.ReplaceAll(raw, []byte(" "), nil)
	switch closed := []byte(`"` + dialect.Delimiter); {
	case dialect.Rules&csvscan.Backslash == 0 && bytes.Contains(raw, []byte(`\"`)):
		remedy = `if \" is an escaped quote, use the option Backslash; otherwise ` + remedy
	case fault == csvscan.ErrAfter && dialect.Rules&csvscan.TrimRight == 0 &&
		(bytes.Count(trimmed, closed) > bytes.Count(raw, closed) || bytes.HasSuffix(trimmed, closed[:1]) && !bytes.HasSuffix(raw, closed[:1])):
		remedy = "if that is only spaces, use the option TrimSpace; otherwise " + remedy
	}
	return fmt.Errorf("%w; %s", fault, remedy)
}

// A Ragged is a record that has another number of fields than the header.
type Ragged struct {
	Raw        []byte
	Line       int
	Fields     int
	EmptyExtra bool // it has too many, but those are empty
	// Footer is how many records there are from this one to the end of the file, if
	// they are few and all ragged, and otherwise 0.
	Footer int
}

// prose matches the start of a line that a report ends with.
var prose = regexp.MustCompile(`(?i)^"?(?:[^\pL\pN"\s+.-]|--|(?:total|end|note|source|generated)\b|[^,;\t|]*: |(?:[^\s,;|]+ +){2}[^\s,;|])`)

// Fault returns the fault of r in a table with layout l.
func (l *Layout) Fault(r Ragged) error {
	width, delimiter := len(l.Names.List), l.Dialect.Delimiter
	remedy := "use the option PadRows to fill it, or OnError to skip it"
	if r.EmptyExtra {
		remedy = "use the option PadRows to drop the empty ones at its end, or OnError to skip it"
	} else if r.Fields > width {
		remedy = fmt.Sprintf("quote a value that holds %q, set the option Delimiter, or use OnError to skip it", delimiter)
	}
	first := ""
	switch footer := fmt.Sprintf("if it begins a footer, use the option SkipFooter(%d)", r.Footer); {
	case l.raggedHint != "" && r.Fields == l.raggedWidth:
		first = l.raggedHint
	case r.Fields > width && l.Dialect.Rules&csvscan.TrimLeft == 0 && !l.Dialect.NoQuotes && bytes.Contains(r.Raw, []byte(delimiter+` "`)):
		first = "if spaces before a quote are not part of the field, use the option TrimSpace"
	case l.Dialect.Rules&csvscan.Backslash == 0 && (r.Fields > width && bytes.Contains(r.Raw, []byte(`\`+delimiter)) || r.Fields < width && bytes.HasSuffix(r.Raw, []byte(`\`))):
		first = `if \ escapes the character after it, use the option Backslash`
	case delimiter == " " && l.Dialect.Rules&csvscan.TrimLeft == 0:
		first = "if any number of spaces separate fields, use the option TrimSpace"
	case r.Footer > 0 && r.Fields < width && prose.Match(r.Raw):
		first = footer
	case r.Footer > 0:
		remedy += "; " + footer
	}
	if first != "" {
		remedy = first + "; otherwise " + remedy
	} else if r.Line <= l.unsureUpTo {
		remedy += "; if there is a title above the header, " + TitleRemedy
	}
	return fmt.Errorf("the row has %d fields and the header has %d; %s", r.Fields, width, remedy)
}
