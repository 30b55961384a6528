package sources

import (
	"fmt"
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Reducible is rf.Reducible, which this package cannot import. The type
// parameters named P stand for that.
type Reducible[T any] interface {
	Reduce(step func(T) error) error
}

// A Handle is a Source as users see it: an rf.Reducible and an rf.Splitter.
// Of is the way back.
type Handle[T any, P Reducible[T]] struct {
	src    Source[T]
	isPart bool
}

// NewHandle returns the handle of src.
func NewHandle[T any, P Reducible[T]](src Source[T]) *Handle[T, P] { return &Handle[T, P]{src: src} }

func (h *Handle[T, P]) source() *Source[T] { return &h.src }

// Inside returns the source of h.
func Inside[T any, P Reducible[T]](h *Handle[T, P]) *Source[T] { return &h.src }

// String returns the name of the source.
func (h *Handle[T, P]) String() string { return h.src.Name }

// Reduce pushes every element to step, and returns step's error or a failure. A
// stop that began inside the source is no more than its end, except in a part.
func (h *Handle[T, P]) Reduce(step func(T) error) error {
	gate := stages.NewGate(nil, step)
	err := h.src.Push(cancel.New(), stages.Consumer[T]{Step: gate.Step})
	if gate.Err == nil && !h.isPart {
		return errs.Failure(err)
	}
	return err
}

// Split returns at most n parts.
func (h *Handle[T, P]) Split(n int) (handles []P, _ error) {
	parts, err := PartsOf(h.src, UserRequest(n))
	if err != nil {
		return nil, err
	}
	name := "a part of " + h.src.Name
	parts(func(part Part[T]) bool {
		handle := &Handle[T, P]{isPart: true}
		handle.src.Name, handle.src.Push = name, part.Push
		handles = append(handles, any(handle).(P))
		return true
	})
	return handles, nil
}

// Of returns the insides of src. For a type of a user's own, that is made of
// its Reduce, behind a Gate, and its Split. Such a type can embed only an
// interface of ours, which does not promote the method that is sought here.
func Of[T any, P Reducible[T]](src P) Source[T] {
	if own, ok := any(src).(interface{ source() *Source[T] }); ok {
		return *own.source()
	}
	foreign := Source[T]{Name: fmt.Sprintf("%T", src), Push: StopPushOnUntil(func(scope *cancel.Scope, in stages.Consumer[T]) error {
		gate := stages.NewGate(scope, in.Step)
		err := src.Reduce(gate.Step)
		if gate.Err != nil && scope.HasNoLine() {
			err = errs.WithoutPosition(err) // which a file inside src has added, in a run of its own
		} else if gate.Err != nil && scope.HasEarlierLine() {
			errs.MarkEarlier(err, gate.Err)
		}
		return gate.Outcome(err)
	})}
	if splitter, ok := any(src).(interface{ Split(int) ([]P, error) }); ok {
		foreign.Split = func(req Request) (iter.Seq[Part[T]], error) {
			parts, err := splitter.Split(req.MaxParts)
			return NumberedParts(len(parts), func(i int) Pusher[T] { return Of[T](parts[i]).Push }), err
		}
	}
	return foreign
}

// OfPullable is Of for a source.Source, which was passed to fn. It panics if that is nil.
func OfPullable[T any, P Reducible[T], C UserCursor[T], S interface{ Pull() C }](fn string, src S) Source[T] {
	reducible, ok := any(src).(P)
	arg.Check(ok, fn, "nil source")
	s := Of[T](reducible)
	if s.Open == nil {
		s.Open = StopOnUntil(func(scope *cancel.Scope) (Cursor[T], error) { return Adopt[T](scope, src.Pull()), nil })
	}
	return s
}
