package xf

import (
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// Before returns the reducer that passes its elements through t into r. Under
// rf.GroupBy that gives each group a pipeline of its own. [Fold] takes it if t is
// stateless and Fold takes r. Otherwise put it inside rf.InOrder.
func Before[A, B, R any](t Transducer[A, B], r rf.Reducer[B, R]) rf.Reducer[A, R] {
	const fn = "xf.Before"
	stage, reducer := stages.StageOf(fn, t), reducers.Of[B, R](fn, r)
	return stages.Pack[rf.Reducer[A, R]](reducers.Before(stages.Call(fn, stage.Name, reducer.Traits.Name), stage, reducer))
}
