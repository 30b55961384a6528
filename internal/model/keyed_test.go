package model_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

func second(v int) time.Time { return time.Unix(int64(v), 0) }

// keyedStage draws a stage that holds elements by key or by time. A value is its own time, in seconds.
func (d *drawer) keyedStage(allowed kinds, depth int) stage {
	options := []func() stage{func() stage {
		byKey := func(a, b int) int { return key(a) - key(b) }
		sorting := []transducer{xf.SortFunc(byKey), xf.SortBy(key)}[d.evenly(2)]
		return pushed(sorting.String(), func(*world) transducer { return sorting }, nil).withFlush(
			func([]int) ([]int, error) { return nil, nil },
			func(seen []int) ([]int, error) { return slices.SortedStableFunc(slices.Values(seen), byKey), nil })
	}, d.reorder, d.spans}
	if depth > 0 {
		options = append(options, func() stage { return byKey(d.between(1, 3), d.chain(allowed&^parallel, depth-1)) })
	}
	return oneOf(d, options...)
}

// byKey models each key as a stream of its own, and puts their outputs in the order of the inputs that caused them.
func byKey(keys int, inner stage) stage {
	type event struct {
		at, value int // at is an index into the input
		fault     error
	}
	return stage{
		name: fmt.Sprintf("ByKey(%%%d, %s)", keys, inner.name), stateful: true,
		push: func(w *world) transducer {
			return xf.ByKey(func(v int) disguise { return disguised(v%keys-1, v) }, inner.push(w))
		},
		model: func(sc scope, in stream) stream {
			var events []event
			for _, k := range lo.Uniq(lo.Map(in.values, func(v, _ int) int { return v % keys })) {
				own := stream{fault: in.fault, faultAt: late, stopAt: late}
				for i, v := range in.values {
					if v%keys == k {
						own.emit([]int{v}, i)
					}
				}
				out := inner.model(sc, own)
				for i, v := range out.values {
					events = append(events, event{at: min(out.times[i], out.stopAt), value: v})
				}
				if out.fault != nil {
					events = append(events, event{at: min(out.faultAt, out.stopAt), fault: out.fault})
				}
			}
			slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
			out := stream{stopAt: in.stopAt, fault: in.fault, faultAt: in.faultAt}
			for _, e := range events {
				if e.at == late && in.fault != nil {
					break
				} else if e.fault != nil {
					out.fault, out.faultAt = e.fault, in.time(e.at)
					break
				}
				out.emit([]int{e.value}, in.time(e.at))
			}
			return out
		},
	}
}

// sinceLast makes a stage of all, which returns every output so far, or in all if the input has ended.
func (s stage) sinceLast(all func(seen []int, ended bool) []int, exit func(seen []int) error) stage {
	return s.withFlush(func(seen []int) ([]int, error) {
		return all(seen, false)[len(all(seen[:len(seen)-1], false)):], exit(seen)
	}, func(seen []int) ([]int, error) { return all(seen, true)[len(all(seen, false)):], nil })
}

func (d *drawer) reorder() stage {
	lag, answer := d.evenly(span), oneOf(d, func() error { return nil }, func() error { return d.fault(true) })
	isLate := func(seen []int) bool { return last(seen) < slices.Max(seen)-lag }
	return pushed(fmt.Sprintf("Reorder(%d, %s)", lag, describe(answer)), func(w *world) transducer {
		return xf.Reorder(second, time.Duration(lag)*time.Second, func(int) error { return w.raise(answer) })
	}, nil).sinceLast(func(seen []int, ended bool) []int {
		return slices.Sorted(slices.Values(lo.Filter(seen, func(v, i int) bool {
			return !isLate(seen[:i+1]) && (ended || v <= slices.Max(seen)-lag)
		})))
	}, func(seen []int) error { return lo.Ternary(isLate(seen), answer, nil) })
}

// spans draws windows or sessions, whose reducer holds a resource and may stop.
func (d *drawer) spans() stage {
	size, step, most := d.between(1, 4), d.between(1, 4), d.between(1, 4)
	digest := func(w *world) rf.Reducer[int, int] {
		return xf.Before(xf.Comp(withClose().push(w), xf.Take[int](most)), rf.Finish(rf.Sum[int](), func(sum int) int { return sum % span }))
	}
	want := func(members []int) int { return lo.Sum(members[:min(most, len(members))]) % span }
	never := func([]int) error { return nil }
	return runningSum().then(oneOf(d, func() stage {
		return pushed(fmt.Sprintf("TimeWindows(%d, %d, the first %d)", size, step, most), func(w *world) transducer {
			return xf.Comp(xf.TimeWindows(second, time.Duration(size)*time.Second, time.Duration(step)*time.Second, digest(w)),
				xf.Map(func(s xf.Span[int]) int { return s.Value }))
		}, nil).sinceLast(func(seen []int, ended bool) (out []int) {
			for start := -size * step; len(seen) > 0 && start <= last(seen) && (ended || start+size <= last(seen)); start += step {
				if members := lo.Filter(seen, func(v, _ int) bool { return start <= v && v < start+size }); len(members) > 0 {
					out = append(out, want(members))
				}
			}
			return out
		}, never)
	}, func() stage {
		return pushed(fmt.Sprintf("Sessions(%%%d, %d, the first %d)", step, size, most), func(w *world) transducer {
			return xf.Comp(xf.Sessions(func(v int) disguise { return disguised(v%step-1, v) }, second, time.Duration(size)*time.Second, digest(w)),
				xf.Map(func(e lo.Entry[disguise, xf.Span[int]]) int { return e.Value.Value }))
		}, nil).sinceLast(func(seen []int, ended bool) (out []int) {
			members := map[int][]int{}
			for i, v := range seen {
				members[v%step] = append(members[v%step], v)
				goesOn := slices.ContainsFunc(seen[i+1:], func(next int) bool { return next%step == v%step && next < v+size })
				if !goesOn && (ended || v+size <= last(seen)) {
					out, members[v%step] = append(out, want(members[v%step])), nil
				}
			}
			return out
		}, never)
	}))
}

// Few of the other tests' pipelines have these stages.
func TestKeyedStagesAgreeWithTheModel(t *testing.T) {
	check(t, 6, func(d *drawer) pipeline {
		p := d.pipeline(d.input(d.evenly(2)), anyKind)
		p.stage = d.keyedStage(anyKind, 2).then(p.stage)
		return p
	})
}
