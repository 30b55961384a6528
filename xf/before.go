package xf

import (
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// Before returns the reducer that passes its elements through t into r. Under
// rf.GroupBy that gives each group a pipeline of its own. It can combine if t is
// stateless and r can.
func Before[A, B, R any](t Transducer[A, B], r rf.Reducer[B, R]) rf.Reducer[A, R] {
	s, inner := run.StageOf("xf.Before", t), run.ReducerOf[B, R]("xf.Before", r)
	return run.Pack[rf.Reducer[A, R]](run.NewReducer(s.Then(inner.Traits(), "xf.Before"), func(halt *run.Halt) run.State[A, R] {
		p := &piped[A, B, R]{stages: run.Run{Halt: halt}, acc: inner.Start(halt)}
		run.CloseOnPanic(func() { p.inlet = s.Bind(&p.stages, run.Inlet[B]{Step: p.acc.Step}) }, p.Close)
		return p
	}))
}

// piped is one run of Before.
type piped[A, B, R any] struct {
	inlet  run.Inlet[A]
	stages run.Run
	acc    *run.Accumulator[B, R]
}

func (p *piped[A, B, R]) Inlet() run.Inlet[A] { return p.inlet }

func (p *piped[A, B, R]) Merge(right run.State[A, R]) error {
	twin := run.Twin[*piped[A, B, R]](right)
	if err := twin.stages.Flush(); err != nil {
		return err
	}
	return p.acc.Merge(twin.acc)
}

func (p *piped[A, B, R]) Result() (result R, err error) {
	if err := run.WithClose(p.stages.Flush(), p.stages.Close()); err != nil {
		return result, err
	}
	return p.acc.Result()
}

func (p *piped[A, B, R]) Close() (err error) {
	defer run.CloseInto(&err, p.acc.Close)
	return p.stages.Close()
}
