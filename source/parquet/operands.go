package parquet

import (
	"encoding"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"
)

// operands are the values of a Condition, without any that are NULL or NaN.
type operands struct {
	typ    reflect.Type // without any pointer or sql.Null type
	values []operand
	err    error
}

// An operand is a value in each form that a column may ask for. It lacks those that its type does not have.
type operand struct {
	text   string
	number *big.Rat // also of a bool, and of text that spells one
	float  float64  // the nearest to number, unless the value is a float itself
	time   time.Time
}

func operandsOf[V any](values []V) (o operands) {
	o.typ = reflect.TypeFor[V]()
	s, err := walker{methods: marshalerType}.shape(reflect.StructField{}, o.typ, options{})
	if err != nil || s.kind != valueShape {
		o.err = fmt.Errorf("a value of type %v cannot be compared; use a string, a number, a bool, a time.Time, a []byte or a type with MarshalText, "+
			"and pass a slice as In(column, values...)", o.typ)
		return o
	}
	o.typ = s.typ
	for i := range values {
		v := reflect.Indirect(reflect.ValueOf(&values[i]).Elem())
		if !v.IsValid() || s.sqlNull && !v.Field(1).Bool() {
			continue
		} else if s.sqlNull {
			v = v.Field(0)
		}
		if value, ok, err := operandOf(v); err != nil {
			o.err = err
		} else if ok {
			o.values = append(o.values, value)
		}
	}
	return o
}

// operandOf returns v, which has an address, unless it is NaN.
func operandOf(v reflect.Value) (o operand, ok bool, _ error) {
	if offset, isTime := timeIn(v.Type()); isTime {
		o.time = *(*time.Time)(nth(v.Addr().UnsafePointer(), offset, 1))
		return o, true, nil
	} else if marshaler, ok := v.Addr().Interface().(encoding.TextMarshaler); ok {
		text, err := marshaler.MarshalText()
		if o.text = string(text); err != nil {
			return o, false, err
		}
	} else if v.Kind() == reflect.String {
		o.text = v.String()
	} else if isBytes(v.Type()) {
		o.text = string(v.Bytes())
	}
	switch {
	case v.CanFloat():
		o.float, o.number = v.Float(), exactly(v.Float(), v.Type().Bits())
		return o, o.number != nil, nil
	case v.CanInt():
		o.number = new(big.Rat).SetInt64(v.Int())
	case v.CanUint():
		o.number = new(big.Rat).SetUint64(v.Uint())
	case v.Kind() == reflect.Bool && v.Bool():
		o.number = big.NewRat(1, 1)
	case v.Kind() == reflect.Bool:
		o.number = new(big.Rat)
	case numberSyntax().MatchString(o.text):
		o.number, _ = new(big.Rat).SetString(o.text)
	}
	if o.number != nil {
		o.float, _ = o.number.Float64()
	}
	return o, true, nil
}

// exactly returns the number that a float is written as, or nil for NaN. An infinity is beyond every decimal that is read.
func exactly(f float64, bits int) *big.Rat {
	if math.IsInf(f, 0) {
		return new(big.Rat).Mul(new(big.Rat).SetInt(powerOfTen(10*maxScale)), big.NewRat(int64(math.Copysign(1, f)), 1))
	} else if f == math.Trunc(f) || math.IsNaN(f) {
		return new(big.Rat).SetFloat64(f)
	}
	number, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, bits))
	return number
}

func (o *operands) isTime() bool {
	_, ok := timeIn(o.typ)
	return ok
}

// marshals reports whether the values have text from a method of their own, whose order may not be theirs.
func (o *operands) marshals() bool { return !o.isTime() && hasMethods(o.typ, marshalerType) }

func (o *operands) isPlainText() bool {
	return !o.marshals() && (o.typ.Kind() == reflect.String || isBytes(o.typ))
}

// spellNumbers reports whether each value is a number, or text that spells one.
func (o *operands) spellNumbers() bool {
	for _, v := range o.values {
		if v.number == nil {
			return false
		}
	}
	return !o.isTime() && o.typ.Kind() != reflect.Bool && !isBytes(o.typ)
}

// areNumbers reports whether the values are numbers, or structs such as a big.Rat that spell them.
func (o *operands) areNumbers() bool {
	return isNumber(o.typ) || o.typ.Kind() == reflect.Struct && o.spellNumbers()
}
