package cell

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const emptyRemedy = "with Structs, use a pointer field or omitempty"

var errBlank = errors.New("the field is empty; test for that with Get first or, " + emptyRemedy)

// IsNullWord reports whether field is what R, Excel or a database writes for no value.
func IsNullWord(field string) bool {
	switch strings.ToUpper(strings.TrimSpace(field)) {
	case "NA", "N/A", "NULL", `\N`, "#N/A":
		return true
	}
	return false
}

func noValue(field string) error {
	return fmt.Errorf("the field is empty, which is what %q means; %s; with Rows, use the option Nulls(%[1]q) and test with Get first", field, emptyRemedy)
}

// totalLabel matches what begins a row of totals. To list that in Nulls would count the row as data.
var totalLabel = regexp.MustCompile(`(?i)^\s*(?:grand |sub-?)?(?:totals?|sum)\b`)

const totalRemedy = "leave out rows of totals, with the option SkipFooter if they end the file, and otherwise with a filter on Rows"

// InColumn returns err as the failure of a field in the named column.
// If the column is respelled, the remedy must add to that Respell, since a second would replace it.
func InColumn(name string, respelled bool, err error) error {
	if e, ok := err.(*respellError); ok && respelled {
		err = fmt.Errorf("after its Respell, %s have that one func also apply (%s", e.before, e.after)
	} else if ok {
		err = fmt.Errorf("%s use the option Respell(%q, %s", e.before, name, e.after)
	}
	return fmt.Errorf("column %q: %w", name, err)
}

// A respellError has Respell for its remedy, and waits for the name of its column.
type respellError struct{ before, after string }

func (e *respellError) Error() string { return e.before + " use the option Respell(column, " + e.after }

// ornament matches what accountants write around a number.
var ornament = regexp.MustCompile(`[()%]|[A-Z]{0,2}\p{Sc}|\b[A-Z]{3}\b`)

// notANumber is the failure of a field that should be of the given kind. The cause
// is strconv's error, or one about the marks in it.
func (s *Spelling) notANumber(field, kind string, cause error) error {
	if IsNullWord(field) {
		return noValue(field)
	}
	if err := s.ornamented(field, kind); err != nil {
		return err
	}
	bad, ok := cause.(*strconv.NumError)
	if !ok {
		return cause
	}
	if _, err := time.Parse(time.DateOnly, field); err == nil {
		return fmt.Errorf("%q is not a %s: %w", field, kind, bad.Err) // and no option makes it one
	}
	remedy := fmt.Sprintf("if it means no value, use the option Nulls(%.80q) and allow for an empty field, as a pointer does; "+
		"if it is a number in another form, rewrite it with Respell", field)
	if totalLabel.MatchString(field) {
		remedy = totalRemedy
	} else if strings.ContainsFunc(field, unicode.IsDigit) {
		remedy = "rewrite it with the option Respell or, if it means no value, list it in Nulls"
	}
	if _, err := parseFloat(bad.Num, 64); err == nil || bad.Err == strconv.ErrRange {
		if remedy = "read it as text"; err == nil {
			remedy = "read it as a float64, or as text"
		}
		if strings.Contains(field, "E+") {
			remedy += "; but if it is an id, a spreadsheet has rounded it, and only a new export has its digits"
		}
	}
	return fmt.Errorf("%.80q is not a %s: %w; %s", field, kind, bad.Err, remedy)
}

// ornamented returns the failure of a number with a currency, brackets or a percent
// sign, or nil if field is not one.
func (s *Spelling) ornamented(field, kind string) error {
	var pairs, quoted []string
	for _, mark := range ornament.FindAllString(field, 4) {
		with := ""
		if mark == "(" {
			with = "-"
		}
		pairs, quoted = append(pairs, mark, with), append(quoted, fmt.Sprintf("%q, %q", mark, with))
	}
	bare := strings.NewReplacer(pairs...).Replace(field)
	if len(pairs) == 0 || len(field) > 80 || !strings.ContainsAny(bare, "0123456789") {
		return nil
	}
	for _, try := range []struct {
		spelling Spelling
		also     string
	}{{*s, ""}, {Spelling{DecimalPoint: true}, ", with DecimalPoint"}, {Spelling{DecimalComma: true}, ", with DecimalComma"}} {
		if number, err := try.spelling.rewrite(bare); err == nil && isPlainNumber(number) {
			if strings.Contains(field, "%") {
				try.also += `; that leaves it in percent, and "e-2" in place of "" makes it a fraction`
			}
			return &respellError{fmt.Sprintf("%q is not a %s;", field, kind), fmt.Sprintf("strings.NewReplacer(%s).Replace)%s", strings.Join(quoted, ", "), try.also)}
		}
	}
	return nil
}

// wrongMarks is the failure of a field whose points and commas do not fit s.
func (s *Spelling) wrongMarks(field string) error {
	reads := func(other Spelling) bool {
		number, err := other.rewrite(field)
		return err == nil && isFloat(number)
	}
	switch byPoint, byComma := reads(Spelling{DecimalPoint: true}), reads(Spelling{DecimalComma: true}); {
	case byPoint && byComma:
		return fmt.Errorf("%.80q could be either of two numbers; if the comma separates thousands, use the option DecimalPoint, and if it is a decimal comma, use DecimalComma", field)
	case byPoint:
		return fmt.Errorf("%.80q is not a number with a decimal comma; if the file has decimal points, drop the option DecimalComma, and use DecimalPoint", field)
	case byComma:
		return fmt.Errorf("%.80q is not a number with a decimal point; if the file has decimal commas, use the option DecimalComma", field)
	}
	return fmt.Errorf("%.80q is not a number, with a decimal point or with the option DecimalComma; if its digits are grouped in another way, remove the separators with the option Respell", field)
}
