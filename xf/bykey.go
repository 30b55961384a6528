package xf

import (
	"cmp"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// ByKey runs t separately for each key, and emits the outputs of all keys as they come. So ByKey(account, Scan(0, add))
// is a running balance for each account, and ByKey(user, Take(3)) is the first three elements of each user.
//
// When the run of a key stops, it is flushed and closed, and the later elements of that key are dropped. When the
// input ends, the other keys are flushed in the order in which they first appeared. ByKey holds a copy of every key
// that it has seen, and the state of t for each that has not stopped. To forget keys that go quiet, use [Sessions].
func ByKey[A, B any, K comparable](key func(A) K, t Transducer[A, B]) Expanding[A, B] {
	arg.Func(key != nil, "xf.ByKey")
	each := stages.StageOf("xf.ByKey", t)
	traits := stateful("ByKey(" + each.Name + ")")
	traits.Err = each.Err
	kind := keys.KindOf[K]()
	return expander(traits, func(outer *stages.Hooks, emit func(B) error) Sink[A] {
		seen := keys.Table[K]{Kind: kind}
		var runs []*node[keyRun[A]] // by the number of the key; nil for one that has stopped
		var open list[keyRun[A]]    // in order of first appearance
		var downstream error        // which tells a stop of the whole run from that of one key
		next := stages.Consumer[B]{Step: func(b B) error {
			downstream = emit(b)
			return downstream
		}}
		finish := func(r *node[keyRun[A]]) (err error) {
			open.remove(r)
			defer errs.CloseInto(&err, r.value.hooks.Close)
			return cmp.Or(r.value.hooks.Flush(), downstream)
		}
		return Sink[A]{
			Step: func(a A) error {
				k, isNew := seen.Number(key(a))
				if isNew {
					runs = append(runs, open.add(keyRun[A]{hooks: stages.Hooks{Scope: outer.Scope, OnMisuse: outer.OnMisuse}}))
					runs[k].value.step = each.Bind(&runs[k].value.hooks, next).Step
				}
				r := runs[k]
				if r == nil {
					return nil
				}
				if err := r.value.step(a); err != errs.ErrStop || downstream != nil {
					return err
				}
				runs[k] = nil
				return outer.Scope.MarkEarlierLine(finish(r))
			},
			Flush: func() (err error) {
				for open.first != nil && err == nil {
					err = finish(open.first)
				}
				return err
			},
			Close: func() error { return open.closeAll(func(r *keyRun[A]) error { return r.hooks.Close() }) },
		}
	})
}

// A keyRun is the stages of one key.
type keyRun[A any] struct {
	step  func(A) error
	hooks stages.Hooks
}
