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
	"github.com/transduce/transduce/xf"
)

// ReadEach returns the elements of read(in) for each of inputs in turn. It is [Files] for inputs of any kind. A stop
// that begins inside one of them ends only that one.
//
// A [Remote] input is opened and fetched before its turn, so that many small ones do not each cost a wait. At most 64
// are, and only a few at first. For that, inputs is read and read is called on a goroutine of their own, ahead of need.
// xf.Fold reads several inputs at once.
func ReadEach[T any](inputs Source[Input], read func(Input) Source[T]) Source[T] {
	const fn = "source.ReadEach"
	arg.Func(read != nil, fn)
	list := unwrap(fn, inputs)
	return wrap(stages.Call(fn, list.Name), sources.Source[T]{
		Contexts: list.Contexts, Exclusive: list.Split == nil || list.Exclusive,
		Open: func(scope *cancel.Scope) (sources.Cursor[T], error) {
			r := startEach(scope, inputs, read)
			return sources.Over(r.close, func() (sources.Cursor[T], error) { return pullInTurn(scope, r.nextInTurn), nil })
		},
		Push: func(scope *cancel.Scope, in stages.Consumer[T]) (err error) {
			r := startEach(scope, inputs, read)
			defer errs.CloseInto(&err, r.close)
			return pushInTurn(scope, r.nextInTurn, in)
		},
		Split: func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
			if req.MaxParts > 0 || req.Standalone {
				return splitEachInto(req, list, read), nil
			}
			return splitEach(req, inputs, read), nil
		},
	})
}

// splitEach returns the parts of each input, when its turn comes.
func splitEach[T any](req sources.Request, inputs Source[Input], read func(Input) Source[T]) iter.Seq[sources.Part[T]] {
	req.AmongOthers = req.AmongOthers || req.Size != sources.SmallParts
	return func(yield func(sources.Part[T]) bool) {
		wanted := true
		err := func() (err error) {
			r := startEach(req.Scope, inputs, read)
			defer errs.CloseInto(&err, r.close)
			for wanted {
				t, ok, err := r.next()
				if !ok {
					return err
				}
				hold := req.Shared.Hold(r.handOver(t))
				sources.Holding(hold, partsInTurn(t.src, req))(func(part sources.Part[T]) bool {
					wanted = yield(part)
					return wanted
				})
			}
			return nil
		}()
		if err != nil && wanted {
			yield(sources.Failing[T](err))
		}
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

// A turn is the source of one input.
type turn[T any] struct {
	src   sources.Source[T]
	early *input.Early // nil unless the input is remote
	rank  int
}

// eachRun is one run of a ReadEach.
type eachRun[T any] struct {
	lookAhead
	turns     *sources.LazyCursor[turn[T]]
	closeLast func() error // ends the turn that nextInTurn gave last; may be nil
}

const mostInputsAhead = 64

func startEach[T any](scope *cancel.Scope, inputs Source[Input], read func(Input) Source[T]) *eachRun[T] {
	if scope == nil {
		scope = cancel.New() // since all the inputs must have one fetch.Scheduler
	}
	r := &eachRun[T]{lookAhead: lookAhead{room: make(chan struct{}, mostInputsAhead), waiting: map[*input.Early]bool{}}}
	r.ctx, r.cancel = scope.ReadContext()
	r.widen(1)
	rank, queue := 0, new(fetch.Queue)
	turns := Through(inputs, xf.Map(func(in Input) turn[T] {
		spec := r.admit(scope, in.spec("source.ReadEach"))
		rank++
		return turn[T]{unwrap("source.ReadEach", read(newInput(spec))), spec.Early, rank}
	}))
	opened := Concurrent(turns, mostInputsAhead/2, func(_ context.Context, t turn[T]) (turn[T], error) {
		if t.early != nil {
			t.early.Open(queue, t.rank)
		}
		return t, nil
	})
	r.turns = sources.NewLazyCursor(unwrap("", opened), scope)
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
		return func() error { return nil }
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
	defer errs.CloseInto(&err, func() error { return r.eachWaiting((*input.Early).Close) })
	r.stop()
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

// admit waits for room, and gives a remote input its Early.
func (l *lookAhead) admit(scope *cancel.Scope, spec input.Spec) input.Spec {
	if spec.Early = nil; !spec.Remote {
		return spec
	}
	select {
	case <-l.room:
	case <-l.ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() == nil {
		spec = spec.WithEarly(scope)
		l.waiting[spec.Early] = true
	}
	return spec
}

func (l *lookAhead) forget(e *input.Early) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.waiting, e)
}

// stop interrupts the inputs that wait, and admits no more.
func (l *lookAhead) stop() {
	l.cancel()
	_ = l.eachWaiting(func(e *input.Early) error {
		e.Cancel()
		return nil
	})
}

func (l *lookAhead) eachWaiting(f func(*input.Early) error) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for e := range l.waiting {
		err = errs.WithClose(err, f(e))
	}
	return err
}
