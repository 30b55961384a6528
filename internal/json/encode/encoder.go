// Package encode encodes values as JSON by a plan that is made once for their type. The bytes are those of
// encoding/json with no HTML escaping, except where that would change a value or hide it from other programs:
// text that is not UTF-8 is refused, a sql.Null type is its value or null, and a time keeps its instant.
package encode

import (
	"encoding/json"
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/memo"
)

// An appender appends the JSON of the value at p.
type appender func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error)

// A Plan is the way to encode one type.
type Plan struct{ append appender }

var (
	plans      memo.Map[subject, *Plan]
	registered = map[reflect.Type]appender{}
)

// Register gives T a faster way to the bytes of its method MarshalJSON. Call it only from an init function.
func Register[T any](appendJSON func(buf []byte, v *T) ([]byte, error)) {
	registered[reflect.TypeFor[T]()] = func(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return appendJSON(buf, mem.As[T](p))
	}
}

// PlanOf returns the plan for t.
func PlanOf(t reflect.Type) *Plan { return planOf(subject{t, true}) }

func planOf(s subject) *Plan {
	plan, _ := plans.Get(s, func() (*Plan, error) { return &Plan{builder{}.appenderOf(s)}, nil })
	return plan
}

// An Encoder follows plans, on one goroutine. The zero value is ready to use.
type Encoder struct {
	standard *json.Encoder // nil until it is needed
	out      sink          // to which that writes

	held  map[reflect.Type]*Plan // for the types that interfaces have held, so that workers share no lock
	depth int                    // how many pointers, slices and maps lead to the current value
	path  map[reference]bool     // those of them that are deeper than cycleDepth
	// checking is the type that encoding/json is about to write, if the plan is only looking for what that would get wrong.
	checking reflect.Type
}

type sink []byte

func (s *sink) Write(p []byte) (int, error) {
	*s = append(*s, p...)
	return len(p), nil
}

// AppendLine appends the value at p, which has the type of the plan, and a line end.
func (e *Encoder) AppendLine(buf []byte, plan *Plan, p mem.Pointer) ([]byte, error) {
	e.depth, e.path, e.checking = 0, nil, nil // which a panic in a user's method may have left
	line, err := plan.append(e, buf, p)
	if err != nil {
		return nil, err
	}
	return append(line, '\n'), nil
}

// appendStandard appends what encoding/json makes of v.
func (e *Encoder) appendStandard(buf []byte, v any) ([]byte, error) {
	if e.standard == nil {
		e.standard = json.NewEncoder(&e.out)
		e.standard.SetEscapeHTML(false)
	}
	e.out = buf
	err := e.standard.Encode(v)
	buf, e.out = e.out, nil
	if err != nil {
		return nil, err
	}
	return buf[:len(buf)-len("\n")], nil
}
