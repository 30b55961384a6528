package encode

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/value/mem"
)

// isVersion2 reports whether encoding/json is built on encoding/json/v2, as it is from
// Go 1.27. It then knows more tag options, and the methods AppendText and MarshalJSONTo.
var isVersion2 = sync.OnceValue(func() bool {
	text, _ := json.Marshal(onlyAppends{}) // which cannot fail
	return text[0] == '"'
})

type onlyAppends struct{}

func (onlyAppends) AppendText(buf []byte) ([]byte, error) { return buf, nil }

func hasJSONMethod(t reflect.Type) bool {
	_, streams := t.MethodByName("MarshalJSONTo") // the type of whose argument is not in every version of Go
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || streams && isVersion2()
}

func hasTextMethod(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextAppender]()) && isVersion2()
}

// receiver returns the type whose methods count for s.
func (s subject) receiver() reflect.Type {
	if s.addressable && s.typ.Kind() != reflect.Interface {
		return reflect.PointerTo(s.typ)
	}
	return s.typ
}

// receiverAt returns the value at p, as the type that receiver gives.
func (s subject) receiverAt(p mem.Pointer) reflect.Value {
	if s.addressable && s.typ.Kind() != reflect.Interface {
		return p.Value(s.typ).Addr()
	}
	return p.Value(s.typ)
}

func (s subject) encodesItself() bool {
	return hasJSONMethod(s.receiver()) || hasTextMethod(s.receiver())
}

// methodAppender is appenderOf for a type that encodes itself.
func methodAppender(s subject) appender {
	isInterface, hasJSON := s.typ.Kind() == reflect.Interface, hasJSONMethod(s.receiver())
	if isInterface && (hasJSON || isVersion2()) { // version 1 calls an interface's MarshalText, whatever else its value has
		return interfaceAppender(s.typ)
	} else if hasJSON {
		return jsonMethodAppender(s)
	}
	// The method is called here, since encoding/json would replace bytes that are not UTF-8.
	byMethod := func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		text, err := e.textOf(s.receiverAt(p))
		if err != nil {
			return nil, err
		}
		return appendText(e, buf, mem.To(&text))
	}
	if isInterface {
		return unlessNil(byMethod)
	}
	return byMethod
}

func jsonMethodAppender(s subject) appender {
	standard, mayBeTime := standardAppender(s), embeddedTime(s.typ) != nil
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		more, err := standard(e, buf, p)
		if err != nil {
			return nil, err
		}
		written := more[len(buf):]
		if !utf8.Valid(written) {
			return nil, notUTF8(string(written))
		} else if mayBeTime {
			if t := movedTime(p.Value(s.typ), strings.Trim(mem.String(written), `"`)); t != nil {
				return appendTime(e, buf, mem.To(t))
			}
		}
		return more, nil
	}
}

// textOf returns the text that v gives for itself. That of a nil pointer is empty.
func (e *Encoder) textOf(v reflect.Value) (_ string, err error) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() || isNilPointer(v) {
		return "", nil
	}
	var text []byte
	if marshaler, ok := v.Interface().(encoding.TextMarshaler); ok {
		text, err = marshaler.MarshalText()
	} else {
		text, err = v.Interface().(encoding.TextAppender).AppendText(nil)
	}
	if err != nil {
		return "", fmt.Errorf("the text of a %v: %w", v.Type(), err)
	}
	if t := movedTime(reflect.Indirect(v), mem.String(text)); t != nil {
		if e.checking != nil {
			return "", e.cannotWrite("a time whose offset has seconds")
		}
		return t.UTC().Format(time.RFC3339Nano), nil
	}
	return string(text), nil
}

// embeddedTime returns the index of the time.Time, or the pointer to one, that t embeds, or nil.
func embeddedTime(t reflect.Type) []int {
	if t.Kind() == reflect.Struct {
		if f, ok := t.FieldByName("Time"); ok && f.Anonymous && (f.Type == timeType || f.Type == reflect.PointerTo(timeType)) {
			return f.Index
		}
	}
	return nil
}

// movedTime returns the time that v is or embeds, if text is that time in RFC 3339 without the seconds of its offset.
func movedTime(v reflect.Value, text string) *time.Time {
	if len(text) < len("2006-01-02T15:04:05+07:00") || text[len(text)-len(":00")] != ':' {
		return nil
	}
	if index := embeddedTime(v.Type()); index != nil {
		v, _ = v.FieldByIndexErr(index)
	}
	if v = reflect.Indirect(v); !v.IsValid() || v.Type() != timeType {
		return nil
	}
	if t := v.Interface().(time.Time); hasOffsetSeconds(&t) && t.Format(time.RFC3339Nano) == text {
		return &t
	}
	return nil
}

// standardAppender leaves a value to encoding/json.
//
//go:noinline
func standardAppender(s subject) appender {
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return e.appendStandard(buf, s.receiverAt(p).Interface())
	}
}

// checkedBy is standardAppender for a struct or map that only encoding/json can lay out. The plan
// goes through the value first, and refuses what that package would write differently.
//
//go:noinline
func checkedBy(plan appender, s subject) appender {
	standard := standardAppender(s)
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		if e.checking != nil {
			return plan(e, buf, p)
		}
		e.checking = s.typ
		_, err := plan(e, buf, p)
		if e.checking = nil; err != nil {
			return nil, err
		}
		return standard(e, buf, p)
	}
}

func (e *Encoder) cannotWrite(what string) error {
	return fmt.Errorf("%s cannot be written inside a %v; use only the tag options omitempty, omitzero and string, "+
		"and map keys that are strings or integers", what, e.checking)
}
