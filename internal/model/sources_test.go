package model_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

type ints = source.Source[int]

// An input is a real source beside its model.
type input struct {
	name  string
	build func(*world) ints
	model func(*choices) stream
}

func (d *drawer) input(depth int) input {
	if depth == 0 {
		return oneOf(d, func() input { return d.splittable(d.values()) }, d.rangeOfInts, d.cursor, d.withPush, d.waitingLeaf, d.ofInputs, d.ofInputs)
	}
	inner := func() input { return d.input(depth - 1) }
	return oneOf(d,
		inner,
		func() input { return through(inner(), d.chain(0, 1)) },
		func() input { return through(inner(), d.chain(stateful|flushing, 1)) },
		func() input { return fromPush(inner(), d.chain(expanding, 1)) },
		func() input { return fromPush(inner(), d.chain(anyKind, 1)) },
		func() input { return concat(d.inputs(depth - 1)...) },
		func() input { return d.concatWithStop(depth - 1) },
		func() input { return withContext(inner(), d.value()) },
		func() input { return d.caught(inner()) },
		func() input {
			return concat(d.caught(through(inner(), trapped(trap{d.value(), d.fault(false)}))), inner())
		},
		func() input { return overCursor(inner()) },
		func() input { return checked(inner()) },
		func() input { return d.live()(inner()) },
		func() input { return d.live()(fromPush(inner(), d.chain(anyKind, 1))) },
		func() input { return d.until(depth - 1) },
		func() input { return d.until(depth - 1) },
		func() input { return d.merge(depth - 1) },
		func() input { return d.merge(depth - 1) },
	)
}

func (d *drawer) inputs(depth int) []input {
	return lo.Times([]int{0, 1, 2, 2, 2, 3, 3}[d.evenly(7)], func(int) input { return d.input(depth) })
}

func leaf(name string, values []int, fault error, build func(*world) ints) input {
	return input{name, build, unlessEnded(func(*choices) stream { return streamOf(values, fault) })}
}

// splittable draws a slice or a file with the given values.
func (d *drawer) splittable(values []int) input {
	if d.evenly(3) < 2 {
		return leaf(fmt.Sprint("Slice", values), values, nil, func(*world) ints { return source.Slice(values) })
	}
	d.files++
	path := filepath.Join(d.dir, strconv.Itoa(d.files))
	skip := d.evenly(3)
	testkit.Rewrite(d.t, path, strings.Repeat("header\n", skip)+strings.Join(lo.Map(values, func(v, _ int) string { return strconv.Itoa(v) }), "\n"))
	return leaf(fmt.Sprintf("Lines(skip %d)%v", skip, values), values, nil, func(*world) ints {
		return source.Through(source.Lines(source.File(path), source.SkipLines(skip)), xf.TryMap(strconv.Atoi))
	})
}

func (d *drawer) rangeOfInts() input {
	from, size := d.evenly(span/2), d.evenly(12)
	return leaf(fmt.Sprintf("Range(%d, %d)", from, from+size), lo.RangeFrom(from, size), nil,
		func(*world) ints { return source.Range(from, from+size) })
}

// cursor draws a source of the user's own, which may end in a stop or a fault.
// One with no values meets that already when it is opened.
func (d *drawer) cursor() input {
	values := d.values()
	var exit error
	if d.evenly(3) == 2 {
		exit = d.exit()
	}
	name := fmt.Sprintf("Cursor(%v, %s)", values, describe(exit))
	return leaf(name, values, lo.Ternary(exit == rf.ErrStop, nil, exit), func(w *world) ints {
		return source.New(func() (source.Cursor[int], error) {
			if len(values) == 0 && exit != nil {
				return nil, w.raise(exit)
			}
			c := &testkit.Cursor[int]{Closer: testkit.Closer(w.ledger.Open()), Items: values}
			c.Visit = func() error { return w.raise(lo.Ternary(len(c.Items) == 0, exit, nil)) }
			return c, nil
		})
	})
}

// A loop is a user's own type that can only be pushed.
type loop func(step func(int) error) error

func (l loop) Reduce(step func(int) error) error { return l(step) }

// withPush draws a cursor with a loop of the user's own beside it.
func (d *drawer) withPush() input {
	in := d.cursor()
	return input{"WithPush(" + in.name + ")", func(w *world) ints {
		return source.WithPush(in.build(w), loop(in.build(w).Reduce))
	}, in.model}
}

