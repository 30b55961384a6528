// Package jsondec decodes one JSON value into a Go value. It is [json.Unmarshal] that refuses
// what that would hide, keeps the digits of long numbers, and gives times that can be keys.
package jsondec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/input"
	"github.com/transduce/transduce/internal/memo"
)

// For returns a constructor of funcs that decode one value with no space around it. Each func is for one goroutine.
func For[T any]() func() func(text []byte) (T, error) {
	d := decoderOf(reflect.TypeFor[T]())
	return func() func([]byte) (T, error) {
		return func(text []byte) (v T, err error) {
			err = d.decode(text, &v)
			return v, err
		}
	}
}

// A decoder is what is worked out once for a type.
type decoder struct {
	typ reflect.Type
	// Each of these is nil if the type has no place for what it mends.
	restoreFloats, shareZones visitor
}

var decoders memo.Map[reflect.Type, *decoder]

func decoderOf(t reflect.Type) *decoder {
	d, _ := decoders.Get(t, func() (*decoder, error) {
		return &decoder{t, visitorOf(t, floatsIn), visitorOf(t, zonesIn)}, nil
	})
	return d
}

// decode fills the zero value that into points to.
func (d *decoder) decode(text []byte, into any) (err error) {
	v := reflect.ValueOf(into).Elem()
	switch {
	case !utf8.Valid(text):
		return input.ErrNotUTF8
	case string(text) == "null" && !nilable(d.typ):
		return fmt.Errorf("null is not a %v; decode into a pointer type to accept it", d.typ)
	case d.restoreFloats != nil && mayLoseDigits(text) && json.Valid(text):
		numbers := json.NewDecoder(bytes.NewReader(text))
		numbers.UseNumber()
		if err = numbers.Decode(into); err == nil {
			err = d.restoreFloats(v)
		}
	default:
		err = json.Unmarshal(text, into)
	}
	if isBadTime(err) {
		return d.explainTime(text, err)
	} else if err != nil || d.shareZones == nil {
		return err
	}
	return d.shareZones(v)
}

func nilable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		return true
	}
	return false
}
