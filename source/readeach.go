package source

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/fetch"
	"github.com/transduce/transduce/internal/file/input"
)

// ReadEach returns the elements of read(in) for each of inputs in turn. It is [Files] for inputs of any kind. A stop
// that begins inside one of them ends only that one.
//
// A [Remote] input is opened and fetched before its turn, so that many small ones do not each cost a wait. At most 64
// are, and only a few at first. For that, inputs is read and read is called on a goroutine of their own. After any other
// input they wait for its turn to end, so it may be a [Reader] of an archive's current entry. xf.Fold reads several inputs at
// once, until it comes to a Reader or an [Opener].
func ReadEach[T any](inputs Source[Input], read func(Input) Source[T]) Source[T] {
	const fn = "source.ReadEach"
	arg.Func(read != nil, fn)
	list := unwrap(fn, inputs)
	push := func(scope *cancel.Scope, in stages.Consumer[T]) (err error) {
		r := startEach(scope, list, read, false)
		defer errs.CloseInto(&err, r.close)
		return pushInTurn(scope, r.nextInTurn, in)
	}
	exclusive := list.Split == nil || list.Exclusive
	return wrap(stages.Call(fn, list.Name), sources.Source[T]{
		Contexts: list.Contexts, Exclusive: exclusive, Push: push,
		Open: func(scope *cancel.Scope) (sources.Cursor[T], error) {
			r := startEach(scope, list, read, false)
			return sources.Over(r.close, func() (sources.Cursor[T], error) { return pullInTurn(scope, r.nextInTurn), nil })
		},
		Split: func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
			switch {
			case req.MaxParts == 0 && !req.Standalone:
				return splitEach(req, list, read), nil
			case exclusive: // whose inputs may be gone by the time that all are known
				return sources.OnePart(push), nil
			}
			return splitEachInto(req, list, read), nil
		},
	})
}

// splitEach returns the parts of each input, when its turn comes.
func splitEach[T any](req sources.Request, list sources.Source[Input], read func(Input) Source[T]) iter.Seq[sources.Part[T]] {
	req.AmongOthers = req.AmongOthers || req.Size != sources.SmallParts
	return func(yield func(sources.Part[T]) bool) {
		r := startEach(req.Scope, list, read, true)
		sources.Holding(req.Shared.Hold(r.close), func(yield func(sources.Part[T]) bool) {
			for wanted := true; wanted; {
				t, ok, err := r.next()
				if !ok {
					if err != nil {
						yield(sources.Failing[T](err))
					}
					return
				} else if t.ended != nil {
					r.closeLast = r.handOver(t)
					yield(sources.Part[T]{MayWait: true, Push: func(scope *cancel.Scope, in stages.Consumer[T]) error {
						if _, err := pushNested(t.src.Push, scope, in); err != nil {
							return err
						}
						return pushInTurn(scope, r.nextInTurn, in)
					}})
					return
				}
				sources.Holding(req.Shared.Hold(r.handOver(t)), partsInTurn(t.src, req))(func(part sources.Part[T]) bool {
					wanted = yield(part)
					return wanted
				})
			}
		})(yield)
	}
}

// splitEachInto returns a limited number of parts, for which it must first know all the inputs.
func splitEachInto[T any](req sources.Request, list sources.Source[Input], read func(Input) Source[T]) iter.Seq[sources.Part[T]] {
	var all []Input
	listing := pool.Call(func() error {
		return errs.Failure(list.Push(req.Scope, stages.Consumer[Input]{Step: func(in Input) error {
			all = append(all, in)
			return nil
		}}))
	})
	if len(all) == 1 && !listing.Failed() && !req.Standalone {
		return partsInTurn(unwrap("source.ReadEach", read(all[0])), req)
	}
	n := max(min(cmp.Or(req.MaxParts, len(all)), len(all), sources.PartLimit), 1)
	for _, in := range all {
		if sharesWithNext(in.spec("source.ReadEach")) {
			n = 1
		}
	}
	return func(yield func(sources.Part[T]) bool) {
		for i := range n {
			some := unwrap("", ReadEach(Slice(all[sources.PartStart(uint64(len(all)), n, i):sources.PartStart(uint64(len(all)), n, i+1)]), read))
			if !yield(sources.Part[T]{MayWait: true, Push: func(scope *cancel.Scope, in stages.Consumer[T]) error {
				if err := some.Push(scope, in); err != nil || i < n-1 {
					return err
				}
				return listing.Get()
			}}) {
				return
			}
		}
	}
}

// sharesWithNext reports whether an input may share a reader or a connection with the one after it.
func sharesWithNext(spec input.Spec) bool { return spec.Claim != nil || spec.Exclusive }

