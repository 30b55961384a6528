package model_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// live draws a source that reads another on a goroutine, or all at once.
func (d *drawer) live() func(input) input {
	n := d.between(1, 3)
	return oneOf(d, func() func(input) input {
		t := d.trap()
		return func(in input) input {
			return staged(fmt.Sprintf("Concurrent[%d]", n), in, trapped(t), func(w *world) ints {
				return source.Concurrent(in.build(w), n, func(_ context.Context, v int) (int, error) { return v, w.raise(t.on(v)) })
			})
		}
	}, func() func(input) input {
		return func(in input) input {
			return staged(fmt.Sprintf("Batched[%d]", n), in, identity(), func(w *world) ints {
				return source.FromPush(xf.Eduction(source.Batched(in.build(w), n, time.Hour), xf.Cat[int]()))
			})
		}
	}, func() func(input) input { return sortBy })
}

func sortBy(in input) input {
	return combined("SortBy", []input{in}, func(srcs ...ints) ints {
		return spill.SortBy(srcs[0], func(v int) (int, error) { return key(v), nil })
	}, func(streams []stream) ([]int, error) {
		if fault := streams[0].fault; fault != nil {
			return nil, fault
		}
		return slices.SortedStableFunc(slices.Values(streams[0].values), func(a, b int) int { return key(a) - key(b) }), nil
	})
}

// bufferedChan names the leaf that no Until cuts short, since all its values have been sent.
const bufferedChan = "Chan"

// waitingLeaf draws a channel, a paged API or an iterator.
func (d *drawer) waitingLeaf() input {
	values := d.values()
	return oneOf(d, func() input {
		return input{fmt.Sprint(bufferedChan, values), func(*world) ints {
			ch := make(chan int, len(values))
			for _, v := range values {
				ch <- v
			}
			close(ch)
			return source.Chan(context.Background(), ch)
		}, func(*choices) stream { return streamOf(values, nil) }}
	}, func() input {
		return leaf(fmt.Sprint("Pages", values), values, nil, func(*world) ints {
			return source.Pages(context.Background(), func(_ context.Context, i int) ([]int, int, error) {
				return values[i:min(i+1, len(values))], (i + 1) % (len(values) + 1), nil
			})
		})
	}, func() input {
		return leaf(fmt.Sprint("FromSeq", values), values, nil, func(*world) ints { return source.FromSeq(slices.Values(values)) })
	})
}

// until draws an Until that never ends, one that has ended before the run, or one that ends partway.
func (d *drawer) until(depth int) input {
	return oneOf(d, func() input {
		in := d.input(depth)
		return input{"Until(never, " + in.name + ")", func(w *world) ints {
			ctx, _ := endAt(-1)
			return source.Until(ctx, in.build(w))
		}, in.model}
	}, func() input {
		in := d.input(depth)
		return input{"Until(at once, " + in.name + ")", func(w *world) ints {
			ctx, tap := endAt(0)
			tap(0)
			return source.Until(ctx, in.build(w))
		}, func(c *choices) stream {
			defer func(before bool) { c.inputEnded = before }(c.inputEnded)
			c.inputEnded = true
			return in.model(c)
		}}
	}, d.untilPartway, d.untilPartway)
}

// untilPartway draws an Until that ends as a leaf gives one value. All that the leaf has given must
// come out of the sources between the two.
func (d *drawer) untilPartway() input {
	inner, value := d.input(0), d.value()
	wrappers := lo.Times(d.evenly(4), func(int) func(input) input {
		return oneOf(d, d.live, func() func(input) input {
			s := d.chain(stateful|flushing, 1)
			return func(in input) input { return through(in, s) }
		}, func() func(input) input {
			s := d.chain(anyKind, 1)
			return func(in input) input { return fromPush(in, s) }
		}, func() func(input) input { return overCursor })
	})
	around := func(tap func(int)) input {
		in := input{inner.name, func(w *world) ints { return source.Through(inner.build(w), xf.Tap(tap)) }, func(c *choices) stream {
			s := inner.model(c)
			if i := slices.Index(s.values, value); i >= 0 && !strings.HasPrefix(inner.name, bufferedChan) {
				return s.cut(i+1, nil)
			}
			return s
		}}
		for _, wrap := range wrappers {
			in = wrap(in)
		}
		return in
	}
	return input{fmt.Sprintf("Until(at %d, %s)", value, around(nil).name), func(w *world) ints {
		ctx, tap := endAt(value)
		return source.Until(ctx, around(tap).build(w))
	}, around(nil).model}
}

// endAt returns a context, and a func that ends it when given one value.
func endAt(value int) (context.Context, func(int)) { return new(world).cancelAt(value) }

var errInputEnded = errors.New("the input has ended")

// paired is combined for a merge that, under an Until, ends with the first of its inputs to do so.
func paired(name string, ins []input, build func(...ints) ints, model func([]stream) ([]int, error)) input {
	merged := combined(name, lo.Map(ins, func(in input, _ int) input {
		return input{in.name, in.build, func(c *choices) stream {
			s := in.model(c)
			if s.fault == nil && c.inputEnded {
				s.fault = errInputEnded
			}
			return s
		}}
	}), build, model)
	return input{merged.name, merged.build, func(c *choices) stream {
		s := merged.model(c)
		if s.fault == errInputEnded {
			s.fault = nil
		}
		return s
	}}
}
