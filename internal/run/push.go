package run

// Reducible is rf.Reducible, which this package cannot import.
type Reducible[T any] interface {
	Reduce(step func(T) error) error
}

// A Pusher is the push side of a source that the library made. It can be
// trusted to step nothing after an error, and it checks halt between elements,
// even those that a stage inside it drops. It returns ErrStop for a stop of its
// own too, as a part must.
type Pusher[T any] func(halt *Halt, in Inlet[T]) error

// Reduce makes p a Reducible that can serve as a part of a split source.
func (p Pusher[T]) Reduce(step func(T) error) error { return p(nil, Inlet[T]{Step: step}) }

// Whole is embedded in a source to give it a Reduce and to let PusherOf find
// its Pusher.
type Whole[T any] struct {
	push  Pusher[T]
	owner Reducible[T]
}

// NewWhole returns the Whole for owner, which must be a pointer, to embed.
func NewWhole[T any](owner Reducible[T], push Pusher[T]) Whole[T] { return Whole[T]{push, owner} }

// Reduce pushes every element to step. It returns step's error, or a failure;
// a stop that began inside the source is no more than its end.
func (w *Whole[T]) Reduce(step func(T) error) error {
	gate := NewGate(nil, step)
	err := w.push(nil, Inlet[T]{Step: gate.Step})
	if gate.Err == nil {
		return Bare(Failure(err))
	}
	return err
}

func (w *Whole[T]) whole() *Whole[T] { return w }

// PusherOf returns the push side of src.
func PusherOf[T any](src Reducible[T]) Pusher[T] {
	switch s := src.(type) {
	case Pusher[T]:
		return s
	case interface{ Pusher(Seal) Pusher[T] }: // a wrapper of our own
		return s.Pusher(Seal{})
	case interface{ whole() *Whole[T] }:
		// A user's type that embeds a source has this method too, but may have
		// a Reduce of its own.
		if w := s.whole(); w.owner == src {
			return w.push
		}
	}
	return func(halt *Halt, in Inlet[T]) error {
		gate := NewGate(halt, in.Step)
		return gate.Settle(src.Reduce(gate.Step))
	}
}

// Through returns the Pusher that sends the elements of push through s. This is
// the one place where a pushed run is bound, flushed and closed.
func Through[A, B any](push Pusher[A], s Stage[A, B]) Pusher[B] {
	return func(halt *Halt, in Inlet[B]) (err error) {
		if s.Err != nil {
			return s.Err
		}
		if err := halt.Check(); err != nil {
			return err
		}
		r := &Run{Halt: halt}
		defer CloseInto(&err, r.Close)
		if err = push(halt, s.Bind(r, in)); Failed(err) {
			return err
		}
		if flushErr := r.Flush(); flushErr != nil {
			return flushErr
		}
		if r.flushStopped {
			return ErrStop
		}
		return err
	}
}

// Split returns the parts of src, which is its own only part if it cannot
// split. P is rf.Reducible.
func Split[T any, P Reducible[T]](src P, n int) ([]P, error) {
	if s, ok := Reducible[T](src).(interface{ Split(int) ([]P, error) }); ok {
		return s.Split(n)
	}
	return []P{src}, nil
}

// MapParts splits src and returns wrap of each part.
func MapParts[T any, P Reducible[T], Q any](src P, n int, wrap func(Pusher[T]) Q) ([]Q, error) {
	parts, err := Split[T](src, n)
	if err != nil {
		return nil, err
	}
	wrapped := make([]Q, len(parts))
	for i, part := range parts {
		wrapped[i] = wrap(PusherOf[T](part))
	}
	return wrapped, nil
}

// MaxParts bounds the parts of any source, whatever is asked for.
const MaxParts = 1 << 16

// Cut returns where part i of n begins in a span of the given size. The parts
// differ in size by at most one.
func Cut(size uint64, n, i int) uint64 {
	each, extra := size/uint64(n), size%uint64(n)
	return each*uint64(i) + min(uint64(i), extra)
}
