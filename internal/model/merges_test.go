package model_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// mix makes one value of two, in a way that depends on their order.
func mix(a, b int) int { return (3*a + b + span) % span }

// key is what sorted merges compare. Values that differ can share a key, which
// shows whether a merge keeps their order.
func key(v int) int { return v / 2 }

// absent stands for the missing side of a joined pair.
const absent = -1

func (d *drawer) merge(depth int) input {
	two := func() []input { return []input{d.input(depth), d.input(depth)} }
	return oneOf(d, func() input {
		return combined("Zip", two(), func(srcs ...ints) ints {
			return source.Through(merge.Zip(srcs[0], srcs[1]), xf.Map(func(p lo.Tuple2[int, int]) int { return mix(p.A, p.B) }))
		}, zip)
	}, func() input {
		return paired("Lockstep", d.inputs(depth), func(srcs ...ints) ints { return merge.Lockstep(mix, srcs...) }, lockstep)
	}, func() input {
		return combined("Interleave", d.inputs(depth), merge.Interleave[int], interleave)
	}, func() input {
		return combined("Sorted", d.mostlySorted(d.inputs(depth)), func(srcs ...ints) ints {
			return merge.Sorted(func(a, b int) int { return cmp.Compare(key(a), key(b)) }, srcs...)
		}, sorted)
	}, func() input {
		kind := d.kind()
		return paired(fmt.Sprintf("Join[kind %d]", kind), d.mostlySorted(two()), func(srcs ...ints) ints {
			return source.Through(merge.Join(kind, srcs[0], srcs[1], key, key), xf.Map(mixPair))
		}, func(streams []stream) ([]int, error) { return join(kind, ascending(streams[0]), ascending(streams[1])) })
	}, func() input {
		keyAndTime := func(v int) (int, time.Time) { return v % 2, second(key(v)) }
		return paired("AsOf", d.mostlySorted(two()), func(srcs ...ints) ints {
			return source.Through(merge.AsOf(srcs[0], srcs[1], keyAndTime, keyAndTime), xf.Map(mixPair))
		}, func(streams []stream) ([]int, error) { return asOf(ascending(streams[0]), ascending(streams[1])) })
	}, func() input { return d.hashJoin(d.input(depth), d.input(depth)) })
}

func (d *drawer) kind() merge.Kind {
	return []merge.Kind{merge.Inner, merge.Left, merge.Right, merge.Full}[d.evenly(4)]
}

func mixPair(p merge.Pair[int, int]) int {
	return mix(lo.Ternary(p.HasLeft, p.Left, absent), lo.Ternary(p.HasRight, p.Right, absent))
}

func (d *drawer) hashJoin(left, right input) input {
	kind, hasNull := d.kind(), d.evenly(2) == 0
	keys.ManyRows = []int{1, 1, 1000}[d.evenly(3)] // so that right is in shards, and left is looked up in batches
	return paired(fmt.Sprintf("HashJoin[kind %d, 0 is NULL: %t]", kind, hasNull), []input{left, right}, func(srcs ...ints) ints {
		if hasNull {
			key := func(v int) disguise { return disguised(key(v)-1, v) }
			return source.Through(merge.HashJoin(kind, srcs[0], srcs[1], key, key), xf.Map(mixPair))
		}
		return source.Through(merge.HashJoin(kind, srcs[0], srcs[1], key, key), xf.Map(mixPair))
	}, func(streams []stream) ([]int, error) { return hashJoin(kind, hasNull, streams[0], streams[1]) })
}

// Few of the other tests' pipelines fold a HashJoin whose left side stops in one of its parts.
func TestHashJoinAgreesWithTheModel(t *testing.T) {
	check(t, 6, func(d *drawer) pipeline {
		side := func() input {
			return oneOf(d, func() input { return d.input(d.evenly(3)) }, func() input { return d.concatWithStop(0) },
				func() input { return through(d.splittable(d.values()), trapped(d.trap())) })
		}
		in := d.hashJoin(side(), side())
		if d.evenly(3) == 2 {
			in = concat(through(in, trapped(d.trap())), d.hashJoin(side(), side()))
		}
		return d.pipeline(in, expanding)
	})
}

