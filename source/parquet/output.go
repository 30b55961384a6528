package parquet

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// An output is a column that is being written.
type output struct {
	*element
	get     getter
	compare func(a, b []byte) int // in the order that Parquet defines for its type
}

// A getter appends a Go value to those of a column, or fails if that would change it.
type getter func(values []byte, from unsafe.Pointer) ([]byte, error)

func compareSigned(a, b []byte) int   { return cmp.Compare(signed(a), signed(b)) }
func compareUnsigned(a, b []byte) int { return cmp.Compare(unsigned(a), unsigned(b)) }
func compareFloats(a, b []byte) int   { return cmp.Compare(float(a), float(b)) }

// compareWide compares numbers in two's complement, with the highest byte first.
func compareWide(a, b []byte) int {
	return cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b))
}

// outputOf gives e the type of column for a shape of value, whose options suit it.
func outputOf(s *shape, e *element) *output {
	out := &output{element: e, compare: compareSigned}
	text, zero := textOf(s.typ), reflect.Zero(s.typ)
	timeOffset, isTime := timeIn(s.typ)
	switch {
	case s.precision > 0:
		var appendText func([]byte, string) ([]byte, error)
		e.physical, e.width, appendText = decimalColumn(s.scale, s.precision)
		e.logical, out.get = &format.DecimalType{Scale: int32(s.scale), Precision: int32(s.precision)}, text(appendText)
		if e.physical == format.FixedLenByteArray {
			out.compare = compareWide
		}
	case s.date:
		e.physical, e.width, e.logical, out.get = format.Int32, 4, new(format.DateType), text(appendDateText)
		if isTime {
			out.get = func(values []byte, from unsafe.Pointer) ([]byte, error) {
				return appendDate(values, *(*time.Time)(unsafe.Add(from, timeOffset)))
			}
		}
	case isTime && s.timestamp == time.Microsecond:
		e.physical, e.width, e.logical = format.Int64, 8, &format.TimestampType{IsAdjustedToUTC: !s.local, Unit: microseconds}
		out.get = timeGetter(timeOffset, s.local, time.Time.UnixMicro, time.UnixMicro(math.MinInt64), time.UnixMicro(math.MaxInt64))
	case isTime && s.timestamp == time.Nanosecond || s.typ == timeType:
		e.physical, e.width, e.logical = format.Int64, 8, &format.TimestampType{IsAdjustedToUTC: !s.local, Unit: nanoseconds}
		out.get = timeGetter(timeOffset, s.local, time.Time.UnixNano, time.Unix(0, math.MinInt64), time.Unix(0, math.MaxInt64))
	case text != nil:
		e.physical, e.logical, out.compare, out.get = format.ByteArray, new(format.StringType), bytes.Compare, text(appendText)
		if !hasMethods(s.typ, marshalerType) { // the same with one call less, for the commonest of fields
			out.get = func(values []byte, from unsafe.Pointer) ([]byte, error) { return appendText(values, *(*string)(from)) }
		} else if isTime {
			out.get = unlessMoved(timeOffset, out.get)
		}
	case zero.CanInt() || zero.CanUint():
		e.physical, e.width, out.get = format.Int32, 4, integerGetters[s.typ.Kind()]
		if e.logical = (&format.IntType{BitWidth: int8(s.typ.Bits()), IsSigned: zero.CanInt()}); s.typ.Bits() == 64 {
			e.physical, e.width = format.Int64, 8
		}
		if zero.CanUint() {
			out.compare = compareUnsigned
		}
	case zero.Kind() == reflect.Float32:
		e.physical, e.width, out.compare, out.get = format.Float, 4, compareFloats, getInteger[uint32]
	case zero.Kind() == reflect.Float64:
		e.physical, e.width, out.compare, out.get = format.Double, 8, compareFloats, getInteger[uint64]
	case zero.Kind() == reflect.Bool:
		e.physical, e.width, out.compare = format.Boolean, 1, bytes.Compare
		out.get = func(values []byte, from unsafe.Pointer) ([]byte, error) { return append(values, *(*byte)(from)), nil }
	default:
		e.physical, out.compare = format.ByteArray, bytes.Compare
		out.get = func(values []byte, from unsafe.Pointer) ([]byte, error) {
			return appendValue(values, 0, *(*[]byte)(from)), nil
		}
	}
	return out
}