// A turn is the source of one input.
type turn[T any] struct {
	src   sources.Source[T]
	early *input.Early  // nil unless the input is remote
	ended chan struct{} // is set if the next input must not be asked for until this is closed
}

// eachRun is one run of a ReadEach.
type eachRun[T any] struct {
	lookAhead
	turns     *sources.LazyCursor[turn[T]]
	closeLast func() error // ends the turn that nextInTurn gave last; may be nil
}

const mostInputsAhead = 64

// startEach begins to read list. A fold may go on past a local input that shares nothing with the next.
func startEach[T any](scope *cancel.Scope, list sources.Source[Input], read func(Input) Source[T], inFold bool) *eachRun[T] {
	if scope == nil {
		scope = cancel.New() // since all the inputs must have one fetch.Scheduler
	}
	r := &eachRun[T]{lookAhead: lookAhead{room: make(chan struct{}, mostInputsAhead), waiting: map[*input.Early]bool{}}}
	r.ctx, r.cancel = scope.Context()
	r.widen(1)
	turns := sources.Opened(func(reading *cancel.Scope) (sources.Cursor[turn[T]], error) {
		inputs, queue, rank := sources.NewLazyCursor(list, reading), new(fetch.Queue), 0
		var ended chan struct{}
		return sources.Cursor[turn[T]]{OnClose: inputs.Close, Next: func() (t turn[T], ok bool, err error) {
			if ended != nil && !r.await(ended) {
				return t, false, r.ctx.Err()
			}
			in, ok, err := inputs.Next()
			if !ok {
				return t, false, err
			}
			spec := in.spec("source.ReadEach")
			if spec.Early = nil; spec.Remote {
				if !r.await(r.room) {
					return t, false, r.ctx.Err()
				}
				spec = spec.WithEarly(scope)
				r.add(spec.Early)
			} else if !inFold || sharesWithNext(spec) {
				t.ended = make(chan struct{})
			}
			t.src, t.early, ended = unwrap("source.ReadEach", read(newInput(spec))), spec.Early, t.ended
			if rank++; t.early != nil {
				t.early.Start(queue, rank)
			}
			return t, true, nil
		}}, nil
	}, list.Contexts...)
	ahead := Concurrent(wrap("", turns), mostInputsAhead/2, func(_ context.Context, t turn[T]) (turn[T], error) { return t, nil })
	r.turns = sources.NewLazyCursor(unwrap("", ahead), scope)
	return r
}

func (r *eachRun[T]) next() (turn[T], bool, error) {
	t, ok, err := r.turns.Next()
	r.widen(3)
	return t, ok, err
}

// handOver returns the func that ends t, which is then no longer r's to call.
func (r *eachRun[T]) handOver(t turn[T]) func() error {
	if t.early == nil {
		return func() error {
			if t.ended != nil {
				close(t.ended)
			}
			return nil
		}
	}
	r.forget(t.early)
	return t.early.Close
}

func (r *eachRun[T]) nextInTurn() (sources.Source[T], bool, error) {
	if err := r.endLast(); err != nil {
		return sources.Source[T]{}, false, err
	}
	t, ok, err := r.next()
	r.closeLast = r.handOver(t)
	return t.src, ok, err
}

func (r *eachRun[T]) endLast() error {
	closeLast := r.closeLast
	if r.closeLast = nil; closeLast == nil {
		return nil
	}
	return closeLast()
}

func (r *eachRun[T]) close() (err error) {
	defer errs.CloseInto(&err, r.endLast)
	defer errs.CloseInto(&err, r.closeWaiting)
	r.cancel()
	return r.turns.Close()
}

// lookAhead keeps the remote inputs of a ReadEach that wait for their turn.
type lookAhead struct {
	ctx    context.Context
	cancel func()
	room   chan struct{} // has a token for each further input that may be opened

	mu      sync.Mutex
	waiting map[*input.Early]bool
}

// widen allows up to n more inputs to be opened.
func (l *lookAhead) widen(n int) {
	for range min(n, cap(l.room)-len(l.room)) {
		l.room <- struct{}{}
	}
}

// await receives from ch, and reports false if the run has ended first.
func (l *lookAhead) await(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	case <-l.ctx.Done():
		return false
	}
}

func (l *lookAhead) add(e *input.Early) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting[e] = true
}

func (l *lookAhead) forget(e *input.Early) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.waiting, e)
}

// closeWaiting closes the inputs whose turn has not come, once no more can be added.
func (l *lookAhead) closeWaiting() (err error) {
	for e := range l.waiting {
		err = errs.WithClose(err, e.Close())
	}
	return err
}
