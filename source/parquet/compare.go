package parquet

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// A test is a Condition for the values of one column, as they are stored. It serves one goroutine.
type test struct {
	meets func(value []byte) (bool, error)
	// mayMeet reports whether some value from least to greatest may do so. A nil bound is not known.
	mayMeet func(least, greatest []byte) bool
}

// always is the mayMeet of a test that cannot use statistics.
func always(_, _ []byte) bool { return true }

// An order says how to compare the values of a column with those of a condition, as keys of the type K.
type order[K any] struct {
	// read is not ok for NaN.
	read    func(value []byte) (_ K, ok bool, _ error)
	compare func(a, b K) int
	// ceiling returns the least key that is not below an operand, and how the two compare. If all are below, that is negative.
	ceiling func(operand) (K, int)
	// quick may be nil. It returns the test against one key, with fewer calls than read and compare make.
	quick func(op operator, key K) func(value []byte) (bool, error)
}

func (o order[K]) test(c *Condition) *test {
	var keys []K
	everything := false
	for _, v := range c.values {
		key, excess := o.ceiling(v)
		if everything = excess < 0 && c.operator == isBelow; excess == 0 || excess > 0 && c.operator != isIn {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, o.compare)
	// between reports whether a key from least to greatest meets c. Those are nil if they are not known.
	between := func(least, greatest *K) bool {
		switch first := 0; {
		case len(keys) == 0:
			return everything
		case c.operator == isAtLeast:
			return greatest == nil || o.compare(*greatest, keys[0]) >= 0
		case c.operator == isBelow:
			return least == nil || o.compare(*least, keys[0]) < 0
		default:
			if least != nil {
				first, _ = slices.BinarySearchFunc(keys, *least, o.compare)
			}
			return first < len(keys) && (greatest == nil || o.compare(keys[first], *greatest) <= 0)
		}
	}
	t := &test{
		meets: func(value []byte) (bool, error) {
			key, ok, err := o.read(value)
			return ok && err == nil && between(&key, &key), err
		},
		mayMeet: func(least, greatest []byte) bool {
			var bounds [2]*K
			for i, bound := range [][]byte{least, greatest} {
				if bound != nil {
					key, ok, err := o.read(bound)
					if bounds[i] = &key; !ok || err != nil { // a writer that has let NaN into one bound may have got both wrong
						return true
					}
				}
			}
			return bounds[0] != nil && bounds[1] != nil && o.compare(*bounds[0], *bounds[1]) > 0 || between(bounds[0], bounds[1])
		},
	}
	if o.quick != nil && len(keys) == 1 {
		t.meets = o.quick(c.operator, keys[0])
	}
	return t
}

// numbers returns the order of a column of numbers, without its ceiling.
func numbers[N int64 | uint64 | float64](read func([]byte) N) order[N] {
	return order[N]{
		read:    func(value []byte) (N, bool, error) { n := read(value); return n, !math.IsNaN(float64(n)), nil },
		compare: cmp.Compare[N],
		quick: func(op operator, key N) func([]byte) (bool, error) {
			return [...]func([]byte) (bool, error){
				isIn:      func(value []byte) (bool, error) { return read(value) == key, nil },
				isAtLeast: func(value []byte) (bool, error) { return read(value) >= key, nil },
				isBelow:   func(value []byte) (bool, error) { return read(value) < key, nil },
			}[op]
		},
	}
}

// testOf returns c for a column of a file.
func (c *Condition) testOf(file *footer, leaf *element) (*test, error) {
	if c.isTime() && leaf.isText() { // whose order is not that of the instants
		return &test{byTimeInText.test(c).meets, always}, nil
	} else if c.isTime() {
		return converted(c, file, leaf, time.Time.Compare, func(v operand) time.Time { return v.time })
	} else if c.typ == durationType {
		return converted(c, file, leaf, cmp.Compare[time.Duration], func(v operand) time.Duration { return time.Duration(v.number.Num().Int64()) })
	}
	switch t := leaf.logical.(type) {
	case *format.DecimalType:
		if _, err := converterOf(file, leaf, reflect.TypeFor[string]()); err == nil && c.spellNumbers() {
			return c.decimalTest(leaf, int(t.Scale)), nil
		}
	case *format.DateType:
		if days, ok := c.parsed(parseDate); ok {
			return converted(days, file, leaf, time.Time.Compare, func(v operand) time.Time { return v.time })
		}
	case *format.UUIDType:
		if ids, ok := c.parsed(parseUUID); ok {
			return byBytes.test(ids), nil
		}
	case *format.Float16Type:
		if leaf.width == 2 && c.areNumbers() {
			return c.floats(func(v []byte) float64 { return float16(le.Uint16(v)) }).test(c), nil
		}
	case *format.TimestampType, *format.TimeType:
	default:
		if test := c.physicalTest(leaf); test != nil {
			return test, nil
		}
	}
	return nil, c.unsuited(leaf.typeName())
}

func (c *Condition) physicalTest(leaf *element) *test {
	switch isText := leaf.isBytes(); {
	case leaf.physical == format.Boolean && c.typ.Kind() == reflect.Bool:
		return integers(func(v []byte) int64 { return int64(v[0]) }, 0, 1, 0).test(c)
	case leaf.isUnsigned() && c.areNumbers():
		return integers(unsigned, 0, math.MaxUint64, 0).test(c)
	case leaf.isInt() && c.areNumbers():
		return integers(signed, math.MinInt64, math.MaxInt64, 0).test(c)
	case leaf.physical == format.Float && reflect.Zero(c.typ).CanFloat() && (c.field == nil || c.field.typ.Kind() != reflect.Float64):
		narrowed, _ := c.parsed(narrow)
		return c.floats(float).test(narrowed)
	case (leaf.physical == format.Float || leaf.physical == format.Double) && c.areNumbers():
		return c.floats(float).test(c)
	case isText && c.isPlainText():
		return byBytes.test(c)
	case isText && c.marshals() && c.areNumbers() && !isNumber(c.typ): // as Write stores a *big.Rat with no tag option
		return &test{byNumber(parseNumber, 0).test(c).meets, always}
	case isText && c.marshals() && c.operator == isIn:
		return byBytes.test(c)
	}
	return nil
}

func (c *Condition) unsuited(columnType string) error {
	return fmt.Errorf("it is of type %s, which cannot be compared with these values of type %v; give the condition values that a field for it could have", columnType, c.typ)
}

// parsed returns a copy of c, if its values are text and parse takes each of them.
func (c Condition) parsed(parse func(*operand) error) (_ *Condition, ok bool) {
	c.values = slices.Clone(c.values)
	for i := range c.values {
		if parse(&c.values[i]) != nil {
			return nil, false
		}
	}
	return &c, c.isPlainText() || c.marshals()
}

func parseDate(v *operand) (err error) {
	v.time, err = time.Parse(time.DateOnly, v.text)
	return err
}

// narrow replaces a float by the float32 that is written with the same digits, if there is one.
func narrow(v *operand) error {
	if short := float64(float32(v.float)); strconv.FormatFloat(short, 'e', -1, 32) == strconv.FormatFloat(v.float, 'e', -1, 64) {
		v.float = short
	}
	return nil
}

func parseUUID(v *operand) error {
	id, err := hex.DecodeString(strings.ReplaceAll(v.text, "-", ""))
	if v.text = string(id); len(id) != 16 {
		return errors.New("it is no UUID")
	}
	return err
}

// converted returns the test that reads a column as a field of type K would, which knows its unit and its calendar.
func converted[K any](c *Condition, file *footer, leaf *element, compare func(a, b K) int, keyOf func(operand) K) (*test, error) {
	convert, err := converterOf(file, leaf, reflect.TypeFor[K]())
	if err != nil {
		return nil, c.unsuited(leaf.typeName())
	}
	key := new(K) // here, since its address would escape for each value
	return order[K]{
		read: func(value []byte) (K, bool, error) {
			err := convert(unsafe.Pointer(key), value)
			return *key, true, err
		},
		compare: compare, ceiling: func(v operand) (K, int) { return keyOf(v), 0 },
	}.test(c), nil
}

var byTimeInText = order[time.Time]{
	read: func(value []byte) (t time.Time, ok bool, err error) {
		err = t.UnmarshalText(value)
		return t, true, err
	},
	compare: time.Time.Compare,
	ceiling: func(v operand) (time.Time, int) { return v.time, 0 },
}

var byBytes = order[[]byte]{
	read:    func(value []byte) ([]byte, bool, error) { return value, true, nil },
	compare: bytes.Compare,
	ceiling: func(v operand) ([]byte, int) { return []byte(v.text), 0 },
}

// integers returns the order of a column whose values are from least to most, and count units of 10 to the power of -scale.
func integers[N int64 | uint64](read func([]byte) N, least, most N, scale int) order[N] {
	low, high := big.NewInt(int64(least)), new(big.Int).SetUint64(uint64(most))
	o := numbers(read)
	o.ceiling = func(v operand) (N, int) {
		exact := shifted(v.number, scale)
		n, rest := new(big.Int).DivMod(exact.Num(), exact.Denom(), new(big.Int))
		switch n.Add(n, big.NewInt(int64(rest.Sign()))); {
		case n.Cmp(high) > 0:
			return most, -1
		case n.Cmp(low) < 0:
			return least, +1
		case n.Sign() < 0:
			return N(n.Int64()), rest.Sign()
		}
		return N(n.Uint64()), rest.Sign()
	}
	return o
}

func shifted(number *big.Rat, scale int) *big.Rat {
	if scale == 0 {
		return number
	}
	return new(big.Rat).Mul(number, new(big.Rat).SetInt(powerOfTen(scale)))
}

func (c *Condition) floats(read func([]byte) float64) order[float64] {
	o := numbers(read)
	o.ceiling = func(v operand) (float64, int) {
		switch {
		case reflect.Zero(c.typ).CanFloat():
			return v.float, 0
		case math.IsInf(v.float, 0):
			return max(v.float, -math.MaxFloat64), +1
		}
		excess := new(big.Rat).SetFloat64(v.float).Cmp(v.number)
		if excess < 0 {
			return math.Nextafter(v.float, math.Inf(1)), +1
		}
		return v.float, excess
	}
	return o
}

func (c *Condition) decimalTest(leaf *element, scale int) *test {
	if leaf.isInt() {
		return integers(signed, math.MinInt64, math.MaxInt64, scale).test(c)
	}
	return byNumber(func(v []byte) (*big.Rat, error) { return new(big.Rat).SetInt(setUnscaled(new(big.Int), v)), nil }, scale).test(c)
}

func byNumber(read func([]byte) (*big.Rat, error), scale int) order[*big.Rat] {
	return order[*big.Rat]{
		read:    func(value []byte) (*big.Rat, bool, error) { n, err := read(value); return n, true, err },
		compare: (*big.Rat).Cmp,
		ceiling: func(v operand) (*big.Rat, int) { return shifted(v.number, scale), 0 },
	}
}

func parseNumber(text []byte) (*big.Rat, error) {
	if numberSyntax().Match(text) {
		if number, ok := new(big.Rat).SetString(string(text)); ok {
			return number, nil
		}
	}
	return nil, fmt.Errorf("%.50q is not a number, as the values of its condition are; compare it with strings", text)
}
