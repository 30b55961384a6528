package parquet

import (
	"encoding"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A setter stores a value that is not NULL, or fails if that would change it. It keeps no part of the value.
type setter func(into reflect.Value, v pq.Value) error

// setterOf returns the setter from a type of column to a type of field, or nil if there is none. It also
// returns a type of field that suits the column.
func setterOf(column pq.Type, to reflect.Type) (set setter, suits string) {
	var logical format.LogicalTypeValue
	if t := column.LogicalType(); t != nil {
		logical = t.Value
	}
	switch t := logical.(type) {
	case *format.DecimalType:
		return fromDecimal(int(t.Scale), to), "a float64, a string or a decimal type"
	case *format.DateType:
		return fromTime(to, func(v pq.Value) time.Time { return time.Unix(int64(v.Int32())*secondsPerDay, 0) }), "a time.Time"
	case *format.TimestampType:
		perSecond := int64(time.Second / lengthOf(t.Unit))
		return fromTime(to, func(v pq.Value) time.Time { return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)) }), "a time.Time"
	case *format.TimeType:
		if to == reflect.TypeFor[time.Duration]() {
			set = func(into reflect.Value, v pq.Value) error { return setInt(into, integer(v)*int64(lengthOf(t.Unit))) }
		}
		return set, "a time.Duration"
	case *format.UUIDType:
		return fromText(to, func(v pq.Value) string {
			var b [16]byte
			copy(b[:], v.ByteArray())
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}), "a string"
	case *format.IntType:
		if !t.IsSigned {
			return fromNumber(to, setUnsigned), "a uint64"
		}
	case *format.NullType:
		return func(reflect.Value, pq.Value) error { return errDamaged }, "any pointer"
	}
	switch column.Kind() {
	case pq.Boolean:
		if to.Kind() == reflect.Bool {
			set = func(into reflect.Value, v pq.Value) error { into.SetBool(v.Boolean()); return nil }
		}
		return set, "a bool"
	case pq.Int32, pq.Int64:
		return fromNumber(to, func(into reflect.Value, v pq.Value) error { return setInt(into, integer(v)) }), "an int64"
	case pq.Int96: // as Spark and Impala write times: nanoseconds, and then a Julian day
		return fromTime(to, func(v pq.Value) time.Time {
			const julianDayOf1970 = 2440588
			words := v.Int96()
			return time.Unix((int64(words[2])-julianDayOf1970)*secondsPerDay, int64(words[1])<<32|int64(words[0]))
		}), "a time.Time"
	case pq.Float:
		return fromNumber(to, func(into reflect.Value, v pq.Value) error { return setFloat(into, float64(v.Float())) }), "a float64"
	case pq.Double:
		return fromNumber(to, func(into reflect.Value, v pq.Value) error { return setFloat(into, v.Double()) }), "a float64"
	}
	if isBytes(to) && !unmarshalsText(to) {
		return func(into reflect.Value, v pq.Value) error {
			into.SetBytes(append([]byte{}, v.ByteArray()...))
			return nil
		}, ""
	} else if column.Kind() == pq.FixedLenByteArray {
		return nil, "a []byte"
	}
	return fromText(to, func(v pq.Value) string { return string(v.ByteArray()) }), "a string"
}

const secondsPerDay = 24 * 60 * 60

func lengthOf(unit format.TimeUnit) time.Duration {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.Millisecond
	case *format.MicroSeconds:
		return time.Microsecond
	}
	return time.Nanosecond
}

