package source

import (
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/drive"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// FromPush makes a [Source] of something that can only be pushed, such as an xf.Eduction with an expanding
// stage. Its cursor suspends the push with [iter.Pull], so memory stays constant, but each pulled element
// costs a coroutine switch: several times as much as any other cursor. Pushing it costs nothing extra, and
// xf.Fold reads it as it would read r.
//
// As with iter.Pull, the program is aborted if a cursor is used both with and
// without its goroutine locked to a thread. That happens to one that is begun in
// an init func and continued in main.
func FromPush[T any](r rf.Reducible[T]) Source[T] {
	arg.Check(r != nil, "source.FromPush", "nil source")
	src := sources.Of[T](r)
	return wrap(src.Name, pullable(src))
}

// pullable gives src a way to be opened, if it has none.
func pullable[T any](src sources.Source[T]) sources.Source[T] {
	if src.Open == nil {
		src.Open = func(scope *cancel.Scope) (sources.Cursor[T], error) { return drive.Suspend(scope, src.Push), nil }
	}
	return src
}

// FromSeq returns the elements of seq, which each run ranges over anew. Pulling
// costs what it does for [FromPush], and has the same limit on thread locking.
func FromSeq[T any](seq iter.Seq[T]) Source[T] {
	arg.Func(seq != nil, "source.FromSeq")
	return fromSeq2("source.FromSeq", func(yield func(T, error) bool) {
		seq(func(v T) bool { return yield(v, nil) })
	})
}

// FromSeq2 is [FromSeq] for a sequence with errors, the first of which ends it.
func FromSeq2[T any](seq iter.Seq2[T, error]) Source[T] {
	arg.Func(seq != nil, "source.FromSeq2")
	return fromSeq2("source.FromSeq2", seq)
}

func fromSeq2[T any](name string, seq iter.Seq2[T, error]) Source[T] {
	return wrap(name, pullable(sources.Source[T]{Push: sources.StopPushOnUntil(func(scope *cancel.Scope, in stages.Consumer[T]) error {
		for v, err := range seq {
			if err == nil {
				err = in.Step(v)
			}
			if err == nil {
				err = scope.Check()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})}))
}
