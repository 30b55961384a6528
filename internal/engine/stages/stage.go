package stages

import (
	"cmp"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
)

// Traits is what is known of a stage or a reducer before it runs.
type Traits struct {
	Name string
	// Serial says what keeps it out of parallel runs, and what to do about
	// that. It is nil if nothing does.
	Serial *NotParallel
	// Shared is set for a reducer of which a fold has only one state, which all parts feed. It cannot
	// be merged or stored, and this says so.
	Shared *NotParallel
	// Err fails every run before anything is read.
	Err error
	// Keys says what a fold must merge, for each part, of a reducer that holds keys.
	Keys Keys
	// Batchable is set for a reducer that has a Queue.
	Batchable bool
	// Exact is set for a Batchable reducer whose Merge gives the very result of stepping, and leaves its right side fit to be merged again.
	Exact bool
	// Finishes is set if a user's func makes a part of the result.
	Finishes bool
	// NeverStops is set for a reducer that is known to take all of its input.
	NeverStops bool
}

// Keys is what it costs to merge the keys of a reducer.
type Keys uint8

const (
	// NoKeys is a reducer with none.
	NoKeys Keys = iota
	// QueuedKeys cost little more to merge than to look up, so parts can be small, and hold few.
	QueuedKeys
	// MergedKeys are each merged once for each part that has them, so parts should be few.
	MergedKeys
)

// Chain returns the traits of t followed by next, under the given name.
func Chain(t, next Traits, name string) Traits {
	return Traits{
		Name: name, Serial: cmp.Or(t.Serial, next.Serial), Shared: cmp.Or(t.Shared, next.Shared),
		Err: cmp.Or(t.Err, next.Err), Keys: max(t.Keys, next.Keys), Batchable: t.Batchable && next.Batchable,
		Exact: t.Exact && next.Exact, Finishes: t.Finishes || next.Finishes,
	}
}

// CannotCombine returns what keeps a reducer's states from being merged or stored, or nil.
func CannotCombine(t Traits) *NotParallel { return cmp.Or(t.Serial, t.Shared) }

// A NotParallel is the ErrNotParallel of one stage or reducer.
type NotParallel struct {
	Name    string
	Reducer bool
	Advice  string // a remedy for the commonest use of this stage, if it has its own
	InGroup bool   // the reducer would do for a fold, were it not inside a GroupBy
}

func (o *NotParallel) Error() string {
	switch {
	case o.InGroup:
		return "the reducer " + o.Name + " " + errs.ErrNotParallel.Error() + " for each group: put rf.InOrder around the outermost reducer that groups"
	case o.Reducer:
		return "the reducer " + o.Name + " " + errs.ErrNotParallel.Error() + ", because it cannot combine partial results: " +
			"under xf.Fold, put rf.InOrder around it and any GroupBy that it is in; or use xf.Transduce, or give an rf.New or rf.Try a WithCombine"
	}
	advice := o.Advice
	if advice != "" {
		advice += "; otherwise, "
	}
	return "the stage " + o.Name + " " + errs.ErrNotParallel.Error() + ", because it keeps state between elements: " + advice +
		"under xf.Fold, move it and the later stages into rf.InOrder(xf.Before(stages, reducer)); or use xf.Transduce, and keep it outside xf.Parallel; " +
		"or, if it is your own and keeps none, mark it Stateless()"
}

func (o *NotParallel) Unwrap() error { return errs.ErrNotParallel }

// A Stage is the one form of every transducer, whether it is pushed, pulled or
// folded.
type Stage[A, B any] struct {
	Traits
	// Bind makes the state for one run, and registers with r what it owes.
	Bind func(r *Hooks, next Consumer[B]) Consumer[A]
	// Watched, which only a composition has, returns it with each of its stages watched by w.
	Watched func(w Watcher) Stage[A, B]
}

// Compose returns the stage that passes the outputs of s to t.
//
//go:noinline
func Compose[A, B, C any](s Stage[A, B], t Stage[B, C]) Stage[A, C] {
	first, second := s.Bind, t.Bind
	return Stage[A, C]{
		Chain(s.Traits, t.Traits, s.Name+" > "+t.Name),
		func(r *Hooks, next Consumer[C]) Consumer[A] { return first(r, second(r, next)) },
		func(w Watcher) Stage[A, C] { return Compose(Watch(s, w), Watch(t, w)) },
	}
}

// StageOf returns the stage in b, which was passed to fn. It panics if there is
// none.
//
//go:noinline
func StageOf[A, B any](fn string, b Boxed[Stage[A, B]]) Stage[A, B] {
	arg.Check(b != nil && b.unbox() != nil, fn, "nil or zero-value stage; make one with a function of package xf. For no stage, pass xf.Identity, or use rf.Reduce")
	return *b.unbox()
}