func integer(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func fromTime(to reflect.Type, read func(pq.Value) time.Time) setter {
	if to != timeType {
		return nil
	}
	return func(into reflect.Value, v pq.Value) error {
		*into.Addr().Interface().(*time.Time) = read(v).UTC()
		return nil
	}
}

func fromText(to reflect.Type, read func(pq.Value) string) setter {
	switch {
	case unmarshalsText(to):
		timeOf := timeIn(to)
		return func(into reflect.Value, v pq.Value) error {
			text := read(v)
			err := into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
			if timeOf != nil {
				shareZone(timeOf(into), text)
			}
			return err
		}
	case to.Kind() == reflect.String:
		return func(into reflect.Value, v pq.Value) error { into.SetString(read(v)); return nil }
	}
	return nil
}

// fromNumber returns set if to is a type of number.
func fromNumber(to reflect.Type, set setter) setter {
	if zero := reflect.Zero(to); zero.CanInt() || zero.CanUint() || zero.CanFloat() {
		return set
	}
	return nil
}

// fromDecimal reads a decimal as its digits. A float gets the nearest that it has, as from strconv.
func fromDecimal(scale int, to reflect.Type) setter {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(max(scale, 0), 1000))), nil)
	exact := func(v pq.Value) *big.Rat {
		if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
			return new(big.Rat).SetFrac(big.NewInt(integer(v)), divisor)
		}
		b := v.ByteArray() // in two's complement
		n := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(b))))
		}
		return new(big.Rat).SetFrac(n, divisor)
	}
	digits := func(v pq.Value) string { return exact(v).FloatString(scale) }
	if set := fromText(to, digits); set != nil {
		return set
	}
	return fromNumber(to, func(into reflect.Value, v pq.Value) error {
		if !into.CanFloat() {
			if n := exact(v); n.IsInt() && n.Num().IsInt64() {
				return setInt(into, n.Num().Int64())
			} else if n.IsInt() && n.Num().IsUint64() {
				return setUint(into, n.Num().Uint64())
			}
			return doesNotFit(digits(v), into)
		}
		if isInt := v.Kind() == pq.Int32 || v.Kind() == pq.Int64; isInt && into.Kind() == reflect.Float64 && scale <= 22 && math.Abs(float64(integer(v))) < 1<<53 {
			into.SetFloat(float64(integer(v)) / math.Pow10(scale)) // both are exact, so this is rounded once
			return nil
		}
		f, err := strconv.ParseFloat(digits(v), into.Type().Bits())
		into.SetFloat(f)
		return err
	})
}

func setInt(into reflect.Value, n int64) error {
	switch {
	case into.CanInt() && !into.OverflowInt(n):
		into.SetInt(n)
	case into.CanUint() && n >= 0 && !into.OverflowUint(uint64(n)):
		into.SetUint(uint64(n))
	case into.CanFloat() && float64(n) < 1<<63 && int64(float64(n)) == n:
		return setFloat(into, float64(n))
	default:
		return doesNotFit(n, into)
	}
	return nil
}

func setUnsigned(into reflect.Value, v pq.Value) error {
	if v.Kind() == pq.Int32 {
		return setUint(into, uint64(v.Uint32()))
	}
	return setUint(into, v.Uint64())
}

func setUint(into reflect.Value, n uint64) error {
	switch {
	case n <= math.MaxInt64:
		return setInt(into, int64(n))
	case into.CanUint() && !into.OverflowUint(n):
		into.SetUint(n)
		return nil
	case into.CanFloat() && float64(n) < 1<<64 && uint64(float64(n)) == n:
		return setFloat(into, float64(n))
	}
	return doesNotFit(n, into)
}

func setFloat(into reflect.Value, f float64) error {
	switch {
	case into.Kind() == reflect.Float64 || into.Kind() == reflect.Float32 && (float64(float32(f)) == f || math.IsNaN(f)):
		into.SetFloat(f)
		return nil
	case !into.CanFloat() && f == math.Trunc(f) && -1<<63 <= f && f < 1<<63:
		return setInt(into, int64(f))
	case !into.CanFloat() && 1<<63 <= f && f < 1<<64:
		return setUint(into, uint64(f))
	}
	return doesNotFit(f, into)
}

func doesNotFit[N int64 | uint64 | float64 | string](n N, into reflect.Value) error {
	return fmt.Errorf("%v is not a value of type %v; give the field a type that holds it", n, into.Type())
}
