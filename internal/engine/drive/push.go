// Package drive has the three ways in which elements get from a source to a reducer. All three bind the same
// stages, by stages.Stage.Bind.
//
//   - push.go: the source calls the stages, which call the reducer.
//   - pull.go: a cursor steps the stages until one element comes out.
//   - fold.go: workers push the parts of the source, each into an accumulator of its own, and those are merged in order.
package drive

import (
	"context"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Reduce runs r over all of src. It is the body of every serial driver.
func Reduce[T, R any](scope *cancel.Scope, src sources.Source[T], r reducers.Reducer[T, R]) (R, error) {
	acc := r.Start(reducers.Env{Scope: scope.With(src.Contexts...)})
	defer func() { _ = acc.Close() }() // for a panic; Result closes otherwise
	reducers.Fill(acc, scope, src.Push)
	return acc.Result()
}

// Through returns the source that pushes the elements of src through s. It
// splits if src does and s is stateless.
func Through[A, B any](src sources.Source[A], s stages.Stage[A, B]) sources.Source[B] {
	out := sources.Source[B]{Name: stages.Piped(src.Name, s.Name), Push: Push(src.Push, s, src.Contexts), Exclusive: src.Exclusive, Contexts: src.Contexts}
	if src.Split != nil && s.Serial == nil {
		out.Split = sources.MapParts(src, func(part sources.Pusher[A]) sources.Pusher[B] { return Push(part, s, src.Contexts) })
	}
	return out
}

// Push returns the Pusher that sends the elements of push through s, with
// the Contexts of their source. This is the one place where a pushed run is
// bound, flushed and closed.
func Push[A, B any](push sources.Pusher[A], s stages.Stage[A, B], contexts []context.Context) sources.Pusher[B] {
	return func(scope *cancel.Scope, in stages.Consumer[B]) (err error) {
		if s.Err != nil {
			return s.Err
		}
		r := &stages.Hooks{Scope: scope.With(contexts...)}
		if err := r.Scope.Check(); err != nil {
			return err
		}
		defer errs.CloseInto(&err, r.Close)
		first := s.Bind(r, in)
		if first.Checker = in.Checker; r.MayHold() { // then a bad record would overtake those that are held
			first.Checker = nil
		}
		if err = r.DrainReadAhead(push(scope, first)); errs.Failed(err) {
			return err
		}
		if flushErr := r.Flush(); flushErr != nil {
			return flushErr
		}
		if r.FlushStopped {
			return errs.ErrStop
		}
		return err
	}
}
