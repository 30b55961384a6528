package model_test

import (
	"fmt"
	"io"
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

type (
	pullable   = xf.Pullable[int, int]
	transducer = xf.Transducer[int, int]
)

// A stage is a real stage beside its model.
type stage struct {
	name     string
	stateful bool
	push     func(*world) transducer
	pull     func(*world) pullable // nil if the stage expands
	model    func(scope, stream) stream
}

// A kinds is a set of the kinds of stage that may be drawn in some place.
// Stateless stages that can be pulled are allowed everywhere.
type kinds int

const (
	stateful kinds = 1 << iota
	flushing
	expanding
	parallel

	anyKind = stateful | flushing | expanding | parallel
)

func pulled(name string, build func(*world) pullable, step rule) stage {
	s := pushed(name, func(w *world) transducer { return build(w) }, step)
	s.pull = build
	return s
}

func pushed(name string, build func(*world) transducer, step rule) stage {
	return stage{name: name, push: build, model: func(sc scope, in stream) stream { return sc.apply(in, step, nil) }}
}

func (s stage) withState() stage {
	s.stateful = true
	return s
}

// withFlush gives s the model of a stage that has a flush.
func (s stage) withFlush(step, flush rule) stage {
	s.model = func(sc scope, in stream) stream { return sc.apply(in, step, flush) }
	return s.withState()
}

func last(seen []int) int { return seen[len(seen)-1] }

func pass(seen []int) ([]int, error) { return []int{last(seen)}, nil }

func passIf(keep bool, seen []int) ([]int, error) {
	if !keep {
		return nil, nil
	}
	return pass(seen)
}

func identity() stage {
	return pulled("Identity", func(*world) pullable { return xf.Identity[int]() }, pass)
}

func trapped(t trap) stage {
	return pulled(fmt.Sprintf("Check(%v)", t), func(w *world) pullable {
		return xf.Check(func(v int) error { return w.raise(t.on(v)) })
	}, func(seen []int) ([]int, error) {
		if err := t.on(last(seen)); err != nil {
			return nil, err
		}
		return pass(seen)
	})
}

// runningSum makes any input ascend.
func runningSum() stage {
	return pulled("Scan(+)", func(*world) pullable { return xf.Scan(0, func(sum, v int) int { return sum + v%3 }) },
		func(seen []int) ([]int, error) { return []int{lo.SumBy(seen, func(v int) int { return v % 3 })}, nil },
	).withState()
}

// then composes two stages.
func (s stage) then(next stage) stage {
	both := stage{
		name: s.name + " > " + next.name, stateful: s.stateful || next.stateful,
		push:  func(w *world) transducer { return xf.Comp(s.push(w), next.push(w)) },
		model: func(sc scope, in stream) stream { return next.model(sc, s.model(sc, in)) },
	}
	if s.pull != nil && next.pull != nil {
		both.pull = func(w *world) pullable { return xf.CompPull(s.pull(w), next.pull(w)) }
	}
	return both
}

// chain draws one to three stages in a row.
func (d *drawer) chain(allowed kinds, depth int) stage {
	s := d.stage(allowed, depth)
	for range d.evenly(3) {
		s = s.then(d.stage(allowed, depth))
	}
	return s
}

func (d *drawer) stage(allowed kinds, depth int) stage {
	options := []func() stage{d.statelessStage, d.statelessStage, func() stage { return trapped(d.trap()) }}
	if allowed&stateful != 0 {
		options = append(options, d.statefulStage)
	}
	if allowed&flushing != 0 {
		options = append(options, d.flushingStage)
	}
	if allowed&expanding != 0 {
		options = append(options, func() stage { return d.expandingStage(allowed) })
	}
	if needed := stateful | flushing | expanding; allowed&needed == needed {
		options = append(options, func() stage { return d.keyedStage(allowed, depth) })
	}
	if depth > 0 {
		options = append(options, func() stage { return d.catch(allowed&stateful, depth-1) })
		options = append(options, func() stage { return d.watched(allowed, depth-1) })
	}
	if depth > 0 && allowed&parallel != 0 {
		options = append(options, func() stage { return d.parallel(depth - 1) })
	}
	return oneOf(d, options...)
}

func (d *drawer) statelessStage() stage {
	n := d.between(2, 5)
	shift, keep := func(v int) int { return (v + n) % span }, func(v int) bool { return v%n != 1 }
	return oneOf(d, identity, func() stage {
		return pulled(fmt.Sprintf("Map(+%d)", n), func(*world) pullable { return xf.Map(shift) },
			func(seen []int) ([]int, error) { return []int{shift(last(seen))}, nil })
	}, func() stage {
		return pulled(fmt.Sprintf("Filter(%%%d != 1)", n), func(*world) pullable { return xf.Filter(keep) },
			func(seen []int) ([]int, error) { return passIf(keep(last(seen)), seen) })
	}, withClose)
}

func withClose() stage {
	return pulled("New(with a Close)", func(w *world) pullable {
		return xf.New(func() xf.Machine[int, int] {
			return xf.Machine[int, int]{Step: func(v int) (int, bool, error) { return v, true, nil }, Close: w.ledger.Open()}
		}).Stateless()
	}, pass)
}

func (d *drawer) statefulStage() stage {
	n := d.evenly(6)
	return oneOf(d, func() stage {
		return pulled(fmt.Sprintf("Take(%d)", n), func(*world) pullable { return xf.Take[int](n) },
			func(seen []int) ([]int, error) {
				values, _ := passIf(n > 0, seen)
				return values, lo.Ternary(len(seen) >= n, rf.ErrStop, nil)
			})
	}, func() stage {
		return pulled(fmt.Sprintf("Drop(%d)", n/2), func(*world) pullable { return xf.Drop[int](n / 2) },
			func(seen []int) ([]int, error) { return passIf(len(seen) > n/2, seen) })
	}, func() stage {
		return pulled("Distinct", func(*world) pullable { return xf.Distinct[int]() },
			func(seen []int) ([]int, error) { return passIf(slices.Index(seen, last(seen)) == len(seen)-1, seen) })
	}, runningSum).withState()
}

func (d *drawer) flushingStage() stage {
	return oneOf(d, func() stage {
		n := d.between(2, 3)
		digest := func(batch []int) int { return lo.Sum(batch) % span }
		tail := func(seen []int, size int) ([]int, error) {
			return passIf(size > 0, []int{digest(seen[len(seen)-size:])})
		}
		return pulled(fmt.Sprintf("PartitionAll(%d) > Map(sum)", n), func(*world) pullable {
			return xf.CompPull(xf.PartitionAll[int](n), xf.Map(digest))
		}, nil).withFlush(
			func(seen []int) ([]int, error) { return tail(seen, lo.Ternary(len(seen)%n == 0, n, 0)) },
			func(seen []int) ([]int, error) { return tail(seen, len(seen)%n) })
	}, func() stage {
		v := d.value()
		exit := oneOf(d, func() error { return nil }, d.exit)
		emits := exit == nil || exit == rf.ErrStop
		return pulled(fmt.Sprintf("New(flushing %d, %s)", v, describe(exit)), func(w *world) pullable {
			return xf.New(func() xf.Machine[int, int] {
				return xf.Machine[int, int]{
					Step:  func(v int) (int, bool, error) { return v, true, nil },
					Flush: func() (int, bool, error) { return v, true, w.raise(exit) },
					Close: w.ledger.Open(),
				}
			})
		}, nil).withFlush(pass, func([]int) ([]int, error) { return lo.Ternary(emits, []int{v}, nil), exit })
	})
}

func (d *drawer) expandingStage(allowed kinds) stage {
	options := []func() stage{func() stage {
		spread := func(v int) []int { return []int{v, (v + 5) % span, v / 2}[:(v+2)%4] }
		return pushed("MapcatSlice", func(*world) transducer { return xf.MapcatSlice(spread) },
			func(seen []int) ([]int, error) { return spread(last(seen)), nil })
	}, func() stage {
		return pushed("MapcatSource(Take(2) of 3)", func(*world) transducer {
			return xf.MapcatSource(func(v int) source.Source[int] { return source.Through(source.Range(v, v+3), xf.Take[int](2)) })
		}, func(seen []int) ([]int, error) { return []int{last(seen), last(seen) + 1}, nil })
	}, func() stage {
		type resource struct {
			io.Closer
			value int
		}
		return pushed("WithOpen", func(w *world) transducer {
			open := func(v int) (resource, error) { return resource{testkit.Closer(w.ledger.Open()), v}, nil }
			return xf.Comp(xf.WithOpen(open), xf.Map(func(r resource) int { return r.value }))
		}, pass)
	}}
	if allowed&flushing != 0 {
		options = append(options, func() stage {
			return pushed("TakeLast(3)", func(*world) transducer { return xf.TakeLast[int](3) }, nil).withFlush(
				func([]int) ([]int, error) { return nil, nil },
				func(seen []int) ([]int, error) { return seen[max(len(seen)-3, 0):], nil })
		})
	}
	return oneOf(d, options...)
}

// catch draws a Catch around stages that can fail. None of them has a flush, so
// it is all one to the model whether the handler answers or the failing stage.
func (d *drawer) catch(allowed kinds, depth int) stage {
	inner := d.stage(allowed, depth).then(trapped(trap{d.value(), d.fault(false)}))
	if d.evenly(2) == 1 {
		inner = inner.then(d.stage(allowed, depth))
	}
	answer := oneOf(d, func() error { return nil }, d.exit)
	s := pulled(fmt.Sprintf("Catch(%s, %s)", inner.name, describe(answer)), func(w *world) pullable {
		return xf.Catch(inner.pull(w), func(int, error) error { return w.raise(answer) })
	}, nil)
	s.stateful = inner.stateful
	s.model = func(sc scope, in stream) stream {
		return inner.model(scope{sc.choices, func(error) error {
			if sc.catch != nil && isFailure(answer) {
				return sc.catch(answer)
			}
			return answer
		}}, in)
	}
	return s
}

func (d *drawer) parallel(depth int) stage {
	workers, inner := d.between(1, 3), d.chain(0, depth)
	return stage{
		name: fmt.Sprintf("Parallel(%d, %s)", workers, inner.name), stateful: true,
		push: func(w *world) transducer { return xf.Parallel(workers, inner.pull(w)) },
		model: func(sc scope, in stream) stream {
			if in.fault != nil {
				// Any part of what was read ahead of the fault may be delivered.
				in = in.cut(sc.choose(len(in.values)+1), in.fault)
			}
			return inner.model(sc, in)
		},
	}
}

// watched draws Measure around any stages, or Trace around some that do not panic. Neither changes the model.
func (d *drawer) watched(allowed kinds, depth int) stage {
	around := func(name string, inner stage, push func(transducer) transducer, pull func(pullable) pullable) stage {
		s := inner
		s.name, s.push = name+"("+inner.name+")", func(w *world) transducer { return push(inner.push(w)) }
		if inner.pull != nil {
			s.pull = func(w *world) pullable { return pull(inner.pull(w)) }
		}
		return s
	}
	return oneOf(d, func() stage {
		return around("Measure", d.chain(allowed, depth),
			func(t transducer) transducer { return xf.Measure(new(xf.Meter), t) },
			func(p pullable) pullable { return xf.Measure(new(xf.Meter), p) })
	}, func() stage {
		first := d.statelessStage()
		if allowed&stateful != 0 {
			first = first.then(d.statefulStage())
		}
		return around("Trace", first.then(trapped(trap{d.value(), d.fault(false)})), xf.Trace, xf.Trace)
	})
}
