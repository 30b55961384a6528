package keys

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/memo"
)

// IsTime reports whether t is time.Time, or is defined as that. Such keys are equal if their instants are.
func IsTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]())
}

// IsOptional reports whether t is a pointer to a number, a string, a bool or a time. Such keys are
// equal if both are nil, which is NULL, or if their values are.
func IsOptional(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		return false
	}
	kind := t.Elem().Kind()
	return kind <= reflect.Complex128 || kind == reflect.String || IsTime(t.Elem())
}

// Texts reads a key that is equal to another if both have the same list of strings.
type Texts struct {
	of    reflect.Type
	count func(mem.Pointer) int
	at    func(p mem.Pointer, i int) string
}

var registered []*Texts

// Register makes the struct T such a key. It is for init funcs.
func Register[T any](count func(T) int, at func(key T, i int) string) {
	registered = append(registered, &Texts{
		of:    reflect.TypeFor[T](),
		count: func(p mem.Pointer) int { return count(*mem.As[T](p)) },
		at:    func(p mem.Pointer, i int) string { return at(*mem.As[T](p), i) },
	})
}

// TextsOf returns what has been registered for t, or nil.
func TextsOf(t reflect.Type) *Texts {
	for _, texts := range registered {
		if t.Kind() == reflect.Struct && t.ConvertibleTo(texts.of) {
			return texts
		}
	}
	return nil
}

// Len returns how many strings the key at p has.
func (t *Texts) Len(p mem.Pointer) int { return t.count(p.NoEscape()) }

// At returns one of them.
func (t *Texts) At(p mem.Pointer, i int) string { return t.at(p.NoEscape(), i) }

// A rule says how to pack a field that is not an integer, a bool or a string.
type rule struct {
	class  class
	target *Kind        // of an optional
	texts  *Texts       // of a registered type
	typ    reflect.Type // of an interface
}

type class uint8

const (
	ofFloat32 class = iota
	ofFloat64
	ofTime
	ofOptional
	ofTexts
	ofInterface
)

// add describes the part of a key that has type t and lies at the given offset.
func (k *Kind) add(t reflect.Type, at uintptr) {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		k.fields, k.strings = append(k.fields, field{offset: at}), append(k.strings, at)
	case reflect.Bool <= kind && kind <= reflect.Uintptr:
		k.fields = append(k.fields, field{offset: at, size: t.Size()})
	case kind == reflect.Float32:
		k.addRule(at, rule{class: ofFloat32})
	case kind == reflect.Float64:
		k.addRule(at, rule{class: ofFloat64})
	case kind == reflect.Complex64:
		k.add(reflect.TypeFor[[2]float32](), at)
	case kind == reflect.Complex128:
		k.add(reflect.TypeFor[[2]float64](), at)
	case IsTime(t):
		k.addRule(at, rule{class: ofTime})
	case IsOptional(t):
		k.addRule(at, rule{class: ofOptional, target: KindFor(t.Elem())})
	case TextsOf(t) != nil:
		k.addRule(at, rule{class: ofTexts, texts: TextsOf(t)})
	case kind == reflect.Interface:
		k.addRule(at, rule{class: ofInterface, typ: t})
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			k.add(t.Elem(), at+i*t.Elem().Size())
		}
	case kind == reflect.Struct && t.PkgPath() != "unique":
		for f := range t.Fields() {
			if f.Name == "Valid" && t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null") {
				k.nulls = append(k.nulls, field{offset: at + f.Offset, size: 1})
			}
			if f.Name != "_" { // which == ignores, as it does padding
				k.add(f.Type, at+f.Offset)
			}
		}
	default:
		// An address. The heap does not move, and keeping the key keeps the address from being used again.
		k.fields, k.kept = append(k.fields, field{offset: at, size: reflect.TypeFor[uintptr]().Size()}), true
	}
}

