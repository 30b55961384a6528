package encode

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/json/fields"
	"github.com/transduce/transduce/internal/value/mem"
)

var timeType, anyType, numberType = reflect.TypeFor[time.Time](), reflect.TypeFor[any](), reflect.TypeFor[json.Number]()

// A subject is a type in its place. As in encoding/json, methods on a pointer are not
// called for a value that is not addressable, such as one in a map or an interface.
type subject struct {
	typ         reflect.Type
	addressable bool
}

// A builder has one appender for each subject that it has met. That is nil while it is being made.
type builder map[subject]*appender

func (b builder) appenderOf(s subject) appender {
	made := b[s]
	if made == nil {
		made = new(appender)
		b[s] = made
		*made = b.build(s)
	}
	if *made == nil { // the type holds itself
		return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) { return (*made)(e, buf, p) }
	}
	return *made
}

func (b builder) build(s subject) appender {
	t := s.typ
	switch kind := t.Kind(); {
	case registered[t] != nil:
		return registered[t]
	case t == timeType:
		return appendTime
	case kind == reflect.Pointer:
		return behindPointer(t, b.appenderOf(subject{t.Elem(), true}))
	case s.encodesItself():
		return methodAppender(s)
	case t == numberType:
		return standardAppender(s)
	case fields.IsNull(t):
		return b.nullAppender(s)
	case kind == reflect.Struct:
		return b.structAppender(s)
	case kind == reflect.Interface:
		return interfaceAppender(t)
	case kind == reflect.Map:
		return b.mapAppender(s)
	case kind == reflect.Array:
		return arrayAppender(t, b.appenderOf(subject{t.Elem(), s.addressable}))
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !(subject{t.Elem(), true}).encodesItself():
		return unlessNil(appendBytes)
	case kind == reflect.Slice:
		return sliceAppender(t, b.appenderOf(subject{t.Elem(), true}))
	case scalars[kind].append != nil:
		return scalars[kind].append
	}
	return standardAppender(s) // which refuses it
}
