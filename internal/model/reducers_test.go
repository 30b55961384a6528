package model_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

// A reducer is a real reducer beside its model. Every result is made into text,
// so that any reducer can nest in any other.
type reducer struct {
	name   string
	serial bool // Fold refuses it
	shared bool // Fold refuses it inside a GroupBy
	build  func(*world) rf.Reducer[int, string]
	model  func(values []int) verdict
}

// A verdict is what the model of a reducer makes of some values.
type verdict struct {
	text  string
	fault error
	// These are indexes into the values, or late.
	faultAt, stopAt int
	// spared is set if a branch of a Both or a GroupBy has stopped.
	spared bool
}

func finished(result any, stopAt int) verdict {
	return verdict{text: fmt.Sprint(result), faultAt: late, stopAt: stopAt}
}

// reduce returns the verdict of r on a stream, with the times of that stream.
func (r reducer) reduce(in stream) verdict {
	v := r.model(in.values)
	listening := v.stopAt == late && v.faultAt == late
	v.faultAt, v.stopAt = in.time(v.faultAt), min(in.time(v.stopAt), in.stopAt)
	if listening && in.fault != nil {
		v.fault, v.faultAt = in.fault, in.faultAt
	}
	return v
}

// absorb adds to v what a further branch has come to. The earliest fault wins.
func (v *verdict) absorb(branch verdict) {
	if branch.fault != nil && (v.fault == nil || branch.faultAt < v.faultAt) {
		v.fault, v.faultAt = branch.fault, branch.faultAt
	}
	v.spared = v.spared || branch.spared || branch.stopAt != late
}

func asText[R any](r rf.Reducer[int, R]) rf.Reducer[int, string] {
	return rf.Finish(r, func(result R) string { return fmt.Sprint(result) })
}

// reducer draws a nest of reducers. Parallel is kept out of it, because when
// that emits, and so which branch fails first, depends on timing.
func (d *drawer) reducer(allowed kinds, depth int) reducer {
	if depth == 0 {
		return oneOf(d, collect, collect, writer, collect, first, func() reducer {
			return try(d.trap(), allowed&stateful == 0 || d.evenly(2) == 0)
		})
	}
	inner := func() reducer { return d.reducer(allowed, depth-1) }
	return oneOf(d,
		inner,
		func() reducer { return before(d.chain(allowed&^parallel, 1), inner()) },
		func() reducer { return groupBy(d.between(2, 3), inner()) },
		func() reducer { return inOrderOfKeys(d.between(2, 9), inner()) },
		func() reducer { return sums(d.between(2, 9)) },
		wideSum,
		func() reducer { return both(inner(), inner()) },
		func() reducer { return partition(d.between(2, 3), inner(), inner()) },
		func() reducer { return inOrder(d.reducer(anyKind, depth-1), d.evenly(2) == 0) },
		func() reducer { return chunked(d.between(1, 4), d.evenly(2) == 0, d.reducer(anyKind, depth-1)) },
	)
}

func collect() reducer {
	return reducer{
		name:  "Collect",
		build: func(*world) rf.Reducer[int, string] { return asText(rf.Collect[int]()) },
		model: func(values []int) verdict { return finished(values, late) },
	}
}

func first() reducer {
	return reducer{
		name:  "First",
		build: func(*world) rf.Reducer[int, string] { return asText(rf.First[int]()) },
		model: func(values []int) verdict {
			if len(values) == 0 {
				return verdict{fault: rf.ErrEmpty, faultAt: late, stopAt: late}
			}
			return finished(values[0], 0)
		},
	}
}

// try returns a reducer of the user's own, which collects up to a trap.
func try(t trap, combines bool) reducer {
	return reducer{
		name: fmt.Sprintf("Try(%v, combines: %t)", t, combines), serial: !combines,
		build: func(w *world) rf.Reducer[int, string] {
			r := rf.Try(func() []int { return nil }, func(all []int, v int) ([]int, error) { return append(all, v), w.raise(t.on(v)) })
			if combines {
				r = r.WithCombine(func(left, right []int) []int { return append(left, right...) })
			}
			return asText(r)
		},
		model: func(values []int) verdict {
			switch i := slices.Index(values, t.value); {
			case i < 0:
				return finished(values, late)
			case t.exit == rf.ErrStop:
				return finished(values[:i+1], i)
			default:
				return verdict{fault: t.exit, faultAt: i, stopAt: late}
			}
		},
	}
}

// inOrder returns r inside an InOrder, or after a ChunkedUpTo whose chunks are single elements.
func inOrder(r reducer, chunked bool) reducer {
	return reducer{
		name: fmt.Sprintf("%s(%s)", lo.Ternary(chunked, "ChunkedUpTo[1]", "InOrder"), r.name), shared: true, model: r.model,
		build: func(w *world) rf.Reducer[int, string] {
			if chunked {
				return rf.ChunkedUpTo(1, rf.First[int](), r.build(w))
			}
			return rf.InOrder(r.build(w))
		},
	}
}

