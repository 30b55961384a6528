package encode

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/textfmt"
)

// A scalar is how one kind of value is encoded, and how to tell that one is zero.
type scalar struct {
	append appender
	isZero func(mem.Pointer) bool
}

var scalars = map[reflect.Kind]scalar{
	reflect.String: {appendText, mem.IsZero[string]}, reflect.Bool: {appendBool, mem.IsZero[bool]},
	reflect.Float32: {appendFloat32, mem.IsZero[float32]}, reflect.Float64: {appendFloat64, mem.IsZero[float64]},
	reflect.Int: signed[int](), reflect.Int8: signed[int8](), reflect.Int16: signed[int16](),
	reflect.Int32: signed[int32](), reflect.Int64: signed[int64](),
	reflect.Uint: unsigned[uint](), reflect.Uint8: unsigned[uint8](), reflect.Uint16: unsigned[uint16](),
	reflect.Uint32: unsigned[uint32](), reflect.Uint64: unsigned[uint64](), reflect.Uintptr: unsigned[uintptr](),
}

//go:noinline
func signed[N int | int8 | int16 | int32 | int64]() scalar {
	return scalar{func(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return textfmt.AppendInt(buf, int64(*mem.As[N](p))), nil
	}, mem.IsZero[N]}
}

//go:noinline
func unsigned[N uint | uint8 | uint16 | uint32 | uint64 | uintptr]() scalar {
	return scalar{func(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return textfmt.AppendUint(buf, uint64(*mem.As[N](p))), nil
	}, mem.IsZero[N]}
}

func appendFloat32(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	f := *mem.As[float32](p)
	if abs := max(f, -f); abs == 0 || 1e-6 <= abs && abs < 1e21 {
		return textfmt.AppendFloat(buf, float64(f), 32), nil
	}
	return appendWithExponent(buf, float64(f), 32)
}

func appendFloat64(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	f := *mem.As[float64](p)
	if abs := math.Abs(f); 1e-6 <= abs && abs < 1e21 || abs == 0 {
		return textfmt.AppendFloat(buf, f, 64), nil
	}
	return appendWithExponent(buf, f, 64)
}

func appendWithExponent(buf []byte, f float64, size int) ([]byte, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, fmt.Errorf("%w; JSON has no NaN or infinity, so to write null in its place, use a nil pointer or a sql.NullFloat64 that is not valid",
			&json.UnsupportedValueError{Value: reflect.ValueOf(f), Str: strconv.FormatFloat(f, 'g', -1, size)})
	}
	buf = strconv.AppendFloat(buf, f, 'e', -1, size)
	if last := len(buf) - 1; string(buf[last-2:last]) == "-0" { // strconv pads an exponent to two digits
		buf = append(buf[:last-1], buf[last])
	}
	return buf, nil
}

func appendBool(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	return textfmt.AppendBool(buf, *mem.As[bool](p)), nil
}

func appendBytes(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	return append(base64.StdEncoding.AppendEncode(append(buf, '"'), *mem.As[[]byte](p)), '"'), nil
}

func appendTime(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	t := mem.As[time.Time](p)
	if t.Location() != time.UTC && hasOffsetSeconds(t) {
		if e.checking != nil {
			return nil, e.cannotWrite("a time whose offset has seconds")
		}
		t = new(t.UTC())
	}
	more, err := textfmt.AppendTime(append(buf, '"'), t)
	if err != nil {
		return e.appendStandard(buf, t) // which words the failure
	}
	return append(more, '"'), nil
}

// hasOffsetSeconds reports whether RFC 3339 must give t in UTC, since it has no seconds in an offset, as zones of the past do.
func hasOffsetSeconds(t *time.Time) bool {
	_, offset := t.Zone()
	return offset%60 != 0
}

// quoted returns an appender that puts what bare gives in a string, for the tag option string.
//
//go:noinline
func quoted(bare appender) appender {
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		once, err := bare(e, buf, p)
		if err != nil {
			return nil, err
		}
		// The string is built after the text that it holds, and then moved over that.
		twice := AppendString(once, mem.String(once[len(buf):]))
		return append(twice[:len(buf)], twice[len(once):]...), nil
	}
}
