package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// spelling is how a file writes its numbers and times.
type spelling struct {
	decimalComma bool
	layouts      []string
}

var errBlank = errors.New("the field is empty; test for that with Get first or, with Structs, use a pointer field or omitempty")

func (s *spelling) int(field string) (int64, error) {
	if n, err := strconv.Atoi(field); err == nil { // which is faster than ParseInt
		return int64(n), nil
	}
	digits, err := s.whole(field)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, notANumber(field, "whole number", err)
}

func (s *spelling) float(field string) (float64, error) {
	number, err := s.number(field)
	if err != nil {
		return 0, err
	}
	f, err := strconv.ParseFloat(number, 64)
	return f, notANumber(field, "number", err)
}

// notANumber rewords an error from strconv, which may be nil.
func notANumber(field, kind string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.80q is not a %s: %w", field, kind, errors.Unwrap(err))
}

// whole is number for an integer, which some programs write as 12.0 or 12.00.
func (s *spelling) whole(field string) (string, error) {
	number, err := s.number(field)
	digits, fraction, _ := strings.Cut(number, ".")
	if len(fraction) == 3 && !s.decimalComma && !strings.Contains(field, ",") {
		return "", fmt.Errorf("%.80q is not a whole number; if the point separates thousands, use the option DecimalComma", field)
	}
	if strings.Trim(fraction, "0") == "" {
		return digits, err
	}
	return number, err
}

// number rewrites a field as strconv expects it, if it is a number.
func (s *spelling) number(field string) (string, error) {
	if !s.decimalComma && isPlainNumber(field) {
		return field, nil
	}
	number := strings.Replace(strings.TrimSpace(field), "\u2212", "-", 1)
	if number == "" {
		return "", errBlank
	}
	decimal, other := ".", ","
	if s.decimalComma {
		decimal, other = ",", "."
	}
	whole, fraction, hasFraction := strings.Cut(number, decimal)
	// By default 1,234 could be either a thousand times the other; a fraction
	// or a second comma settles it.
	if s.decimalComma || hasFraction || strings.Count(whole, ",") != 1 {
		whole = ungroup(whole)
	}
	if hasFraction {
		whole += "." + fraction
	}
	switch {
	case !s.decimalComma && (strings.Contains(whole, other) || strings.Contains(fraction, decimal)):
		return "", fmt.Errorf("%.80q is not a number with a decimal point; if the file has decimal commas, use the option DecimalComma, "+
			"and if a comma separates thousands, read the field as text and remove it", field)
	case s.decimalComma && (strings.Contains(fraction, decimal) || strings.Count(whole, other) > strings.Count(number, decimal)):
		return "", fmt.Errorf("%.80q is not a number with a decimal comma; if the file has decimal points, drop the option DecimalComma", field)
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

// isoLayouts are the forms of ISO 8601 in use, the common ones first. Parse
// accepts a fraction after the seconds without being told. A date of eight bare
// digits is left out, because 01021112 need not begin with its year.
var isoLayouts = func() []string {
	layouts := []string{time.DateOnly}
	for _, clock := range []string{"2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", "20060102T150405"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
			layouts = append(layouts, clock+zone)
		}
	}
	return layouts
}()

func (s *spelling) time(field string) (time.Time, error) {
	text := strings.TrimSpace(field)
	if text == "" {
		return time.Time{}, errBlank
	}
	for _, layouts := range [][]string{s.layouts, isoLayouts} {
		for _, layout := range layouts {
			// In UTC, so that the result does not depend on the machine's zone.
			t, err := time.ParseInLocation(layout, text, time.UTC)
			if err != nil {
				continue
			}
			// Parse takes any zone that it knows only by name for UTC.
			if zone, _ := t.Zone(); zone != "UTC" && zone != "GMT" && !strings.Contains(layout, "07") {
				return time.Time{}, fmt.Errorf("%.80q names its zone, which does not settle the offset; "+
					"read the field as text, and pass it to time.ParseInLocation", field)
			}
			return t, nil
		}
	}
	if len(s.layouts) > 0 {
		return time.Time{}, fmt.Errorf("%.80q is not a valid time in ISO 8601 or in a TimeLayout of %s", field, list(s.layouts))
	}
	return time.Time{}, fmt.Errorf(`%.80q is not an ISO 8601 time, such as 2026-01-31; give its form with the option TimeLayout, as in TimeLayout("02/01/2006") for day first`, field)
}
