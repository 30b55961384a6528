package rf

import (
	"context"
	"io"
	"reflect"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/json/encode"
	"github.com/transduce/transduce/internal/value/mem"
)

// Each calls f with every element, and returns how many f accepted: those for
// which it returned nil or [ErrStop]. For xf.Fold, put it inside [InOrder].
func Each[T any](f func(T) error) Reducer[T, int] {
	arg.Func(f != nil, "rf.Each")
	return each("rf.Each", f)
}

func each[T any](name string, f func(T) error) Reducer[T, int] {
	return basic(reducers.Basic[T, int, int]{
		Name: name, Result: itself[int],
		Step: func(all *reducers.Slots[int]) func(T) error {
			return func(v T) error {
				*all.Current()++
				return f(v)
			}
		},
	})
}

// Send sends every element on ch, and returns how many. It fails with ctx's
// error once ctx is done. It does not close ch. For xf.Fold, put it inside [InOrder].
func Send[T any](ctx context.Context, ch chan<- T) Reducer[T, int] {
	arg.Check(ctx != nil && ch != nil, "rf.Send", "nil context or channel")
	return each("rf.Send", func(v T) error {
		if err := ctx.Err(); err != nil {
			return err // select would choose at random if ch were ready too
		}
		select {
		case ch <- v:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// WriteJSONLines writes every element to w as one line of JSON, and returns how
// many. The lines are those of encoding/json, with <, > and & left as they are. But a sql.Null type is written
// as its value or null, and a time whose offset has seconds is written in UTC. What JSON cannot hold fails
// the run: a string that is not UTF-8, and a float that is NaN or infinite.
//
// Output is buffered until the run ends, so a failed run leaves it incomplete.
// Each write is of whole lines, so the groups of a [GroupBy] can share w. It does not close w.
//
// Under xf.Fold the workers encode the elements, and w gets the bytes of a serial run, on
// the caller's goroutine. The state cannot be merged or stored.
func WriteJSONLines[T any](w io.Writer) Reducer[T, int] {
	const fn = "rf.WriteJSONLines"
	arg.Check(w != nil, fn, "nil writer")
	plan := encode.PlanOf(reflect.TypeFor[T]())
	format := reducers.Format[T]{NewEncoder: func() func([]byte, *T) ([]byte, error) {
		var encoder encode.Encoder
		return func(buf []byte, v *T) ([]byte, error) { return encoder.AppendLine(buf, plan, mem.To(v)) }
	}}
	// The buffer is small, since each group has its own.
	return asReducer(reducers.FromWriter(reducers.Writer[T]{Name: fn, To: w, BufferBytes: 4 << 10, Begin: func(*T) reducers.Format[T] { return format }}))
}