// hashJoin compares every value of left with every value of right.
func hashJoin(kind merge.Kind, hasNull bool, left, right stream) (out []int, _ error) {
	if right.fault != nil {
		return nil, right.fault
	}
	matches := func(v int, in stream) []int {
		return lo.Filter(in.values, func(other, _ int) bool { return key(other) == key(v) && (key(v) != 0 || !hasNull) })
	}
	for _, a := range left.values {
		partners := matches(a, right)
		if len(partners) == 0 && (kind == merge.Left || kind == merge.Full) {
			partners = []int{absent}
		}
		for _, b := range partners {
			out = append(out, mix(a, b))
		}
	}
	for _, b := range right.values {
		if left.fault == nil && len(matches(b, left)) == 0 && (kind == merge.Right || kind == merge.Full) {
			out = append(out, mix(absent, b))
		}
	}
	return out, left.fault
}

func (d *drawer) mostlySorted(ins []input) []input {
	for i := range ins {
		if d.evenly(6) < 5 {
			ins[i] = through(ins[i], runningSum())
		}
	}
	return ins
}

func zip(streams []stream) (out []int, _ error) {
	for i := 0; ; i++ {
		for _, s := range streams {
			if i == len(s.values) {
				return out, s.fault
			}
		}
		out = append(out, mix(streams[0].values[i], streams[1].values[i]))
	}
}

// round returns value i of each stream that has one, up to the first fault.
func round(streams []stream, i int) (values []int, _ error) {
	for _, s := range streams {
		if i < len(s.values) {
			values = append(values, s.values[i])
		} else if s.fault != nil {
			return values, s.fault
		}
	}
	return values, nil
}

func lockstep(streams []stream) (out []int, _ error) {
	for i := 0; ; i++ {
		values, err := round(streams, i)
		if err != nil || len(values) == 0 {
			return out, err
		}
		out = append(out, lo.Reduce(values[1:], func(a, b, _ int) int { return mix(a, b) }, values[0]))
	}
}

func interleave(streams []stream) (out []int, _ error) {
	for i := 0; ; i++ {
		values, err := round(streams, i)
		if out = append(out, values...); err != nil || len(values) == 0 {
			return out, err
		}
	}
}

// ascending returns s, failing where its keys first descend.
func ascending(s stream) stream {
	for i := 1; i < len(s.values); i++ {
		if key(s.values[i]) < key(s.values[i-1]) {
			return s.cut(i, merge.ErrUnsorted)
		}
	}
	return s
}

func sorted(streams []stream) (out []int, _ error) {
	streams = lo.Map(streams, func(s stream, _ int) stream { return ascending(s) })
	for {
		var least *stream
		for i := range streams {
			s := &streams[i]
			if err := s.faultBefore(0); err != nil {
				return out, err
			}
			if len(s.values) > 0 && (least == nil || key(s.values[0]) < key(least.values[0])) {
				least = s
			}
		}
		if least == nil {
			return out, nil
		}
		out, least.values = append(out, least.values[0]), least.values[1:]
	}
}

// join takes one key at a time. It must see past the right values of a key
// before it can pair them, and so meets a fault that directly follows them.
func join(kind merge.Kind, left, right stream) (out []int, _ error) {
	keyAt := func(s stream, i int) int {
		if i == len(s.values) {
			return late
		}
		return key(s.values[i])
	}
	for i, j := 0, 0; ; {
		if err := cmp.Or(left.faultBefore(i), right.faultBefore(j)); err != nil {
			return out, err
		}
		switch a, b := keyAt(left, i), keyAt(right, j); {
		case a < b:
			if kind == merge.Left || kind == merge.Full {
				out = append(out, mix(left.values[i], absent))
			}
			i++
		case b < a:
			if kind == merge.Right || kind == merge.Full {
				out = append(out, mix(absent, right.values[j]))
			}
			j++
		case a == late:
			return out, nil
		default:
			first := j
			for keyAt(right, j) == a {
				j++
			}
			if err := right.faultBefore(j); err != nil {
				return out, err
			}
			for ; keyAt(left, i) == a; i++ {
				for _, partner := range right.values[first:j] {
					out = append(out, mix(left.values[i], partner))
				}
			}
		}
	}
}

// asOf must see past the right values that are not after a left value, and so meets a fault that directly follows them.
func asOf(left, right stream) (out []int, _ error) {
	for _, a := range left.values {
		past := lo.Filter(right.values, func(b, _ int) bool { return key(b) <= key(a) })
		if err := right.faultBefore(len(past)); err != nil {
			return out, err
		}
		out = append(out, mix(a, lo.LastOr(lo.Filter(past, func(b, _ int) bool { return b%2 == a%2 }), absent)))
	}
	return out, cmp.Or(left.fault, right.fault)
}
