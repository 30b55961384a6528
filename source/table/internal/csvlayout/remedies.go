package csvlayout

import (
	"bytes"
	"regexp"

	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// This file words the faults of a record. The likeliest remedy comes first, and each
// other names the cause that it is for.

// titleRemedy returns the advice for a file with a title above its header.
func titleRemedy(skipLines remedy.Remedy) remedy.Text {
	return remedy.Clause("%vpass over the title with %v", remedy.Clause("name a column with %v, or ", remedy.Require.Option()), skipLines)
}

// QuoteFault returns the fault of a record whose text is raw, with its remedies.
func QuoteFault(fault error, raw []byte, dialect csvscan.Dialect) error {
	if fault != csvscan.ErrUnclosed && fault != csvscan.ErrAfter {
		return fault
	}
	advice := remedy.Clause(`if " is not a quote in this file, use %v`, remedy.NoQuotes.Option())
	if fault == csvscan.ErrAfter {
		advice = remedy.Clause(`write a quote inside quotes as "" or, %v`, advice)
	}
	trimmed := bytes.ReplaceAll(raw, []byte(" "), nil)
	switch closed := []byte(`"` + dialect.Delimiter); {
	case dialect.Rules&csvscan.Backslash == 0 && bytes.Contains(raw, []byte(`\"`)):
		advice = remedy.Clause("%v; otherwise %v", escapeRemedy(raw, dialect), advice)
	case fault == csvscan.ErrAfter && dialect.Rules&csvscan.TrimRight == 0 &&
		(bytes.Count(trimmed, closed) > bytes.Count(raw, closed) || bytes.HasSuffix(trimmed, closed[:1]) && !bytes.HasSuffix(raw, closed[:1])):
		advice = remedy.Clause("if that is only spaces, use %v; otherwise %v", remedy.TrimSpace.Option(), advice)
	}
	return remedy.Errorf("%w; %v", fault, advice)
}

// escapeRemedy returns the advice for a record whose backslashes may be escapes.
func escapeRemedy(raw []byte, dialect csvscan.Dialect) remedy.Text {
	anywhere := remedy.Clause(`if \ escapes any character after it, as in a dump of MySQL or PostgreSQL, use %v`, remedy.Backslash.Option())
	if !hasEscapeInQuotes(raw, dialect) {
		return anywhere
	}
	return remedy.Clause("%v%v", remedy.Clause(`if \" is a quote inside quotes, as Spark writes it, use %v; `, remedy.QuotedBackslash.Option()), anywhere)
}

// hasEscapeInQuotes reports whether a quoted field of raw has a \" that dialect does not take for an escape.
func hasEscapeInQuotes(raw []byte, dialect csvscan.Dialect) bool {
	if dialect.NoQuotes || dialect.Rules&(csvscan.Backslash|csvscan.QuotedBackslash) != 0 {
		return false
	}
	inQuotes := false
	for i := 0; i < len(raw); i++ {
		switch rest := raw[i:]; {
		case !inQuotes && raw[i] == '"':
			before := bytes.TrimRight(raw[:i], " ")
			inQuotes = len(before) == 0 || bytes.HasSuffix(before, []byte(dialect.Delimiter)) || dialect.Delimiter == " " && len(before) < i
		case !inQuotes:
		case bytes.HasPrefix(rest, []byte(`\"`)):
			return true
		case bytes.HasPrefix(rest, []byte(`\\`)), bytes.HasPrefix(rest, []byte(`""`)):
			i++
		case raw[i] == '"':
			inQuotes = false
		}
	}
	return false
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
	pad, skip := remedy.PadRows.Option(), remedy.OnError.Name()
	advice := remedy.Clause("use %v to fill it, or %v to skip it", pad, skip)
	if r.EmptyExtra {
		advice = remedy.Clause("use %v to drop the empty ones at its end, or %v to skip it", pad, skip)
	} else if r.Fields > width {
		advice = remedy.Clause("quote a value that holds %q, set %v, or use %v to skip it", delimiter, remedy.Delimiter.Option(), skip)
	}
	var first remedy.Text
	switch footer := remedy.Clause("if it begins a footer, use %v", remedy.SkipFooter.Option().WithCount(r.Footer)); {
	case !l.raggedHint.IsEmpty() && r.Fields == l.raggedWidth:
		first = l.raggedHint
	case hasEscapeInQuotes(r.Raw, l.Dialect):
		first = escapeRemedy(r.Raw, l.Dialect)
	case r.Fields > width && l.Dialect.Rules&csvscan.TrimLeft == 0 && !l.Dialect.NoQuotes && bytes.Contains(r.Raw, []byte(delimiter+` "`)):
		first = remedy.Clause("if spaces before a quote are not part of the field, use %v", remedy.TrimSpace.Option())
	case l.Dialect.Rules&csvscan.Backslash == 0 && (r.Fields > width && bytes.Contains(r.Raw, []byte(`\`+delimiter)) || r.Fields < width && bytes.HasSuffix(r.Raw, []byte(`\`))):
		first = escapeRemedy(r.Raw, l.Dialect)
	case delimiter == " " && l.Dialect.Rules&csvscan.TrimLeft == 0:
		first = remedy.Clause("if any number of spaces separate fields, use %v", remedy.TrimSpace.Option())
	case !l.Dialect.NoQuotes && bytes.Contains(r.Raw, []byte(`"`)) && bytes.ContainsAny(r.Raw, "\r\n"):
		first = remedy.Clause(`quotes have joined several lines into it, so mend a stray one or, if " is not a quote in this file, use %v`, remedy.NoQuotes.Option())
	case r.Footer > 0 && r.Fields < width && prose.Match(r.Raw):
		first = footer
	case r.Footer > 0:
		advice = remedy.Clause("%v; %v", advice, footer)
	}
	if !first.IsEmpty() {
		advice = remedy.Clause("%v; otherwise %v", first, advice)
	} else if r.Line <= l.unsureUpTo {
		advice = remedy.Clause("%v; if there is a title above the header, %v", advice, titleRemedy(remedy.SkipLines.Name()))
	}
	return remedy.Errorf("the row has %d fields and the header has %d; %v", r.Fields, width, advice)
}
