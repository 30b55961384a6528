// Package cell turns the text of a field into a number, a time or a struct field.
package cell

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Spelling is how a file writes its numbers and times.
type Spelling struct {
	// With neither of these, 1,234 is refused and 1.234 has a decimal point.
	DecimalComma, DecimalPoint bool
	Location                   *time.Location // for times with no zone; nil for UTC
	Layouts                    []string
}

// Digits returns the value of a field that is 1 to 18 digits and nothing else. It
// is small enough to be inlined.
func Digits(field string) (n int64, ok bool) {
	for i := range len(field) {
		digit := field[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int64(digit)
	}
	return n, uint(len(field)-1) < 18
}

// Int reads a whole number.
func (s *Spelling) Int(field string) (int64, error) {
	if n, err := strconv.Atoi(field); err == nil { // which is faster than ParseInt
		return int64(n), nil
	}
	digits, err := s.whole(field)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, s.notANumber(field, "whole number", err)
	}
	return n, nil
}

// Float reads any number.
func (s *Spelling) Float(field string) (float64, error) { return s.float(field, 64) }

func (s *Spelling) float(field string, bits int) (float64, error) {
	number, err := s.number(field)
	if err != nil {
		return 0, err
	}
	f, err := parseFloat(number, bits)
	if err != nil {
		return 0, s.notANumber(field, "number", err)
	}
	return f, nil
}

// parseFloat is [strconv.ParseFloat] without the underscores of Go's literals. In a file, 2026_01 is a label.
func parseFloat(number string, bits int) (float64, error) {
	if strings.Contains(number, "_") {
		return 0, &strconv.NumError{Func: "ParseFloat", Num: number, Err: strconv.ErrSyntax}
	}
	return strconv.ParseFloat(number, bits)
}

// Bool reads what [strconv.ParseBool] does, and yes, no, Y and N, in any case.
func (s *Spelling) Bool(field string) (bool, error) {
	text := strings.TrimSpace(field)
	for i, word := range [...]string{"true", "false", "1", "0", "t", "f", "yes", "no", "y", "n"} {
		if strings.EqualFold(text, word) {
			return i%2 == 0, nil
		}
	}
	if text == "" {
		return false, errBlank
	} else if IsNullWord(text) {
		return false, noValue(field)
	}
	return false, fmt.Errorf("%.80q is not a value of type bool; rewrite it as true or false with the option Respell or, if it means no value, list it in Nulls", field)
}

// whole is number for an integer, which some programs write as 12.0 or 12.00.
func (s *Spelling) whole(field string) (string, error) {
	number, err := s.number(field)
	digits, fraction, _ := strings.Cut(number, ".")
	if len(fraction) == 3 && !s.DecimalComma && !s.DecimalPoint && ungroup(number) != number {
		return "", fmt.Errorf("%.80q is not a whole number; if the point separates thousands, use the option DecimalComma, and if it is a decimal point, DecimalPoint", field)
	}
	if strings.Trim(fraction, "0") == "" {
		return digits, err
	}
	return number, err
}

// number rewrites a field as strconv expects it, if it is a number.
func (s *Spelling) number(field string) (string, error) {
	if !s.DecimalComma && isPlainNumber(field) {
		return field, nil
	}
	number, err := s.rewrite(field)
	if err == errMarks {
		err = s.notANumber(field, "number", s.wrongMarks(field))
	}
	return number, err
}

var errMarks = errors.New("the points and commas do not fit the spelling")

// rewrite is number with no remedy in its error.
func (s *Spelling) rewrite(field string) (string, error) {
	number := strings.Replace(strings.TrimSpace(field), "\u2212", "-", 1)
	if number == "" {
		return "", errBlank
	}
	decimal, other := ".", ","
	if s.DecimalComma {
		decimal, other = ",", "."
	}
	whole, fraction, hasFraction := strings.Cut(number, decimal)
	// By default 1,234 could be either a thousand times the other; a fraction
	// or a second comma settles it.
	if s.DecimalComma || s.DecimalPoint || hasFraction || strings.Count(whole, ",") != 1 {
		whole = ungroup(whole)
	}
	if hasFraction {
		whole += "." + fraction
	}
	switch {
	case !s.DecimalComma && (strings.Contains(whole, other) || strings.Contains(fraction, decimal)):
		return "", errMarks
	case s.DecimalComma && (strings.Contains(fraction, decimal) || strings.Count(whole, other) > strings.Count(number, decimal)):
		return "", errMarks
	}
	return whole, nil
}

// isPlainNumber reports whether field needs no rewriting.
func isPlainNumber(field string) bool {
	points := 0
	for i := range len(field) {
		if c := field[i]; c == '.' {
			points++
		} else if c-'0' > 9 && c != '-' {
			return false
		}
	}
	return field != "" && points <= 1
}

// grouped matches a whole number whose thousands are separated.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:([.,'’ \x{a0}\x{202f}])\d{3})+$`)

// ungroup removes one kind of thousands separator, if it is used as such.
func ungroup(whole string) string {
	if len(whole) >= len("1,000") {
		if match := grouped.FindStringSubmatch(whole); match != nil {
			return strings.ReplaceAll(whole, match[1], "")
		}
	}
	return whole
}
