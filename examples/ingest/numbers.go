package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A number is decimal text, such as -12.50e3, in its parts.
type number struct {
	text            string // without the spaces around it
	whole, fraction string // the digits before and after the point
	exponent        int
	hasExponent     bool
}

// parseNumber reads the decimal numbers that both databases do.
func parseNumber(text string) (n number, ok bool) {
	n.text = strings.Trim(text, " \t\n\v\f\r")
	rest := n.text
	if strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "+") {
		rest = rest[1:]
	}
	n.whole, rest = cutDigits(rest)
	if strings.HasPrefix(rest, ".") {
		n.fraction, rest = cutDigits(rest[1:])
	}
	if n.whole == "" && n.fraction == "" {
		return n, false
	}
	if n.hasExponent = rest != ""; !n.hasExponent {
		return n, true
	}
	if rest[0] != 'e' && rest[0] != 'E' {
		return n, false
	}
	digits := strings.TrimLeft(rest[1:], "+-")
	if _, after := cutDigits(digits); after != "" { // which ParseInt may miss in a number that is out of range
		return n, false
	}
	exponent, err := strconv.ParseInt(rest[1:], 10, 24) // or the nearest of that size, which is beyond any column's range too
	n.exponent = int(exponent)
	return n, !errors.Is(err, strconv.ErrSyntax)
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}

// isInteger reports whether n is written with no point and no exponent.
func (n number) isInteger() bool { return !n.hasExponent && !strings.Contains(n.text, ".") }

// hasLeadingZero is true of a code such as 007, and not of 0.7.
func (n number) hasLeadingZero() bool { return len(n.whole) > 1 && n.whole[0] == '0' }

// digits returns the digits from the first to the last that is not 0.
func (n number) digits() string { return strings.Trim(n.whole+n.fraction, "0") }

// decimals returns how many places after the point n needs: 1 for 2.50, and -2 for 300.
func (n number) decimals() int {
	needed := strings.TrimRight(n.whole+n.fraction, "0")
	if needed == "" {
		return math.MinInt
	}
	return len(needed) - len(n.whole) - n.exponent
}

// fitsFloat reports whether the nearest float of that many bits gives n's digits back. So
// 0.1 fits, and so does 0.10000000000000001, which is how some programs write the same float.
func (n number) fitsFloat(bits int) bool {
	alwaysKept := 15
	if bits == 32 {
		alwaysKept = 6
	}
	if !n.hasExponent && len(n.whole)+len(n.fraction) <= alwaysKept {
		return true
	}
	f, err := strconv.ParseFloat(n.text, bits)
	digits := n.digits()
	gives := func(format byte, precision int) bool {
		back, _ := parseNumber(strconv.FormatFloat(f, format, precision, bits))
		return back.digits() == digits
	}
	if n.isInteger() { // whose last zeros count too
		return err == nil && gives('f', 0)
	}
	return err == nil && (gives('e', -1) || gives('e', len(digits)-1))
}

// A loss is a change that a column would make to a value, and that -lossy allows.
type loss string

func (l loss) Error() string { return string(l) + "; if you mean that, use -lossy" }

func isLoss(err error) bool {
	_, ok := errors.AsType[loss](err)
	return ok
}

const (
	errLeadingZeros loss = "would lose its leading zeros. To keep them, declare the column as TEXT"
	errRounded      loss = "would be rounded. To keep every digit, declare the column as TEXT"
)
