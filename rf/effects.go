package rf

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/reducers"
)

// Each calls f with every element, and returns how many f accepted: those for
// which it returned nil or [ErrStop]. For xf.Fold, put it inside [InOrder].
func Each[T any](f func(T) error) Reducer[T, int] {
	arg.Func(f != nil, "rf.Each")
	return each("rf.Each", f)
}

func each[T any](name string, f func(T) error) Reducer[T, int] {
	return leaf(reducers.Leaf[T, int, int]{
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
// many. Output is buffered until the run ends, so a failed run leaves it
// incomplete. Each write is of whole lines, so the groups of a [GroupBy] can share w.
// It does not close w, and cannot combine.
func WriteJSONLines[T any](w io.Writer) Reducer[T, int] {
	arg.Check(w != nil, "rf.WriteJSONLines", "nil writer")
	type output struct {
		buf *bytes.Buffer // whole lines that are not yet written
		enc *json.Encoder
		n   int
	}
	return leaf(reducers.Leaf[T, output, int]{
		Name: "rf.WriteJSONLines",
		Init: func() output {
			buf := new(bytes.Buffer)
			enc := json.NewEncoder(buf)
			enc.SetEscapeHTML(false)
			return output{buf: buf, enc: enc}
		},
		Step: func(all *reducers.Slots[output]) func(T) error {
			return func(v T) error {
				out := all.Current()
				out.n++
				err := out.enc.Encode(&v) // a pointer, to find a MarshalJSON on *T
				if err == nil && out.buf.Len() >= 4<<10 {
					_, err = out.buf.WriteTo(w)
				}
				return err
			}
		},
		Result: func(out *output) (int, error) {
			_, err := out.buf.WriteTo(w)
			return out.n, err
		},
	})
}
