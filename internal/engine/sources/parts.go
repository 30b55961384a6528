package sources

import (
	"iter"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Part is some consecutive elements of a source. If it stops, the parts after it do not count.
type Part[T any] struct {
	Push Pusher[T]
	// Dropped is set for a part that an earlier one can drop without ending the run, as a stop inside
	// one input of a Concat drops the rest of that input. It is called once, when all earlier parts have ended.
	Dropped func() bool
	// MayWait is set for a part that may wait for ever for its next element, so that none may be held back.
	MayWait bool
}

// A Splitter gives the parts of a source, to be ranged over once.
type Splitter[T any] func(Request) (iter.Seq[Part[T]], error)

// A Request says how to split a source.
type Request struct {
	// MaxParts is the most parts that there may be. If it is 0, the source chooses, by Size and by its own size.
	MaxParts int
	Size     PartSize
	// Scope is that of the fold which reads the parts.
	Scope *cancel.Scope
	// Standalone is set if the parts go to a user, and not to a fold. Each must then be a run of its own, so none has Dropped.
	Standalone bool
	// Shared is for what the parts of the fold keep open.
	Shared *Shared
	// Workers is how many the fold has, for a source that must read another before it can give any part.
	Workers int
	// AmongOthers is set if other sources are read beside this one, so that it need not keep all cores busy.
	AmongOthers bool
}

// UserRequest returns the Request for a user's call of Split(n).
func UserRequest(n int) Request {
	return Request{MaxParts: max(n, 0), Scope: cancel.New(), Standalone: true}
}

// PartLimit bounds the parts of any source, whatever is asked for.
const PartLimit = 1 << 16

// A PartSize is the size of part that suits a reducer.
type PartSize int

const (
	AnyParts    PartSize = iota
	LargeParts           // since there is much to merge for each
	MediumParts          // since their keys wait in memory
	SmallParts           // since their elements wait in memory
)

// PartsOf returns the parts of s, which is its own only part if it does not split.
func PartsOf[T any](s Source[T], req Request) (iter.Seq[Part[T]], error) {
	if s.Split == nil {
		return OnePart(s.Push), nil
	}
	req.Scope = req.Scope.With(s.Contexts...) // which a fold lacks if s is one input of several
	parts, err := s.Split(req)
	if err == errs.ErrStop { // as a handler of a file's header may return
		return OnePart(Failing[T](err).Push), nil
	}
	return parts, err
}

// PartsOrFailure returns the parts that split gives. If that fails or panics, the result is one part that
// does so, since a serial run might end before it came to this source.
func PartsOrFailure[T any](split func() (iter.Seq[Part[T]], error)) (parts iter.Seq[Part[T]]) {
	outcome := pool.Call(func() (err error) {
		parts, err = split()
		return err
	})
	if outcome.Failed() {
		return OnePart(func(*cancel.Scope, stages.Consumer[T]) error { return outcome.Get() })
	}
	return parts
}

// NumberedParts returns part(0) to part(n-1).
//
//go:noinline
func NumberedParts[T any](n int, part func(i int) Pusher[T]) iter.Seq[Part[T]] {
	return func(yield func(Part[T]) bool) {
		for i := 0; i < n && yield(Part[T]{Push: part(i)}); i++ {
		}
	}
}

// Failing returns the part that has no elements, and ends with err.
func Failing[T any](err error) Part[T] {
	return Part[T]{Push: func(*cancel.Scope, stages.Consumer[T]) error { return err }}
}

// OnePart returns push, which reads a whole source, as the only part.
//
//go:noinline
func OnePart[T any](push Pusher[T]) iter.Seq[Part[T]] {
	return func(yield func(Part[T]) bool) { yield(Part[T]{Push: push, MayWait: true}) }
}

// MapParts returns the Splitter that gives wrap of each part of src.
func MapParts[A, B any](src Source[A], wrap func(Pusher[A]) Pusher[B]) Splitter[B] {
	return func(req Request) (iter.Seq[Part[B]], error) {
		parts, err := PartsOf(src, req)
		return func(yield func(Part[B]) bool) {
			parts(func(part Part[A]) bool { return yield(Part[B]{wrap(part.Push), part.Dropped, part.MayWait}) })
		}, err
	}
}

// PartStart returns where part i of n begins in a span of the given size. The parts
// differ in size by at most one.
func PartStart(size uint64, n, i int) uint64 {
	each, extra := size/uint64(n), size%uint64(n)
	return each*uint64(i) + min(uint64(i), extra)
}
