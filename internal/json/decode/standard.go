package decode

import (
	"bytes"
	"encoding/json"
	"reflect"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/value/mem"
)

// A standard decodes values of one type by encoding/json, and mends what that gives.
type standard struct {
	typ reflect.Type
	// Each of these is nil if the type has no place for what it mends.
	restoreFloats, shareZones visitor
}

func (b builder) standardFor(t reflect.Type) *standard {
	return &standard{t, b.floats.plan(t), b.zones.plan(t)}
}

// decode fills the value at a pointer.
func (d *standard) decode(text []byte, at mem.Pointer) (err error) {
	v := at.Value(d.typ)
	into := v.Addr().Interface()
	switch {
	case !utf8.Valid(text):
		return lines.ErrNotUTF8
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