// chunked gives r a digest of every so many values. They may come in a buffer that is used again, as borrowed lines do.
func chunked(size int, borrowed bool, r reducer) reducer {
	digest := func(chunk []int) int {
		return lo.Reduce(chunk[1:], func(a, b, _ int) int { return mix(a, b) }, chunk[0])
	}
	lend := xf.NewExpanding(func(emit func([]byte) error) xf.Sink[int] {
		var buf []byte
		return xf.Sink[int]{Step: func(v int) error {
			buf = binary.AppendVarint(buf[:0], int64(v))
			return emit(buf)
		}}
	}).Stateless()
	read := func(buf []byte) int { return int(lo.T2(binary.Varint(buf)).A) }
	return reducer{
		name: fmt.Sprintf("Chunked[%d, borrowed: %t](%s)", size, borrowed, r.name), shared: true,
		build: func(w *world) rf.Reducer[int, string] {
			each := rf.Finish(rf.Collect[int](), digest)
			if borrowed {
				return xf.Before(lend, rf.Chunked(size, rf.On(read, each), r.build(w)))
			}
			return rf.Chunked(size, each, r.build(w))
		},
		model: func(values []int) verdict {
			digests := streamOf(nil, nil)
			for i, chunk := range lo.Chunk(values, size) {
				digests.emit([]int{digest(chunk)}, lo.Ternary(len(chunk) == size, (i+1)*size-1, late))
			}
			return r.reduce(digests)
		},
	}
}

func before(s stage, r reducer) reducer {
	return reducer{
		name: fmt.Sprintf("Before(%s, %s)", s.name, r.name), serial: s.stateful || r.serial, shared: r.shared,
		build: func(w *world) rf.Reducer[int, string] { return xf.Before(s.push(w), r.build(w)) },
		model: func(values []int) verdict { return r.reduce(s.model(scope{}, streamOf(values, nil))) },
	}
}

func groupBy(n int, r reducer) reducer {
	return reducer{
		name: fmt.Sprintf("GroupBy(%%%d, %s)", n, r.name), serial: r.serial || r.shared,
		build: func(w *world) rf.Reducer[int, string] { return asText(rf.GroupBy(modulo(n), r.build(w))) },
		model: grouped(n, r, func(entries []lo.Entry[int, string]) any { return lo.FromEntries(entries) }),
	}
}

func inOrderOfKeys(n int, r reducer) reducer {
	return reducer{
		name: fmt.Sprintf("Groups(%%%d, %s)", n, r.name), serial: r.serial || r.shared,
		build: func(w *world) rf.Reducer[int, string] {
			key := func(v int) disguise { return disguised(v%n, v) }
			return asText(rf.Finish(rf.Groups(key, r.build(w)), func(all []lo.Entry[disguise, string]) []lo.Entry[int, string] {
				return lo.Map(all, func(e lo.Entry[disguise, string], _ int) lo.Entry[int, string] {
					return lo.Entry[int, string]{Key: *e.Key.Number, Value: e.Value}
				})
			}))
		},
		model: grouped(n, r, func(entries []lo.Entry[int, string]) any { return entries }),
	}
}

// sums has no func of its own for a group's result, so a fold makes those on all cores.
func sums(n int) reducer {
	s := inOrderOfKeys(n, reducer{name: "Both(Sum, Count)", model: func(values []int) verdict { return finished(lo.T2(lo.Sum(values), len(values)), late) }})
	s.build = func(*world) rf.Reducer[int, string] {
		return asText(rf.Groups(modulo(n), rf.Both(rf.Sum[int](), rf.Count[int]())))
	}
	return s
}

// wideSum goes far beyond the range of an int, and comes back at each value.
func wideSum() reducer {
	detour := xf.MapcatSlice(func(v int) []int { return []int{math.MaxInt, math.MaxInt, v, -math.MaxInt, -math.MaxInt} })
	return reducer{
		name:  "Sum by a detour",
		build: func(*world) rf.Reducer[int, string] { return asText(xf.Before(detour, rf.Sum[int]())) },
		model: func(values []int) verdict { return finished(lo.Sum(values), late) },
	}
}

func modulo(n int) func(int) int { return func(v int) int { return v % n } }

// grouped returns the model of r for each key.
func grouped(n int, r reducer, result func([]lo.Entry[int, string]) any) func([]int) verdict {
	group := modulo(n)
	return func(values []int) verdict {
		all := finished(nil, late)
		var entries []lo.Entry[int, string]
		for _, leader := range lo.UniqBy(values, group) {
			members := streamOf(nil, nil)
			for i, v := range values {
				if group(v) == group(leader) {
					members.emit([]int{v}, i)
				}
			}
			one := r.reduce(members)
			all.absorb(one)
			entries = append(entries, lo.Entry[int, string]{Key: group(leader), Value: one.text})
		}
		all.text = fmt.Sprint(result(entries))
		return all
	}
}

// partition gives the multiples of n to a, and the others to b.
func partition(n int, a, b reducer) reducer {
	isMultiple := func(v int) bool { return v%n == 0 }
	share := func(r reducer, multiples bool) reducer {
		all := r.model
		r.model = func(values []int) verdict {
			own := streamOf(nil, nil)
			for i, v := range values {
				if isMultiple(v) == multiples {
					own.emit([]int{v}, i)
				}
			}
			return reducer{model: all}.reduce(own)
		}
		return r
	}
	r := both(share(a, true), share(b, false))
	r.name = fmt.Sprintf("Partition(%%%d, %s, %s)", n, a.name, b.name)
	r.build = func(w *world) rf.Reducer[int, string] {
		return asText(rf.Partition(isMultiple, a.build(w), b.build(w)))
	}
	return r
}

func both(a, b reducer) reducer {
	return reducer{
		name: fmt.Sprintf("Both(%s, %s)", a.name, b.name), serial: a.serial || b.serial, shared: a.shared || b.shared,
		build: func(w *world) rf.Reducer[int, string] { return asText(rf.Both(a.build(w), b.build(w))) },
		model: func(values []int) verdict {
			left, right := a.model(values), b.model(values)
			pair := finished(lo.T2(left.text, right.text), max(left.stopAt, right.stopAt))
			pair.absorb(left)
			pair.absorb(right)
			return pair
		},
	}
}
