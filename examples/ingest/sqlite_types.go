package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// sqliteColumn returns the column that has a type of this name, in upper case. It follows
// the rules of affinity (sqlite.org/datatype3.html): whatever the name, a column either stores all
// text as it is, or makes a number of the text that looks like one and stores the rest as text.
func sqliteColumn(name, declared string, strict bool) column {
	has := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(declared, part) {
				return true
			}
		}
		return false
	}
	c := column{name: name}
	switch {
	case has("POINT", "INTERVAL"): // which have INT only by chance
		c.check = checkSQLiteText
	case has("INT"):
		c.check = checkSQLiteNumeric
	case has("CHAR", "CLOB", "TEXT"), declared == "", declared == "ANY" && strict:
		c.isText = true
	case has("BLOB"):
	case has("REAL", "FLOA", "DOUB"):
		c.check = checkSQLiteReal
	case has("NUMERIC", "NUMBER", "DEC", "MONEY", "CURRENCY"):
		c.check = checkSQLiteNumeric
	case has("BOOL"):
		c.check = checkSQLiteBool
	case has("DATE", "TIME"):
		c.check = checkSQLiteTime
	default: // such as STRING, UUID or JSON
		c.check, c.isText = checkSQLiteText, declared == "ANY"
	}
	return c
}

const nullAdvice = "If it stands for a missing value, name it with -null"

var (
	errNotNumber = errors.New("is not a number, and would be stored as text. Write numbers as in 1234.50, or declare the column as TEXT. " + nullAdvice)
	errNotBool   = errors.New("would be stored as text, which SQLite takes for false. Write 1 or 0, or declare the column as TEXT. " + nullAdvice)
	errNotTime   = errors.New("is not a date or time that SQLite can compare. Write it as in 2026-01-31 09:30, or declare the column as TEXT. " + nullAdvice)
)

const errMadeNumber loss = "would be stored as a number, and read back as other text. To keep it, declare the column as TEXT"

func checkSQLiteReal(text string) error {
	n, ok := parseNumber(text)
	switch {
	case !ok:
		return errNotNumber
	case n.hasLeadingZero():
		return errLeadingZeros
	case !n.fitsFloat(64):
		return errRounded
	}
	return nil
}

// checkSQLiteNumeric is for a column that holds an integer of 64 bits as it is, and reads any other number as a float.
func checkSQLiteNumeric(text string) error {
	n, ok := parseNumber(text)
	switch {
	case !ok:
		return errNotNumber
	case n.hasLeadingZero():
		return errLeadingZeros
	case n.isInteger():
		if _, err := strconv.ParseInt(n.text, 10, 64); err != nil {
			return errRounded
		}
		return nil
	case !n.fitsFloat(64):
		return errRounded
	case len(n.whole)+n.exponent > 15:
		// A whole float then becomes an integer, which shows the digits that the float lacks.
		f, _ := strconv.ParseFloat(n.text, 64)
		if exact, _ := parseNumber(strconv.FormatFloat(f, 'f', 0, 64)); f == math.Trunc(f) && math.Abs(f) < 1<<63 && exact.digits() != n.digits() {
			return errRounded
		}
	}
	return nil
}

func checkSQLiteBool(text string) error {
	if _, ok := parseNumber(text); !ok {
		return errNotBool
	}
	return checkSQLiteNumeric(text)
}

// isoStart matches the start of a date or a time of day in ISO 8601.
var isoStart = regexp.MustCompile(`^(\d{4}-\d\d(-\d\d([T ]|$)|$)|\d\d:\d\d)`)

// checkSQLiteTime takes the forms in which SQLite keeps times: ISO 8601 text, or a number of seconds or days.
func checkSQLiteTime(text string) error {
	if isoStart.MatchString(text) {
		return nil
	} else if _, ok := parseNumber(text); !ok {
		return errNotTime
	}
	return checkSQLiteNumeric(text)
}

// checkSQLiteText is for a column that is meant for text, but makes a number of any that looks like one.
func checkSQLiteText(text string) error {
	upToNUL, _, _ := strings.Cut(text, "\x00")
	n, ok := parseNumber(upToNUL)
	if !ok {
		return nil
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(i, 10) == text {
		return nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err == nil && n.fraction != "" && len(n.digits()) <= 15 && strconv.FormatFloat(f, 'f', -1, 64) == text {
		return nil
	}
	return errMadeNumber
}
