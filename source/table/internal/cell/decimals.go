package cell

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/transduce/transduce/internal/value/mem"
)

// withNumbers returns parse, the method by which t decodes itself, with help for a t that is a number,
// such as a decimal. That knows only Go's spelling, and under DecimalComma would take 1.234 for a
// thousandth of its value. So it is given a number as strconv would be, and not one that
// a float would refuse for its points or underscores.
//
//go:noinline
func withNumbers(t reflect.Type, parse parser) parser {
	// Only its method can tell what a type is. A version or an address has no sign, a wrapper of
	// text takes anything, and a type that takes a decimal comma needs no help.
	isNumber := sync.OnceValue(func() bool {
		takes := func(text string) (ok bool) {
			defer func() { _ = recover() }() // which counts as a refusal
			return parse(mem.New(t), text, nil) == nil
		}
		return takes("-1") && !takes("-1,5") && !takes("x")
	})
	return func(p mem.Pointer, text string, s *Spelling) error {
		if !s.DecimalComma && isPlainNumber(text) || strings.Trim(text, "0123456789+-\u2212.,'’ \u00a0\u202f_eE") != "" {
			return parse(p, text, s)
		}
		number, marksErr := s.rewrite(text)
		if (s.DecimalComma && marksErr == errMarks || strings.Contains(text, "_")) && isNumber() {
			_, err := s.Float(text)
			return err
		}
		if marksErr == nil && number != strings.TrimSpace(text) && isFloat(number) && isNumber() {
			return parse(p, number, s)
		}
		err := parse(p, text, s)
		if err != nil && marksErr == errMarks && isNumber() {
			return fmt.Errorf("%w: %w", err, s.wrongMarks(text))
		}
		return err
	}
}

// isFloat reports whether number is spelled as a float, however large it is.
func isFloat(number string) bool {
	_, err := parseFloat(number, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}
