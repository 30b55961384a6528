package spill

import (
	"fmt"
	"reflect"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/internal/value/codec"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// An input is the recipe for sorting one source. It stands between the user's types and the
// sorter, which sees only bytes.
type input[T any] struct {
	config config
	src    sources.Source[T]
	codec  codec.Codec[T]
	// keyer returns, for one run, the func that appends the key of an element.
	keyer func() func(buf []byte, v T) ([]byte, error)
}

func newInput[T, K any](c config, src rf.Reducible[T], key func(T) (K, error)) *input[T] {
	arg.Check(src != nil, c.fn, "nil source")
	arg.Func(key != nil, c.fn)
	elements, err := codec.New[T]()
	if err != nil {
		panic(c.fn + ": " + err.Error())
	}
	appendKey, err := keyAppender(reflect.TypeFor[K](), "the key")
	if err != nil {
		panic(c.fn + ": " + err.Error())
	}
	if kind := keys.KindOf[K](); c.nullMark != 0 && kind.Nullable() {
		appendKey = markingNulls(appendKey, kind, c.nullMark)
	}
	return &input[T]{c, sources.Of[T](src), elements, func() func([]byte, T) ([]byte, error) {
		var k K // here, so that taking its address allocates once
		return func(buf []byte, v T) (_ []byte, err error) {
			if k, err = key(v); err != nil {
				return buf, err
			}
			return appendKey(buf, mem.To(&k)), nil
		}
	}}
}

// sorted is one run of an input: its records in order, with the next in view.
type sorted[T any] struct {
	*sorter
	codec  codec.Codec[T]
	reader codec.Reader
	value  T // here, so that reading into it does not allocate
}

// open reads and sorts the whole input.
func (in *input[T]) open(scope *cancel.Scope) (*sorted[T], error) {
	s := in.start(scope)
	if err := in.fill(s, scope, s.sorter); err != nil {
		return nil, err
	}
	return s, nil
}

func (in *input[T]) start(scope *cancel.Scope) *sorted[T] {
	s := &sorted[T]{sorter: newSorter(in.config, scope.With(in.src.Contexts...)), codec: in.codec}
	s.reader.Locals = &codec.Locals{Limit: in.config.memory / 32}
	return s
}

// A recordSink is a sorter, or what stands before one.
type recordSink interface {
	add(record) error
	finish() error
}

// fill gives the whole input to the sorter of s, by way of into. It closes s if that fails.
func (in *input[T]) fill(s *sorted[T], scope *cancel.Scope, into recordSink) (err error) {
	w, appendKey := &codec.Writer{Locals: s.reader.Locals}, in.keyer()
	step := func(v T) (err error) {
		if w.Bytes, err = appendKey(w.Bytes[:0], v); err != nil {
			return err
		}
		keySize := len(w.Bytes)
		s.value = v
		if err := in.codec.Write(w, &s.value); err != nil {
			return fmt.Errorf("%s: %w", in.config.fn, err)
		}
		r := record{w.Bytes[:keySize], w.Bytes[keySize:]}
		if cap(w.Bytes) > max(in.config.memory/8, writeBuffer) {
			w.Bytes = nil // or one large element would take that much to the end
		}
		return scope.MarkNoLine(into.add(r))
	}
	errs.CloseOnPanic(func() { err = errs.Failure(in.src.Push(scope, stages.Consumer[T]{Step: step})) }, s.Close)
	if err == nil {
		err = into.finish()
	}
	if err != nil {
		return errs.WithClose(err, s.Close())
	}
	return nil
}

// close closes s, unless that is nil.
func (s *sorted[T]) close() error {
	if s == nil {
		return nil
	}
	return s.Close()
}

// element returns a new element, made from the value of a record.
func (s *sorted[T]) element(value []byte) (zero T, _ error) {
	s.value, s.reader.Bytes = zero, value
	if err := s.codec.Read(&s.reader, &s.value); err != nil {
		return zero, fmt.Errorf("%s: %w", s.config.fn, err)
	}
	return s.value, nil
}

// over returns the source whose runs each sort in, and then call start for their Next.
func over[T, E any](in *input[T], start func(*sorted[T]) func() (E, bool, error)) source.Source[E] {
	return public.Wrap(stages.Call(in.config.fn, in.src.Name), sources.Opened(func(scope *cancel.Scope) (sources.Cursor[E], error) {
		s, err := in.open(scope)
		if err != nil {
			return sources.Cursor[E]{}, err
		}
		return sources.Cursor[E]{Next: start(s), OnClose: s.Close}, nil
	}, in.src.Contexts...))
}
