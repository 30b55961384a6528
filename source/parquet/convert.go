package parquet

import (
	"encoding"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// A converter sets a Go value from a value of a column, or fails if that would change it. It keeps no part of the value.
type converter func(into unsafe.Pointer, value []byte) error

// converterOf returns the converter from a column to a Go type. It serves one goroutine.
func converterOf(file *footer, leaf *element, to reflect.Type) (converter, error) {
	if _, isTime := leaf.logical.(*format.TimeType); to == durationType && leaf.isInt() && !isTime {
		unit, err := file.arrowUnit(leaf)
		if err == nil && unit == 0 {
			unit, err = file.sparkUnit(leaf)
		}
		if err != nil || unit != 0 { // with no unit it counts nanoseconds, as Write has them
			return toDuration(unit), err
		}
	}
	convert, suits := fromLogical(file, leaf, to)
	if suits == "" {
		convert, suits = fromPhysical(file, leaf, to)
	}
	if convert == nil {
		return nil, fmt.Errorf("it is of type %s, which cannot be read as %v; use %s", leaf.typeName(), to, suits)
	}
	return convert, nil
}

func unknownUnit(cause error) error {
	return fmt.Errorf("its unit is unknown, so read it as an int64: %w", cause)
}

// fromLogical returns the converter for a column's logical type, which is nil if there is none to that Go type, and
// a Go type that suits the column. That is empty if the physical type says all that is needed.
func fromLogical(file *footer, leaf *element, to reflect.Type) (convert converter, suits string) {
	isInt, isFixed := leaf.isInt(), leaf.physical == format.FixedLenByteArray
	switch t := leaf.logical.(type) {
	case *format.DecimalType:
		if (isInt || isFixed || leaf.physical == format.ByteArray) && 0 <= t.Scale && t.Scale <= maxScale {
			convert = fromDecimal(isInt, int(t.Scale), to)
		}
		return convert, "a float64, a string or a decimal type"
	case *format.DateType:
		if leaf.physical == format.Int32 {
			return fromDate(to, file.dateCalendar()), "a time.Time"
		}
	case *format.TimestampType:
		if isInt && t.Unit.Value != nil {
			unit := int64(t.Unit.Value.Duration())
			var meant calendar
			if t.IsAdjustedToUTC {
				meant = file.timeCalendar(false)
			}
			return fromTime(to, meant, func(v []byte) time.Time { return time.Unix(signed(v)/(1e9/unit), signed(v)%(1e9/unit)*unit) }), "a time.Time"
		}
	case *format.TimeType:
		if isInt && t.Unit.Value != nil {
			if to == durationType {
				convert = toDuration(t.Unit.Value.Duration())
			}
			return convert, "a time.Duration"
		}
	case *format.UUIDType:
		if isFixed && leaf.width == 16 {
			return fromText(to, func(v []byte) []byte {
				return fmt.Appendf(nil, "%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
			}), "a string"
		}
	case *format.Float16Type:
		if isFixed && leaf.width == 2 && !isBytes(to) {
			return fromNumber(to, func(n *number, into unsafe.Pointer, v []byte) error { return n.setFloat(into, float16(le.Uint16(v))) }), "a float32"
		}
	case *format.IntType:
		if leaf.isUnsigned() && isDecimalType(to) {
			return fromText(to, func(v []byte) []byte { return strconv.AppendUint(nil, unsigned(v), 10) }), "a uint64"
		} else if leaf.isUnsigned() {
			return fromNumber(to, func(n *number, into unsafe.Pointer, v []byte) error { return n.setUint(into, unsigned(v)) }), "a uint64"
		}
	case *format.NullType:
		return func(unsafe.Pointer, []byte) error { return damaged("it has a value, and its type is NULL") }, "any pointer"
	}
	return nil, ""
}

func fromPhysical(file *footer, leaf *element, to reflect.Type) (convert converter, suits string) {
	switch leaf.physical {
	case format.Boolean:
		if to.Kind() == reflect.Bool {
			convert = func(into unsafe.Pointer, v []byte) error { *(*bool)(into) = v[0] != 0; return nil }
		}
		return convert, "a bool"
	case format.Int32, format.Int64:
		if to.Kind() == reflect.Int64 || to.Kind() == reflect.Int && to.Size() == 8 { // which needs no check
			return func(into unsafe.Pointer, v []byte) error { *(*int64)(into) = signed(v); return nil }, ""
		} else if isDecimalType(to) { // as for a column that became a decimal in later files
			return fromDecimal(true, 0, to), ""
		}
		return fromNumber(to, func(n *number, into unsafe.Pointer, v []byte) error { return n.setInt(into, signed(v)) }), "an int64 or a decimal type"
	case format.Int96:
		return fromTime(to, file.timeCalendar(true), int96Time), "a time.Time"
	case format.Float, format.Double:
		return fromNumber(to, func(n *number, into unsafe.Pointer, v []byte) error { return n.setFloat(into, float(v)) }), "a float64"
	}
	if isBytes(to) && !hasMethods(to, unmarshalerType) {
		var copies arena
		return func(into unsafe.Pointer, v []byte) error { *(*[]byte)(into) = copies.clone(v); return nil }, ""
	} else if leaf.physical == format.FixedLenByteArray {
		return nil, "a []byte"
	}
	return fromText(to, func(v []byte) []byte { return v }), "a string"
}

const secondsPerDay = 24 * 60 * 60

func fromTime(to reflect.Type, meant calendar, read func([]byte) time.Time) converter {
	offset, ok := timeIn(to)
	if !ok {
		return nil
	} else if meant == nil {
		return func(into unsafe.Pointer, v []byte) error {
			*(*time.Time)(unsafe.Add(into, offset)) = read(v).UTC()
			return nil
		}
	}
	return func(into unsafe.Pointer, v []byte) (err error) {
		*(*time.Time)(unsafe.Add(into, offset)), err = meant(read(v).UTC())
		return err
	}
}

func fromDate(to reflect.Type, meant calendar) converter {
	read := func(v []byte) time.Time { return time.Unix(signed(v)*secondsPerDay, 0) }
	if convert := fromTime(to, meant, read); convert != nil {
		return convert
	}
	setText := fromText(to, func(text []byte) []byte { return text })
	if setText == nil {
		return nil
	}
	var day time.Time
	var text []byte
	setDay := fromTime(timeType, meant, read)
	return func(into unsafe.Pointer, v []byte) error {
		if err := setDay(unsafe.Pointer(&day), v); err != nil {
			return err
		}
		text = day.AppendFormat(text[:0], time.DateOnly)
		return setText(into, text)
	}
}

// int96Time reads a time as Spark and Impala write it: nanoseconds, and then a Julian day.
func int96Time(v []byte) time.Time {
	const julianDayOf1970, microsPerDay = 2440588, secondsPerDay * 1e6
	nanos, day := int64(le.Uint64(v)), signed(v[8:])
	if math.MinInt64/int64(microsPerDay) <= day && day <= 0 {
		// Spark counts microseconds from day 0 in an int64, which overflows for its last years. The same overflow undoes that.
		return time.UnixMicro((day-julianDayOf1970)*microsPerDay + nanos/1e3).Add(time.Duration(nanos % 1e3))
	}
	return time.Unix((day-julianDayOf1970)*secondsPerDay, nanos)
}

func toDuration(unit time.Duration) converter {
	return func(into unsafe.Pointer, v []byte) error {
		n := time.Duration(signed(v))
		if n*unit/unit != n {
			return fmt.Errorf("%d times %v is beyond the 292 years of a time.Duration; read the count as an int64", n, unit)
		}
		*(*time.Duration)(into) = n * unit
		return nil
	}
}

// fromText returns the converter for values that stand for some text. What text returns need last only until its next call.
func fromText(to reflect.Type, text func(value []byte) []byte) converter {
	var copies arena
	switch {
	case to == reflect.TypeFor[big.Int]():
		return func(into unsafe.Pointer, v []byte) error {
			v = text(v)
			if _, ok := (*big.Int)(into).SetString(string(v), 10); ok { // since its UnmarshalText reads 010 as octal
				return nil
			}
			return (*big.Int)(into).UnmarshalText(v)
		}
	case hasMethods(to, unmarshalerType):
		offset, isTime := timeIn(to)
		return func(into unsafe.Pointer, v []byte) error {
			v = text(v)
			err := reflect.NewAt(to, into).Interface().(encoding.TextUnmarshaler).UnmarshalText(copies.clone(v))
			if isTime {
				shareZone((*time.Time)(unsafe.Add(into, offset)), v)
			}
			return err
		}
	case to.Kind() == reflect.String:
		return func(into unsafe.Pointer, v []byte) error {
			v = copies.clone(text(v))
			*(*string)(into) = unsafe.String(unsafe.SliceData(v), len(v))
			return nil
		}
	}
	return nil
}
