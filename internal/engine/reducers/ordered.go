package reducers

import (
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/value/mem"
)

// leastBytes is the least that an element that waits is taken to hold, since a [Scale] does not see all that it points to.
const leastBytes = 64

// InOrder returns r as a reducer that a fold feeds in source order. Each of its elements stands for
// so many of the source's.
func InOrder[T, R any](name string, r Reducer[T, R], elements int) Reducer[T, R] {
	traits := SharedTraits(name)
	traits.Name, traits.Err = stages.Call(name, r.Traits.Name), r.Traits.Err
	least := min(elements, mostBytes/leastBytes) * leastBytes
	return New(traits, func(env Env, at *int) States[T, R] {
		if env.Fold == nil {
			return r.States(env, at)
		}
		total := Share(env, func() *ordered[T, R] {
			env.Fold.Ordered = true
			return &ordered[T, R]{States: r.States(Env{Scope: env.Scope}, at), scope: env.Scope, branch: env.branch, scale: NewScale[T]()}
		})
		if env.Part == nil {
			return total
		} else if env.Part.HandOver == nil {
			return &feeding[T, R]{step: unlessStopped(total.branch, total.step)}
		}
		return &feeding[T, R]{step: total.gather(env.Part, least)}
	})
}

// ordered is the one state that a fold has of an InOrder.
type ordered[T, R any] struct {
	States[T, R]
	scope   *cancel.Scope
	branch  *branch
	scale   Scale[T]
	next    func(T) error
	stopped atomic.Bool
	spares  spares[T]
}

func (o *ordered[T, R]) Consumer() stages.Consumer[T] {
	o.next = o.States.Consumer().Step
	return stages.Consumer[T]{Step: o.step}
}

func (o *ordered[T, R]) step(v T) error {
	if o.stopped.Load() {
		return errs.ErrStop
	}
	err := o.next(v)
	if err != nil && err == errs.ErrStop {
		o.stopped.Store(true)
	}
	return err
}

// gather returns the step of a part, for elements that each hold at least so many bytes.
func (o *ordered[T, R]) gather(part *Part, least int) func(T) error {
	var items []T
	queue := part.newQueue(o.branch, func() func(int) error {
		all, next := items, 0
		items = nil
		return func(n int) error {
			err := stages.StepAll(stages.Consumer[T]{Step: o.step}, o.scope, all[next:next+n])
			if next += n; next == len(all) {
				clear(all)
				o.spares.put(all)
			}
			return errs.Failure(err)
		}
	})
	return func(v T) error {
		if o.stopped.Load() {
			return errs.ErrStop
		} else if items == nil {
			items = o.spares.get()
		}
		items = append(mem.Grow(items), v)
		return part.added(queue, max(least, o.scale.Bytes(&items[len(items)-1])))
	}
}

// Merge has nothing to absorb, since the part's elements have been delivered.
func (o *ordered[T, R]) Merge(_ States[T, R], _ Targets, stop func(int)) error {
	if o.stopped.Load() {
		stop(0)
	}
	return nil
}
