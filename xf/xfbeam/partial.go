package xfbeam

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// A partial is what became of some consecutive elements: the bytes of an accumulator, and
// then any stop or failure that ended them.
type partial struct {
	// Number and then Piece give its place among the partials that it is merged with.
	Number, Piece int
	Files         int // how many it accounts for
	State         []byte
	Stopped       bool
	Failure       []failure // one or none
}

// A failure is an error as data. Its texts are bytes, since a runner may insist that strings are UTF-8.
type failure struct {
	Placed                bool // it has the fields of a source.Error
	Line                  int
	Name, Record, Message []byte
}

func failureOf(err error) []failure {
	e, ok := errors.AsType[*source.Error](err)
	if !ok {
		return []failure{{Message: []byte(err.Error())}}
	}
	cause := strings.Replace(err.Error(), e.Error(), e.Err.Error(), 1)
	return []failure{{true, e.Line, []byte(e.Name), []byte(e.Record), []byte(cause)}}
}

func (f failure) asError() error {
	cause := errors.New(string(f.Message))
	if !f.Placed {
		return cause
	}
	return &source.Error{Name: string(f.Name), Line: f.Line, Record: string(f.Record), Err: cause}
}

// inOrder returns the partials that next gives, which a runner delivers in any order.
func inOrder(next func(*partial) bool) (all []partial) {
	for p := (partial{}); next(&p); p = (partial{}) {
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b partial) int { return cmp.Or(a.Number-b.Number, a.Piece-b.Piece) })
	return all
}

// mergeInto adds parts to total, up to the first stop or failure, as a serial run would have come
// to nothing after that. The partial that it returns has only that stop or failure.
func mergeInto[T, R any](total *rf.Accumulator[T, R], r rf.Reducer[T, R], parts []partial) (ending partial, err error) {
	for _, part := range parts {
		if len(part.State) > 0 {
			right, err := r.Resume(part.State)
			if err == nil {
				err = total.Merge(right)
			}
			if err != nil {
				return partial{Stopped: true}, ignoreStop(err)
			}
		}
		if part.Stopped || len(part.Failure) > 0 {
			return partial{Stopped: part.Stopped, Failure: part.Failure}, nil
		}
	}
	return partial{}, nil
}

// resultOf returns the result of r over parts, or their failure.
func resultOf[T, R any](r rf.Reducer[T, R], parts []partial) (result R, err error) {
	total := r.Start()
	defer func() { _ = total.Close() }() // Result closes, unless there is a failure already
	ending, err := mergeInto(total, r, parts)
	if err != nil {
		return result, err
	} else if len(ending.Failure) > 0 {
		return result, ending.Failure[0].asError()
	}
	return total.Result()
}

func ignoreStop(err error) error {
	if err == rf.ErrStop {
		return nil
	}
	return err
}

// storable returns why the runs of r cannot be shipped as bytes, or nil if they can.
func storable[T, R any](r rf.Reducer[T, R]) error {
	acc := r.Start()
	_, err := acc.MarshalBinary()
	return errors.Join(err, acc.Close())
}
