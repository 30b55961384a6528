package decode_test

import (
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A null is read by encoding/json as a sql.Null should be read.
type null[T any] struct {
	V     T
	Valid bool
}

func (n *null[T]) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	n.Valid = true
	return json.Unmarshal(text, &n.V)
}

var token = regexp.MustCompile(`"(\\.|[^"\\])*"|-?[0-9][-+.eE0-9]*`)

// respell returns text with the integers and times of a t in the one form that encoding/json reads. It finds
// where those are by putting a bad value in the place of each token, and seeing what encoding/json says of that.
func respell(text []byte, t reflect.Type) []byte {
	if !json.Valid(text) {
		return text
	}
	for _, at := range token.FindAllIndex(text, -1) {
		with := func(other string) []byte { return slices.Concat(text[:at[0]], []byte(other), text[at[1]:]) }
		try := func(other string) error { return json.Unmarshal(with(other), reflect.New(t).Interface()) }
		old := string(text[at[0]:at[1]])
		if usual, ok := usualTime(old); ok && usual != old {
			if bad, ok := errors.AsType[*time.ParseError](try(`"probe"`)); ok && bad.Value == "probe" {
				return respell(with(usual), t)
			}
		} else if n := whole(old); n != nil && n.String() != old {
			if bad, ok := errors.AsType[*json.UnmarshalTypeError](try("0.987654321")); ok && bad.Value == "number 0.987654321" && fits(n, bad.Type) {
				return respell(with(n.String()), t)
			}
		}
	}
	return text
}

func usualTime(quoted string) (_ string, ok bool) {
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil || len(text) < len(time.DateOnly) || text[0] > '9' {
		return "", false
	}
	layouts := []string{time.DateOnly}
	for clock := range strings.SplitSeq("2006-01-02T15:04:05|2006-01-02 15:04:05|2006-01-02T15:04|2006-01-02 15:04|20060102T150405", "|") {
		layouts = append(layouts, clock, clock+"Z07:00", clock+"Z0700", clock+"Z07", clock+" UTC")
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return strconv.Quote(t.Format(time.RFC3339Nano)), true
		}
	}
	return "", false
}

// whole returns the value of a token, or nil if that is not a whole number of a likely size.
func whole(token string) *big.Int {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(token), "e")
	if strings.Trim(mantissa, "-0.") == "" {
		return new(big.Int)
	} else if len(strings.TrimLeft(exponent, "+-0")) > 4 {
		return nil
	}
	if r, ok := new(big.Rat).SetString(token); ok && r.IsInt() {
		return r.Num()
	}
	return nil
}

func fits(n *big.Int, t reflect.Type) bool {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	v := reflect.Zero(t)
	return v.CanInt() && n.IsInt64() && !v.OverflowInt(n.Int64()) || v.CanUint() && n.IsUint64() && !v.OverflowUint(n.Uint64())
}