// caught draws a Catch around in, whose handler gives nil, a stop or a fault of its own.
func (d *drawer) caught(in input) input {
	var answer error
	if d.evenly(3) == 2 {
		answer = d.exit()
	}
	return input{fmt.Sprintf("Catch(%s, %s)", in.name, describe(answer)), func(w *world) ints {
		return source.Catch(in.build(w), func(error) error { return w.raise(answer) })
	}, func(c *choices) stream {
		s := in.model(c)
		if isFailure(s.fault) && !errors.Is(s.fault, context.Canceled) {
			s.fault = lo.Ternary(answer == rf.ErrStop, nil, answer)
		}
		return s
	}}
}

func staged(name string, in input, s stage, build func(*world) ints) input {
	return input{fmt.Sprintf("%s(%s, %s)", name, in.name, s.name), build, func(c *choices) stream {
		return s.model(scope{choices: c}, in.model(c))
	}}
}

func through(in input, s stage) input {
	return staged("Through", in, s, func(w *world) ints { return source.Through(in.build(w), s.pull(w)) })
}

func fromPush(in input, s stage) input {
	return staged("FromPush(Eduction)", in, s, func(w *world) ints { return source.FromPush(xf.Eduction(in.build(w), s.push(w))) })
}

func overCursor(in input) input {
	return input{"New(Pull of " + in.name + ")", func(w *world) ints {
		src := in.build(w)
		return source.New(func() (source.Cursor[int], error) { return src.Pull(), nil })
	}, unlessEnded(in.model)}
}

// checked refuses the odd values of in, and then takes them all the same.
func checked(in input) input {
	return input{"Checked(" + in.name + ")", func(w *world) ints {
		results := source.Checked(in.build(w), func(v int) error { return lo.Ternary(v%2 == 1, strconv.ErrRange, nil) })
		return source.Through(results, xf.Map(func(r source.Result[int]) int { return lo.Ternary(r.Err != nil == (r.Value%2 == 1), r.Value, -1) }))
	}, in.model}
}

// unlessEnded returns the model of a source that is not opened once an Until has ended.
func unlessEnded(model func(*choices) stream) func(*choices) stream {
	return func(c *choices) stream {
		if c.inputEnded {
			return streamOf(nil, nil)
		}
		return model(c)
	}
}

// withContext returns in under a context that is cancelled as value passes.
func withContext(in input, value int) input {
	return input{fmt.Sprintf("WithContext(cancel at %d, %s)", value, in.name), func(w *world) ints {
		ctx, tap := w.cancelAt(value)
		return source.WithContext(ctx, source.Through(in.build(w), xf.Tap(tap)))
	}, func(c *choices) stream { return cancelledAt(in.model(c), value) }}
}

// cancelledAt returns s up to the first occurrence of value, and then cancelled.
func cancelledAt(s stream, value int) stream {
	if i := slices.Index(s.values, value); i >= 0 {
		return s.cut(i+1, context.Canceled)
	}
	return s
}

// combined returns the input that is made of several others.
func combined(name string, ins []input, build func(...ints) ints, model func([]stream) ([]int, error)) input {
	names := lo.Map(ins, func(in input, _ int) string { return in.name })
	return input{name + "(" + strings.Join(names, ", ") + ")", func(w *world) ints {
		return build(lo.Map(ins, func(in input, _ int) ints { return in.build(w) })...)
	}, func(c *choices) stream {
		return streamOf(model(lo.Map(ins, func(in input, _ int) stream { return in.model(c) })))
	}}
}

func concat(ins ...input) input {
	return combined("Concat", ins, source.Concat[int], func(streams []stream) (out []int, _ error) {
		for _, s := range streams {
			if out = append(out, s.values...); s.fault != nil {
				return out, s.fault
			}
		}
		return out, nil
	})
}

// concatWithStop draws a Concat in which one input can split, stops partway, and
// has a fault after the stop. The fault must stay unseen, and the inputs that
// follow must still be read.
func (d *drawer) concatWithStop(depth int) input {
	const stopper, spoiler = span, span + 1 // These occur nowhere else in the input.
	head, rest := append(d.values(), stopper), slices.Concat(d.values(), []int{spoiler}, d.values())
	src := oneOf(d,
		func() input { return d.splittable(slices.Concat(head, rest)) },
		func() input { return concat(d.splittable(head), d.splittable(rest)) })
	stop, spoil := trapped(trap{stopper, rf.ErrStop}), trapped(trap{spoiler, d.fault(d.evenly(4) == 3)})
	stopping := oneOf(d,
		func() input { return through(src, stop.then(spoil)) },
		func() input { return through(through(src, spoil), stop) },
		func() input { return fromPush(src, spoil.then(stop).then(d.stage(expanding, 0))) },
		func() input { return withContext(through(src, stop.then(spoil)), -1) })
	ins := []input{stopping, d.input(depth)}
	if d.evenly(2) == 1 {
		ins = slices.Insert(ins, 0, d.splittable(d.values()))
	}
	return concat(ins...)
}
