package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// A DECIMAL is stored as its digits without the point, which is called its unscaled value. That is
// an INT32, an INT64, or bytes in two's complement with the highest first.
const (
	maxPrecision = 38   // that is written, since warehouses have no more
	maxScale     = 1000 // that is read
)

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// isDecimalType reports whether t may be a number that reads itself from digits, as a big.Rat does.
func isDecimalType(t reflect.Type) bool {
	_, isTime := timeIn(t)
	return t.Kind() == reflect.Struct && !isTime && hasMethods(t, unmarshalerType)
}

// fromDecimal reads a decimal as its digits. A float gets the nearest that it has, as from strconv.
func fromDecimal(isInt bool, scale int, to reflect.Type) converter {
	var text []byte
	var unscaled big.Int
	digits := func(v []byte) []byte {
		if isInt {
			text = strconv.AppendInt(text[:0], signed(v), 10)
		} else {
			text = setUnscaled(&unscaled, v).Append(text[:0], 10)
		}
		text = withPoint(text, scale)
		return text
	}
	if convert := fromText(to, digits); convert != nil {
		return convert
	}
	return fromNumber(to, func(n *number, into unsafe.Pointer, v []byte) error {
		if n.isFloat && n.size == 8 && isInt && scale <= 22 && math.Abs(float64(signed(v))) < 1<<53 {
			return n.setFloat(into, float64(signed(v))/math.Pow10(scale)) // both are exact, so this is rounded once
		} else if n.isFloat {
			f, err := strconv.ParseFloat(string(digits(v)), 8*int(n.size))
			if err != nil {
				return err
			}
			return n.setFloat(into, f)
		}
		if whole, fraction, _ := bytes.Cut(digits(v), []byte(".")); len(bytes.TrimRight(fraction, "0")) == 0 {
			if i, err := strconv.ParseInt(string(whole), 10, 64); err == nil {
				return n.setInt(into, i)
			} else if u, err := strconv.ParseUint(string(whole), 10, 64); err == nil {
				return n.setUint(into, u)
			}
		}
		return doesNotFit(string(text), to)
	})
}

// setUnscaled sets n to a value in two's complement, and returns n.
func setUnscaled(n *big.Int, v []byte) *big.Int {
	if n.SetBytes(v); len(v) > 0 && v[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(v))))
	}
	return n
}

// withPoint puts a point before the last scale digits of an integer.
func withPoint(integer []byte, scale int) []byte {
	if scale == 0 {
		return integer
	}
	sign := bytes.Count(integer[:1], []byte("-"))
	for len(integer)-sign <= scale {
		integer = slices.Insert(integer, sign, '0')
	}
	return slices.Insert(integer, len(integer)-scale, '.')
}

// decimalColumn returns the type of a DECIMAL column, and the func that appends the value that some text stands for.
func decimalColumn(scale, precision int) (physical format.Type, width int, appendText func(data []byte, text string) ([]byte, error)) {
	physical, width = format.FixedLenByteArray, 16
	if precision <= 9 {
		physical, width = format.Int32, 4
	} else if precision <= 18 {
		physical, width = format.Int64, 8
	}
	factor, limit := new(big.Rat).SetInt(powerOfTen(scale)), powerOfTen(precision)
	return physical, width, func(data []byte, text string) ([]byte, error) {
		low, ok := shortDecimal(text, scale, min(precision, 18))
		high := low >> 63
		if !ok {
			exact, isNumber := new(big.Rat), numberSyntax().MatchString(text)
			if isNumber {
				_, isNumber = exact.SetString(text)
			}
			switch {
			case !isNumber:
				return nil, fmt.Errorf("%.50q is not a number such as -1234.50; for no number use a nil pointer", text)
			case !exact.Mul(exact, factor).IsInt():
				return nil, fmt.Errorf("%.50s has more than %d digits after the point; round it, or raise the scale in decimal(%[2]d:%d)", text, scale, precision)
			case exact.Num().CmpAbs(limit) >= 0:
				return nil, fmt.Errorf("%.50s has more than %d digits before the point; raise the precision in decimal(%d:%d)", text, precision-scale, scale, precision)
			}
			high = new(big.Int).Rsh(exact.Num(), 64).Int64()
			low = int64(new(big.Int).And(exact.Num(), new(big.Int).SetUint64(math.MaxUint64)).Uint64())
		}
		data = le.AppendUint64(le.AppendUint64(data, uint64(low)), uint64(high))[:len(data)+width]
		if physical == format.FixedLenByteArray {
			slices.Reverse(data[len(data)-width:])
		}
		return data, nil
	}
}

// numberSyntax is a decimal number, or a fraction as a big.Rat writes it. Rat.SetString would also take other bases.
var numberSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?|[1-9]\d*/[1-9]\d*)$`)
})

// shortDecimal returns the unscaled value of text such as -12.5, unless that has too many digits or another form.
func shortDecimal(text string, scale, precision int) (unscaled int64, ok bool) {
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" || len(fraction) > scale || len(whole)+scale > precision {
		return 0, false
	}
	for _, digits := range [...]string{whole, fraction, "000000000000000000"[:scale-len(fraction)]} {
		for _, digit := range []byte(digits) {
			if digit < '0' || digit > '9' {
				return 0, false
			}
			unscaled = 10*unscaled + int64(digit-'0')
		}
	}
	return sign * unscaled, true
}