var integerGetters = map[reflect.Kind]getter{
	reflect.Int: getInteger[int], reflect.Int8: getInteger[int8], reflect.Int16: getInteger[int16], reflect.Int32: getInteger[int32], reflect.Int64: getInteger[int64],
	reflect.Uint: getInteger[uint], reflect.Uint8: getInteger[uint8], reflect.Uint16: getInteger[uint16], reflect.Uint32: getInteger[uint32], reflect.Uint64: getInteger[uint64],
	reflect.Uintptr: getInteger[uintptr],
}

func getInteger[N int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr](values []byte, from unsafe.Pointer) ([]byte, error) {
	n := *(*N)(from)
	if unsafe.Sizeof(n) == 8 {
		return le.AppendUint64(values, uint64(n)), nil
	}
	return le.AppendUint32(values, uint32(n)), nil
}

// textOf returns nil unless a t is text. Then it returns the func that makes a getter, from one that takes that text.
func textOf(t reflect.Type) func(appendText func(values []byte, text string) ([]byte, error)) getter {
	marshals := hasMethods(t, marshalerType)
	if !marshals && t.Kind() != reflect.String {
		return nil
	}
	return func(appendText func([]byte, string) ([]byte, error)) getter {
		return func(values []byte, from unsafe.Pointer) ([]byte, error) {
			if !marshals {
				return appendText(values, *(*string)(from))
			}
			text, err := reflect.NewAt(t, from).Interface().(encoding.TextMarshaler).MarshalText()
			if err != nil {
				return nil, err
			}
			return appendText(values, string(text))
		}
	}
}

func appendText(values []byte, text string) ([]byte, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not UTF-8, so other programs would refuse the file; make the field a []byte")
	}
	return appendValue(values, 0, text), nil
}

// unlessMoved refuses a time that get writes in RFC 3339, if that drops the seconds of its offset and so names another instant.
func unlessMoved(timeOffset uintptr, get getter) getter {
	return func(values []byte, from unsafe.Pointer) ([]byte, error) {
		t := *(*time.Time)(unsafe.Add(from, timeOffset))
		values, err := get(values, from)
		if _, offset := t.Zone(); offset%60 != 0 && bytes.HasSuffix(values, []byte(t.Format("Z07:00"))) {
			return nil, fmt.Errorf("the offset of %s has seconds, which its text would lose; make the time UTC, or use the tag option timestamp(microsecond)",
				t.Format("2006-01-02T15:04:05Z07:00:00"))
		}
		return values, err
	}
}

func timeGetter(timeOffset uintptr, local bool, count func(time.Time) int64, first, last time.Time) getter {
	return func(values []byte, from unsafe.Pointer) ([]byte, error) {
		t := *(*time.Time)(unsafe.Add(from, timeOffset))
		if local {
			_, offset := t.Zone()
			t = t.Add(time.Duration(offset) * time.Second).UTC()
		}
		if t.Before(first) || t.After(last) {
			return nil, fmt.Errorf("%v is beyond the range of the column; for the years before 1678 and after 2262 use the tag option "+
				"timestamp(microsecond), and for no time a nil pointer", t)
		}
		return le.AppendUint64(values, uint64(count(t))), nil
	}
}

// appendDate appends the day that t begins in its own zone. Where clocks skip midnight, a day begins later than that.
func appendDate(values []byte, t time.Time) ([]byte, error) {
	_, offset := t.Zone()
	seconds := t.Unix() + int64(offset)
	clock := (seconds%secondsPerDay + secondsPerDay) % secondsPerDay
	days := (seconds - clock) / secondsPerDay
	if (clock != 0 || t.Nanosecond() != 0) && t.Add(-1).Day() == t.Day() {
		return nil, fmt.Errorf("%v has a time of day, which a date would lose; make it midnight with time.Date, or drop the tag option date", t)
	} else if days != int64(int32(days)) {
		return nil, fmt.Errorf("%v is beyond the range of a date", t)
	}
	return le.AppendUint32(values, uint32(days)), nil
}

func appendDateText(values []byte, text string) ([]byte, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil, fmt.Errorf("%.50q is not a date such as 2026-01-31; for no date use a nil pointer", text)
	}
	return appendDate(values, t)
}
