package reducers

import (
	"reflect"
	"slices"
	"time"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Scale estimates the memory that values of type T hold, so that a fold can bound what waits by bytes.
//
// It counts strings and slices, also behind a pointer to a string or to an error, which does not change once it is made.
// It follows no other pointer, and no map or interface: what
// those lead to may be shared by many values, and another goroutine may be changing it. So it counts unseenBytes for a map, and for a
// pointer to a struct. That is not done for a private field, such as the zone of a time or the columns of a row, which is usually shared.
type Scale[T any] struct {
	size int
	held []holder
}

const unseenBytes = 1 << 10

// A holder is a string, a slice, a map or a pointer inside a value. Its bytes func stops counting at about mostBytes.
type holder struct {
	offset uintptr
	bytes  func(mem.Pointer) int // nil for a string, which is so common that it is spared the call
}

// NewScale returns the Scale for T.
func NewScale[T any]() Scale[T] {
	t := reflect.TypeFor[T]()
	return Scale[T]{int(t.Size()), holdersOf(t, 0, false, nil)}
}

// Bytes returns the size of *v, with what it holds. That is exact only up to the size of a batch.
func (s *Scale[T]) Bytes(v *T) int { return s.size + heldBytes(s.held, mem.To(v).NoEscape()) }

func heldBytes(held []holder, value mem.Pointer) (n int) {
	for i := 0; i < len(held) && n < mostBytes; i++ {
		if at := value.Add(held[i].offset); held[i].bytes == nil {
			n += len(*mem.As[string](at))
		} else {
			n += held[i].bytes(at)
		}
	}
	return n
}

// holdersOf returns the holders in a t that is at offset. The types of the slices around it are not entered again, since
// a slice can hold itself.
func holdersOf(t reflect.Type, offset uintptr, isPrivate bool, around []reflect.Type) (held []holder) {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return []holder{{offset, nil}}
	case kind == reflect.Pointer && t.Elem().Kind() == reflect.String:
		return []holder{{offset, optionalStringBytes}}
	case !isPrivate && kind == reflect.Pointer && t.Implements(reflect.TypeFor[error]()):
		return []holder{{offset, targetBytes(holdersOf(t.Elem(), 0, true, around))}}
	case !isPrivate && (kind == reflect.Map || kind == reflect.Pointer && t.Elem().Kind() == reflect.Struct && t.Elem() != reflect.TypeFor[time.Time]()):
		return []holder{{offset, targetBytes(nil)}}
	case kind == reflect.Slice:
		var inner []holder
		if !slices.Contains(around, t) {
			inner = holdersOf(t.Elem(), 0, isPrivate, append(around, t))
		}
		return []holder{{offset, sliceBytes(inner, t.Elem().Size())}}
	case kind == reflect.Array:
		if inner, size, length := holdersOf(t.Elem(), 0, isPrivate, around), t.Elem().Size(), t.Len(); inner != nil {
			return []holder{{offset, func(first mem.Pointer) int { return heldByEach(inner, first, size, length) }}}
		}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			held = append(held, holdersOf(field.Type, offset+field.Offset, isPrivate || !field.IsExported() && !field.Anonymous, around)...)
		}
	}
	return held
}

func optionalStringBytes(p mem.Pointer) int {
	if s := *mem.As[*string](p); s != nil {
		return len(*s)
	}
	return 0
}

// targetBytes counts what a map or a pointer leads to as unseenBytes, with any holders in it that are safe to read.
func targetBytes(inner []holder) func(mem.Pointer) int {
	return func(p mem.Pointer) int {
		if to := *mem.As[mem.Pointer](p); !to.IsNil() {
			return unseenBytes + heldBytes(inner, to)
		}
		return 0
	}
}

// sliceBytes counts a slice by its length, since its spare capacity often belongs to the values beside it.
func sliceBytes(inner []holder, size uintptr) func(mem.Pointer) int {
	return func(p mem.Pointer) int {
		length := len(*mem.As[[]struct{}](p))
		return length*int(size) + heldByEach(inner, *mem.As[mem.Pointer](p), size, length)
	}
}

// heldByEach returns the bytes that consecutive values of the given size hold.
func heldByEach(held []holder, first mem.Pointer, size uintptr, length int) (n int) {
	for i := 0; i < length && held != nil && n < mostBytes; i++ {
		n += heldBytes(held, first.Add(uintptr(i)*size))
	}
	return n
}
