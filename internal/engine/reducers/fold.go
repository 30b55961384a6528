package reducers

import (
	"errors"
	"math"
	"sync"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// An Env is what the states of a reducer know of the run that they are in.
type Env struct {
	Scope *cancel.Scope
	// Fold is set for the states of a fold: those of one Part, or else those of the total
	// of a reducer that is Shared.
	Fold *Fold
	Part *Part
	// InGroup is set for states that have a slot for each key of some groups. All others have one slot.
	InGroup bool
	// Prepare, if set, gathers funcs that do some of the work of Result, for all slots at once. They call no user's
	// func, so they can run on other goroutines.
	Prepare *[]func()

	branch *branch // the innermost that the states of a total are in
}

// A branch is a reducer in the total of a fold that can stop while those beside it go on. Later
// parts do not know of that stop, so what they have gathered for it is ignored. Only the caller uses it.
type branch struct {
	outer   *branch
	stopped bool
}

func (b *branch) hasStopped() bool { return b != nil && (b.stopped || b.outer.hasStopped()) }

// unlessStopped returns step, for a part that the caller reads.
func unlessStopped[T any](b *branch, step func(T) error) func(T) error {
	if b.hasStopped() {
		return func(T) error { return errs.ErrStop }
	}
	return step
}

// A Fold is what the total and the parts of one xf.Fold have in common.
type Fold struct {
	Workers int
	// Keys is that of the reducer's traits. Ordered says that it takes some input in order.
	Keys    stages.Keys
	Ordered bool
	shared  []any // see Share
}

// Share returns the S of which a fold has only one. The states of the total make it, and those of
// each part find it by asking in the same order.
func Share[S any](env Env, create func() *S) *S {
	if part := env.Part; part != nil {
		part.shared++
		return env.Fold.shared[part.shared-1].(*S)
	}
	if env.Fold == nil {
		return create()
	}
	at := len(env.Fold.shared)
	env.Fold.shared = append(env.Fold.shared, nil) // first, since create may share more
	s := create()
	env.Fold.shared[at] = s
	return s
}

// A Part is one part of a fold, as its reducer sees it. It gathers the input for the reducers
// that take theirs in order, and hands that to the fold's caller.
type Part struct {
	// HandOver has the caller run f once all earlier parts have been merged, unless the run has ended
	// by then or this part does not count. If wait is set, it returns only after that. It reports false if the
	// part is no longer needed. It is nil for a part that the caller reads itself, which gathers nothing.
	HandOver func(f func() error, wait bool) bool
	// AwaitRoom waits until the part is near enough to its turn to have gathered so many bytes in all, and returns how many it
	// may gather before it asks again. That is 0 if the run has ended. It is set with HandOver.
	AwaitRoom func(bytes int) int
	// AwaitCore waits until at most two parts for each core are before this one, or the run has ended. More would hold memory, and
	// gain no time. It is set with HandOver.
	AwaitCore func()

	shared int // how many things Share has found
	onEnd  []func() error
	queues []queue
	turns  []turn
	bytes  int // that the queues hold
	// These are the bytes that it has gathered in all, and what AwaitRoom last returned.
	gathered, allowed int
}

// A queue returns what it has gathered, as a func that delivers the next n items of that, and is then empty.
type queue func() (deliver func(n int) error)

// A turn is some consecutive items for one queue. Delivering by turns keeps the order of a serial run
// among several reducers, and so which of them fails first.
type turn struct{ queue, items int32 }

// mostBytes is how much a part gathers before it hands that over. It is more than most parts
// give, so that a worker seldom waits for its turn.
const mostBytes = 2 << 20

// OnEnd registers what to do on the worker when the part has been read with no failure.
func (p *Part) OnEnd(f func() error) { p.onEnd = append(p.onEnd, f) }

// End calls the funcs of OnEnd.
func (p *Part) End() (err error) {
	for i := 0; i < len(p.onEnd) && err == nil; i++ {
		err = p.onEnd[i]()
	}
	return err
}

func (p *Part) newQueue(to *branch, q queue) int32 {
	p.queues = append(p.queues, func() func(int) error {
		deliver := q()
		return func(n int) error {
			if to.hasStopped() {
				return nil
			}
			return deliver(n)
		}
	})
	return int32(len(p.queues) - 1)
}

// added notes one more item, of about the given size, in a queue.
func (p *Part) added(queue int32, bytes int) error {
	if last := len(p.turns) - 1; last >= 0 && p.turns[last].queue == queue {
		p.turns[last].items++
	} else {
		p.turns = append(p.turns, turn{queue, 1})
	}
	if p.allowed < math.MaxInt { // which it is in its turn, when the sum could overflow
		if p.gathered += bytes; p.gathered > p.allowed {
			if p.allowed = p.AwaitRoom(p.gathered); p.allowed == 0 {
				return errs.ErrAbandoned
			}
		}
	}
	if p.bytes += bytes; p.bytes >= mostBytes && !p.HandOver(p.Take(), false) {
		return errs.ErrAbandoned
	}
	return nil
}

// Take returns the func that delivers all that has been gathered, which the fold's caller must run.
func (p *Part) Take() func() error {
	turns, deliver := p.turns, make([]func(int) error, len(p.queues))
	for i, take := range p.queues {
		deliver[i] = take()
	}
	p.turns, p.bytes = nil, 0
	return func() (err error) {
		for i := 0; i < len(turns) && err == nil; i++ {
			err = deliver[turns[i].queue](int(turns[i].items))
		}
		return err
	}
}

// spares keeps the buffers that have been delivered, for later parts to fill again.
type spares[T any] struct {
	mu   sync.Mutex
	free [][]T
}

func (s *spares[T]) get() (buf []T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		buf, s.free = s.free[last], s.free[:last]
	}
	return buf
}

func (s *spares[T]) put(buf []T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, buf[:0])
}

// feeding is the states of a part for a reducer that is Shared. All that it is stepped with goes to the total.
type feeding[T, R any] struct {
	NoQueue[T]
	step func(T) error
}

func (*feeding[T, R]) Add() error                                   { return nil }
func (f *feeding[T, R]) Consumer() stages.Consumer[T]               { return stages.Consumer[T]{Step: f.step} }
func (*feeding[T, R]) Merge(States[T, R], Targets, func(int)) error { panic(errNotTotal) }
func (*feeding[T, R]) Serialize(StateCodec, []int32)                { panic(errNotTotal) }
func (*feeding[T, R]) Result(int) (R, error)                        { panic(errNotTotal) }
func (*feeding[T, R]) Close(*Resources) error                       { return nil }

var errNotTotal = errors.New("the part of a fold was taken for its total")

// SharedTraits returns the traits of the named reducer, which is Shared.
func SharedTraits(name string) stages.Traits {
	return stages.Traits{Name: name, Shared: &stages.NotParallel{Name: name, Reducer: true}}
}
