package sources

import (
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/run"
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

func (h *Handle[T, P]) source() Source[T] { return h.src }

// Reduce pushes every element to step, and returns step's error or a failure. A
// stop that began inside the source is no more than its end, except in a part.
func (h *Handle[T, P]) Reduce(step func(T) error) error {
	gate := run.NewGate(nil, step)
	err := h.src.Push(nil, run.Inlet[T]{Step: gate.Step})
	switch {
	case errs.IsUnplaced(gate.Err):
		return err // step belongs to an outer run, which needs its mark back
	case gate.Err == nil && !h.isPart:
		err = errs.Failure(err)
	}
	return errs.ForUser(err)
}

// Split returns at most n parts. An rf.Splitter has no way to say that a part may
// be dropped, so such a part is joined to the one before it.
func (h *Handle[T, P]) Split(n int) ([]P, error) {
	parts, err := PartsOf(h.src, n)
	if err != nil {
		return nil, errs.ForUser(err)
	}
	var handles []P
	for len(parts) > 0 {
		end := 1
		for end < len(parts) && parts[end].Dropped != nil {
			end++
		}
		part := &Handle[T, P]{src: Source[T]{Push: InTurn(parts[:end])}, isPart: true}
		handles, parts = append(handles, any(part).(P)), parts[end:]
	}
	return handles, nil
}

// Of returns the shape of src. For a type of a user's own, that is made of
// its Reduce, behind a Gate, and its Split. Such a type can embed only an
// interface of ours, which does not promote the method that is sought here.
func Of[T any, P Reducible[T]](src P) Source[T] {
	if own, ok := any(src).(interface{ source() Source[T] }); ok {
		return own.source()
	}
	foreign := Source[T]{Push: func(halt *halting.Signal, in run.Inlet[T]) error {
		gate := run.NewGate(halt, in.Step)
		return gate.Outcome(src.Reduce(gate.Step))
	}}
	if splitter, ok := any(src).(interface{ Split(int) ([]P, error) }); ok {
		foreign.Split = func(n int) ([]Part[T], error) {
			reducibles, err := splitter.Split(max(n, 0))
			parts := make([]Part[T], len(reducibles))
			for i, r := range reducibles {
				parts[i].Push = Of[T](r).Push
			}
			return parts, err
		}
	}
	return foreign
}

// PullableOf is Of for a source.Source, whose method Pull is given.
func PullableOf[T any, P Reducible[T], C UserCursor[T]](src P, pull func() C) Source[T] {
	s := Of[T](src)
	if s.Open == nil {
		s.Open = func(halt *halting.Signal) (Cursor[T], error) { return Adopt[T](halt, pull()), nil }
	}
	return s
}
