// Package jsonenc encodes values as JSON by a plan that is made once for their type. The bytes and the errors
// are those of encoding/json with no HTML escaping. Any field that a plan does not cover goes to that package.
package jsonenc

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/transduce/transduce/internal/mem"
	"github.com/transduce/transduce/internal/memo"
)

// An appender appends the JSON of the value at p. It fails with errNotCovered for a value that
// encoding/json must judge, such as NaN. That of a struct never does, so no user's method is called twice.
type appender func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error)

var errNotCovered = errors.New("the plan does not cover this value")

// A Plan is the way to encode one type.
type Plan struct {
	append  appender
	pointer any // a nil pointer to the type
}

var (
	plans      memo.Map[reflect.Type, *Plan]
	registered = map[reflect.Type]appender{}
)

// Register gives T a faster way to the bytes of its method MarshalJSON. Call it only from an init function.
func Register[T any](appendJSON func(buf []byte, v *T) ([]byte, error)) {
	registered[reflect.TypeFor[T]()] = func(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return appendJSON(buf, mem.As[T](p))
	}
}

// PlanOf returns the plan for t.
func PlanOf(t reflect.Type) *Plan {
	plan, _ := plans.Get(t, func() (*Plan, error) { return &Plan{orNotCovered(appenderOf(t, nil)), nilPointerTo(t)}, nil })
	return plan
}

func nilPointerTo(t reflect.Type) any { return reflect.Zero(reflect.PointerTo(t)).Interface() }

func orNotCovered(a appender) appender {
	if a != nil {
		return a
	}
	return func(*Encoder, []byte, mem.Pointer) ([]byte, error) { return nil, errNotCovered }
}

// An Encoder follows plans, on one goroutine. The zero value is ready to use.
type Encoder struct {
	standard *json.Encoder // nil until it is needed
	out      sink          // to which that writes
}

type sink []byte

func (s *sink) Write(p []byte) (int, error) {
	*s = append(*s, p...)
	return len(p), nil
}

// AppendLine appends the value at p, which has the type of the plan, and a line end.
func (e *Encoder) AppendLine(buf []byte, plan *Plan, p mem.Pointer) ([]byte, error) {
	switch line, err := plan.append(e, buf, p); err {
	case nil:
		return append(line, '\n'), nil
	case errNotCovered:
		return e.appendStandard(buf, mem.Holding(plan.pointer, p))
	default:
		return nil, err
	}
}

// appendStandard appends the line that encoding/json makes of v.
func (e *Encoder) appendStandard(buf []byte, v any) ([]byte, error) {
	if e.standard == nil {
		e.standard = json.NewEncoder(&e.out)
		e.standard.SetEscapeHTML(false)
	}
	e.out = buf
	err := e.standard.Encode(v)
	buf, e.out = e.out, nil
	return buf, err
}
