package reducers

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Before returns the reducer that passes its elements through s into r.
func Before[A, B, R any](name string, s stages.Stage[A, B], r Reducer[B, R]) Reducer[A, R] {
	return New(stages.Chain(s.Traits, r.Traits, name), func(env Env, at *int) States[A, R] {
		p := &piped[A, B, R]{stage: s, scope: env.Scope, at: at}
		if env.Part != nil {
			env.Part.OnEnd(p.flushAll) // before the inner reducer's, as stages flush first to last
		}
		p.inner = NewStoppable(r, env, at)
		return p
	})
}

// piped is the states of a Before. Each slot binds the stage anew, in front of the one
// consumer of the inner reducer.
type piped[A, B, R any] struct {
	NoQueue[A]
	stage stages.Stage[A, B]
	scope *cancel.Scope
	at    *int
	inner Stoppable[B, R]
	next  stages.Consumer[B]
	pipes []*pipe[A] // nil for a slot that came by a merge or from bytes, until it is stepped
}

type pipe[A any] struct {
	step    func(A) error
	hooks   stages.Hooks
	flushed bool
}

func (p *piped[A, B, R]) Add() error {
	if err := p.inner.Add(); err != nil {
		return err
	}
	p.pipes = append(p.pipes, nil)
	p.bind(len(p.pipes) - 1)
	return nil
}

func (p *piped[A, B, R]) bind(slot int) {
	bound := &pipe[A]{hooks: stages.Hooks{Scope: p.scope}}
	p.pipes[slot] = bound
	bound.step = p.stage.Bind(&bound.hooks, p.next).Step
}

func (p *piped[A, B, R]) Consumer() stages.Consumer[A] {
	step := p.inner.Consumer().Step
	p.next.Step = func(b B) error {
		if p.inner.Stopped(*p.at) { // a merge can stop it unknown to the stages
			return errs.ErrStop
		}
		err := step(b)
		if err != nil && err == errs.ErrStop {
			p.inner.Stop(*p.at)
		}
		return err
	}
	return stages.Consumer[A]{Step: func(a A) error {
		if p.pipes[*p.at] == nil {
			p.bind(*p.at)
		}
		return p.pipes[*p.at].step(a)
	}}
}

// flush flushes the stages of a slot, unless they have been.
func (p *piped[A, B, R]) flush(slot int) error {
	bound := p.pipes[slot]
	if bound == nil || bound.flushed {
		return nil
	}
	*p.at, bound.flushed = slot, true
	return bound.hooks.Flush()
}

func (p *piped[A, B, R]) flushAll() (err error) {
	for slot := 0; slot < len(p.pipes) && err == nil; slot++ {
		err = p.flush(slot)
	}
	return err
}

func (p *piped[A, B, R]) Merge(right States[A, R], targets Targets, stop func(int)) error {
	other := SameType[*piped[A, B, R]](right)
	for i, slot := range targets.Into {
		if err := other.flush(int(targets.From[i])); err != nil {
			return err
		}
		if int(slot) == len(p.pipes) {
			p.pipes = append(p.pipes, nil)
		}
	}
	if err := p.inner.Absorb(&other.inner, targets); err != nil {
		return err
	}
	for _, slot := range targets.Into {
		if p.inner.Stopped(int(slot)) {
			stop(int(slot))
		}
	}
	return nil
}

// Serialize leaves out the stages, which have no state if the reducer can combine.
func (p *piped[A, B, R]) Serialize(c StateCodec, slots []int32) {
	if c.Reading() {
		p.pipes = append(p.pipes, make([]*pipe[A], len(slots))...)
	}
	p.inner.Serialize(c, slots)
}

func (p *piped[A, B, R]) Result(slot int) (result R, err error) {
	if err = p.flush(slot); p.pipes[slot] != nil {
		err = errs.WithClose(err, p.pipes[slot].hooks.Close())
	}
	if err != nil {
		return result, errs.FromInner(err)
	}
	return p.inner.Result(slot)
}

func (p *piped[A, B, R]) Close(held *Resources) error {
	return errs.CloseAll(len(p.pipes)+1, func(i int) error {
		if i == len(p.pipes) {
			return p.inner.Close(held)
		} else if p.pipes[i] == nil {
			return nil
		}
		return p.pipes[i].hooks.Close()
	})
}
