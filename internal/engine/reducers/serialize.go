package reducers

import (
	"github.com/transduce/transduce/internal/engine/errs"
)

// A StateCodec copies the states of a reducer to bytes or from them. One method of States
// describes both directions, so the two cannot disagree. The order of its calls, with their
// labels and types, is part of the stored format.
//
// After a failure, which it keeps, a StateCodec reads only zeros.
type StateCodec interface {
	// Reading reports whether the states are being filled.
	Reading() bool
	// Label adds to the shape of the reducer, and nothing to the bytes.
	Label(text string)
	// Value carries *p, which is zero if it is to be read.
	Value(p any)
	// Key is Value for a key, which must equal its copy.
	Key(p any)
	// Count carries the number of things that follow, and returns it.
	Count(n int) int
	// Check fails unless ok, which says that what was read makes sense. It reports whether nothing has failed.
	Check(ok bool) bool
	// Fail fails with err, unless that is nil. It is for a state that cannot be written.
	Fail(err error)
}

func (s *Stops) serialize(c StateCodec, slots []int32) {
	var some Stops // by place in slots
	for i := 0; i < len(slots) && *s != nil; i++ {
		if s.Stopped(int(slots[i])) {
			some.Stop(i)
		}
	}
	c.Value((*[]bool)(&some))
	if last := len(some) - 1; !c.Reading() || !c.Check(last < len(slots) && (some == nil || last >= 0 && some[last])) {
		return
	}
	for i, stopped := range some {
		if stopped {
			s.Stop(int(slots[i]))
		}
	}
}

// Failure returns the failure of a, if it has failed or ended.
func (a *Accumulator[T, R]) Failure() error {
	a.noticePanic()
	return errs.Failure(a.err)
}

// Serialize passes the state of a through c.
func (a *Accumulator[T, R]) Serialize(c StateCodec) {
	stopped := a.err == errs.ErrStop
	if c.Value(&stopped); stopped {
		a.err = errs.ErrStop
	}
	a.states.Serialize(c, onlySlot.Into)
}

// Restore begins a run with the state that c reads. r must be able to combine.
func Restore[T, R any](r *Reducer[T, R], c StateCodec) *Accumulator[T, R] {
	a := new(Accumulator[T, R])
	a.states = r.States(Env{}, &a.slot)
	errs.CloseOnPanic(func() {
		a.consumer = a.states.Consumer()
		a.Serialize(c)
	}, a.Close)
	return a
}
