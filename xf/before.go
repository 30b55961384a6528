package xf

import (
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/reducers"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// Before returns the reducer that passes its elements through t into r. Under
// rf.GroupBy that gives each group a pipeline of its own. It can combine if t is
// stateless and r can.
func Before[A, B, R any](t Transducer[A, B], r rf.Reducer[B, R]) rf.Reducer[A, R] {
	s, inner := run.StageOf("xf.Before", t), reducers.Of[B, R]("xf.Before", r)
	return run.Pack[rf.Reducer[A, R]](reducers.New(s.Then(inner.Traits(), "xf.Before"), func(halt *halting.Signal, at *int) reducers.States[A, R] {
		return &piped[A, B, R]{stage: s, halt: halt, at: at, inner: reducers.NewStoppable(inner, halt, at)}
	}))
}

// piped is the runs of a Before. Each binds the stage anew, in front of the one
// inlet of the inner reducer.
type piped[A, B, R any] struct {
	stage run.Stage[A, B]
	halt  *halting.Signal
	at    *int
	inner reducers.Stoppable[B, R]
	next  run.Inlet[B]
	pipes []*pipe[A] // nil for a slot that came by a merge or from bytes, until it is stepped
}

type pipe[A any] struct {
	step   func(A) error
	stages run.Hooks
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
	bound := &pipe[A]{stages: run.Hooks{Halt: p.halt}}
	p.pipes[slot] = bound
	bound.step = p.stage.Bind(&bound.stages, p.next).Step
}

func (p *piped[A, B, R]) Inlet() run.Inlet[A] {
	step := p.inner.Inlet().Step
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
	return run.Inlet[A]{Step: func(a A) error {
		if p.pipes[*p.at] == nil {
			p.bind(*p.at)
		}
		return p.pipes[*p.at].step(a)
	}}
}

// finish flushes and closes the stages of a slot.
func (p *piped[A, B, R]) finish(slot int) error {
	bound := p.pipes[slot]
	if bound == nil {
		return nil
	}
	*p.at = slot
	return errs.WithClose(bound.stages.Flush(), bound.stages.Close())
}

func (p *piped[A, B, R]) Merge(right reducers.States[A, R], into reducers.Targets, stop func(int)) error {
	other := reducers.SameType[*piped[A, B, R]](right)
	for i, slot := range into {
		if slot < 0 {
			continue
		}
		if err := other.finish(i); err != nil {
			return err
		}
		if slot == len(p.pipes) {
			p.pipes = append(p.pipes, nil)
		}
	}
	if err := p.inner.Absorb(&other.inner, into); err != nil {
		return err
	}
	for _, slot := range into {
		if slot >= 0 && p.inner.Stopped(slot) {
			stop(slot)
		}
	}
	return nil
}

// Serialize leaves out the stages, which have no state if the reducer can combine.
func (p *piped[A, B, R]) Serialize(c reducers.StateCodec, slots int) {
	if c.Reading() {
		p.pipes = make([]*pipe[A], slots)
	}
	p.inner.Serialize(c, slots)
}

func (p *piped[A, B, R]) Result(slot int) (result R, err error) {
	if err := p.finish(slot); err != nil {
		return result, errs.FromInner(err)
	}
	return p.inner.Result(slot)
}

func (p *piped[A, B, R]) Close(held *reducers.Resources) error {
	return errs.CloseAll(len(p.pipes)+1, func(i int) error {
		if i == len(p.pipes) {
			return p.inner.Close(held)
		} else if p.pipes[i] == nil {
			return nil
		}
		return p.pipes[i].stages.Close()
	})
}