func (k *Kind) addRule(at uintptr, r rule) {
	f := field{offset: at, size: byRule, rule: &r}
	k.fields, k.kept, k.loose = append(k.fields, f), true, true
	k.beyondNaN = k.beyondNaN || r.class != ofFloat32 && r.class != ofFloat64
	if r.class == ofOptional || r.class == ofInterface {
		k.nulls = append(k.nulls, f)
	}
}

// pack appends bytes that are the same for equal fields, and never begin with those of another.
func (r *rule) pack(buf []byte, p mem.Pointer) []byte {
	switch r.class {
	case ofFloat32:
		return packFloat(buf, float64(*mem.As[float32](p)))
	case ofFloat64:
		return packFloat(buf, *mem.As[float64](p))
	case ofTime:
		t := mem.As[time.Time](p)
		return packNumber(packNumber(buf, uint64(t.Unix())), uint64(t.Nanosecond()))
	case ofOptional:
		if to := *mem.As[mem.Pointer](p); !to.IsNil() {
			return r.target.pack(append(buf, 1), to)
		}
	case ofTexts:
		n := r.texts.Len(p)
		buf = packNumber(buf, uint64(n))
		for i := range n {
			buf = packString(buf, r.texts.At(p, i))
		}
		return buf
	case ofInterface:
		if v := r.held(p); v.IsValid() {
			buf = packNumber(buf, uint64(reflect.ValueOf(v.Type()).Pointer()))
			if v.Kind() == reflect.String { // which, with the next, spares the usual keys a copy
				return packString(buf, v.String())
			} else if v.CanInt() {
				return packNumber(buf, uint64(v.Int()))
			}
			kind, value := inspect(v)
			return kind.pack(buf, value)
		}
	}
	return append(buf, 0) // for nil
}

func packFloat(buf []byte, f float64) []byte {
	if f == 0 {
		f = 0 // and not -0
	} else if math.IsNaN(f) {
		f = math.NaN()
	}
	return binary.LittleEndian.AppendUint64(buf, math.Float64bits(f))
}

// held returns the value in the interface at p, which is not valid if that is nil.
func (r *rule) held(p mem.Pointer) reflect.Value { return p.NoEscape().Value(r.typ).Elem() }

var heldKinds memo.Map[reflect.Type, *Kind]

// inspect returns the Kind of v, and the address of a copy.
func inspect(v reflect.Value) (*Kind, mem.Pointer) {
	kind, _ := heldKinds.Get(v.Type(), func() (*Kind, error) {
		if !v.Type().Comparable() {
			maphash.Comparable(longSeed, v.Interface()) // which panics as a map would
		}
		return KindFor(v.Type()), nil
	})
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return kind, mem.Of(copied)
}

// Nullable reports whether a key can be or hold NULL.
func (k *Kind) Nullable() bool { return k.nulls != nil }

// IsNull reports whether the key at p is or holds NULL: an optional that is nil, or a sql.Null that is not valid.
// In a join such a key matches nothing.
func (k *Kind) IsNull(p mem.Pointer) bool {
	for _, f := range k.nulls {
		if f.isNull(p.Add(f.offset)) {
			return true
		}
	}
	return false
}

func (f field) isNull(p mem.Pointer) bool {
	if f.rule == nil {
		return !*mem.As[bool](p)
	} else if f.rule.class == ofOptional {
		return mem.As[mem.Pointer](p).IsNil()
	}
	v := f.rule.held(p)
	if v.Kind() <= reflect.Complex128 || v.Kind() == reflect.String || !v.Type().Comparable() {
		return false
	}
	kind, value := inspect(v)
	return kind.IsNull(value)
}

// Text returns key as a message shows it, which for an optional is its value and not its address.
func Text(key any) string {
	v := reflect.ValueOf(key)
	if !v.IsValid() || !IsOptional(v.Type()) {
		return fmt.Sprint(key)
	} else if v.IsNil() {
		return "NULL"
	}
	return fmt.Sprint(v.Elem())
}
