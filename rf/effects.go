package rf

import (
	"bufio"
	"context"
	"encoding/json"
	"io"

	"github.com/transduce/transduce/internal/arg"
)

// Each calls f with every element, and returns how many f accepted: those for
// which it returned nil or [ErrStop]. It cannot combine.
func Each[T any](f func(T) error) Reducer[T, int] {
	arg.Func(f != nil, "rf.Each")
	return each("rf.Each", f)
}

func each[T any](name string, f func(T) error) Reducer[T, int] {
	return plain[T, int, int]{
		name: name, result: itself[int],
		step: func(n *int) func(T) error {
			return func(v T) error {
				*n++
				return f(v)
			}
		},
	}.build()
}

// Send sends every element on ch, and returns how many. It fails with ctx's
// error once ctx is done. It does not close ch, and cannot combine.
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
// incomplete. It does not close w, and cannot combine.
func WriteJSONLines[T any](w io.Writer) Reducer[T, int] {
	arg.Check(w != nil, "rf.WriteJSONLines", "nil writer")
	type output struct {
		buf *bufio.Writer
		n   int
	}
	return plain[T, output, int]{
		name: "rf.WriteJSONLines",
		init: func() output { return output{buf: bufio.NewWriter(w)} },
		step: func(out *output) func(T) error {
			enc := json.NewEncoder(out.buf)
			enc.SetEscapeHTML(false)
			return func(v T) error {
				out.n++
				return enc.Encode(&v) // a pointer, to find a MarshalJSON on *T
			}
		},
		result: func(out *output) (int, error) { return out.n, out.buf.Flush() },
	}.build()
}
