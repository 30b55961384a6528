package merge

import (
	"cmp"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source"
)

// A Kind says which elements without a match a join gives.
type Kind int

// The kinds of join, as in SQL.
const (
	Inner Kind = iota // none
	Left              // those of the left source
	Right             // those of the right source
	Full              // those of both
)

func (k Kind) check(fn string) {
	arg.Check(Inner <= k && k <= Full, fn, "the kind must be Inner, Left, Right or Full")
}

func (k Kind) keepsLeft() bool  { return k == Left || k == Full }
func (k Kind) keepsRight() bool { return k == Right || k == Full }

// Join pairs the elements of left and right that have equal keys, in key order.
// Both must be sorted by key, in ascending order, which for strings is that of
// their bytes. Equal keys give every pair, so Join holds the right elements of
// one key in memory, and they must be safe to keep.
//
// A source that is out of order fails the run with [ErrUnsorted]. Both are read to their end unless
// downstream stops, so that an element out of order is always found. [HashJoin] takes any order, if right
// fits in memory.
func Join[A, B any, K cmp.Ordered](kind Kind, left source.Source[A], right source.Source[B],
	leftKey func(A) K, rightKey func(B) K,
) source.Source[Pair[A, B]] {
	return join("merge.Join", kind, left, right, leftKey, rightKey, cmp.Compare[K])
}

// JoinFunc is [Join] for keys that are ordered by cmp. A key that is or holds NULL, as [HashJoin] defines
// that, matches nothing. It may come anywhere in the order, and is never passed to cmp.
func JoinFunc[A, B, K any](kind Kind, left source.Source[A], right source.Source[B],
	leftKey func(A) K, rightKey func(B) K, cmp func(a, b K) int,
) source.Source[Pair[A, B]] {
	return join("merge.JoinFunc", kind, left, right, leftKey, rightKey, cmp)
}

func join[A, B, K any](fn string, kind Kind, left source.Source[A], right source.Source[B],
	leftKey func(A) K, rightKey func(B) K, cmp func(a, b K) int,
) source.Source[Pair[A, B]] {
	kind.check(fn)
	arg.Func(leftKey != nil && rightKey != nil && cmp != nil, fn)
	nullable := keys.KindOf[K]()
	if !nullable.Nullable() {
		nullable = nil
	}
	return ofTwo(fn, left, right, func(a *sources.LazyCursor[A], b *sources.LazyCursor[B]) func() (Pair[A, B], bool, error) {
		j := &joining[A, B, K]{
			cmp:   cmp,
			left:  side[A, K]{name: fn + ": the left source", input: a, keyOf: leftKey, cmp: cmp, unsorted: unsorted[K], keep: kind.keepsLeft(), nullable: nullable},
			right: side[B, K]{name: fn + ": the right source", input: b, keyOf: rightKey, cmp: cmp, unsorted: unsorted[K], keep: kind.keepsRight(), nullable: nullable},
		}
		return j.next
	})
}

// A side is one input of a join, with its next element in view.
type side[T, K any] struct {
	name  string
	input *sources.LazyCursor[T]
	keyOf func(T) K
	cmp   func(a, b K) int
	keep  bool // elements without a match are given
	// nullable is the Kind of the keys, if they can be NULL and then match nothing.
	nullable *keys.Kind
	// unsorted describes an element that is out of order.
	unsorted func(input string, nth int, last, key K) error

	head  T
	key   K    // of the last head that was not null
	keyed bool // there has been one
	alive bool // there is a head
	null  bool // there is, and its key is NULL
	seen  bool // all these are up to date
	read  int
}

// look brings the next element into view, unless it is, and checks its order.
func (s *side[T, K]) look() (err error) {
	if s.seen {
		return nil
	}
	s.seen = true
	if s.head, s.alive, err = s.input.Next(); !s.alive {
		s.null = false
		return err
	}
	last := s.key
	s.key = s.keyOf(s.head)
	if s.read++; s.nullable != nil {
		if s.null = s.nullable.IsNull(mem.To(&s.key)); s.null {
			s.key = last
			return nil
		}
	}
	if s.keyed && s.cmp(last, s.key) > 0 {
		return s.input.Blame(s.unsorted(s.name, s.read, last, s.key))
	}
	s.keyed = true
	return nil
}

// take returns the head, and leaves the next to be read when it is needed.
func (s *side[T, K]) take() T {
	s.seen = false
	return s.head
}

// joining is one run of a join.
type joining[A, B, K any] struct {
	cmp   func(a, b K) int
	left  side[A, K]
	right side[B, K]

	group    []B  // the right elements of the key that last matched
	key      K    // that key
	partial  bool // a NULL has interrupted the reading of the group
	current  A    // the left element being paired with them
	unpaired []B  // those of the group that it has yet to be paired with
}

func (j *joining[A, B, K]) next() (pair Pair[A, B], ok bool, err error) {
	left, right := &j.left, &j.right
	for len(j.unpaired) == 0 {
		if err := left.look(); err != nil {
			return pair, false, err
		}
		if len(j.group) > 0 && !j.partial && !left.null {
			if left.alive && j.cmp(left.key, j.key) == 0 {
				j.current, j.unpaired = left.take(), j.group
				break
			}
			clear(j.group)
			j.group = j.group[:0]
		}
		if err := right.look(); err != nil || !left.alive && !right.alive {
			return pair, false, err
		}
		switch order := j.order(); {
		case order == 0:
			if err := j.gather(); err != nil {
				return pair, false, err
			}
		case order < 0:
			if a := left.take(); left.keep {
				return Pair[A, B]{Left: a, HasLeft: true}, true, nil
			}
		default:
			if b := right.take(); right.keep {
				return Pair[A, B]{Right: b, HasRight: true}, true, nil
			}
		}
	}
	pair, j.unpaired = Pair[A, B]{j.current, j.unpaired[0], true, true}, j.unpaired[1:]
	return pair, true, nil
}

// order compares the two heads. A NULL comes first, and a side that has ended comes last. It is 0 if there is a group to read.
func (j *joining[A, B, K]) order() int {
	switch {
	case j.left.null:
		return -1
	case j.right.null:
		return +1
	case j.partial:
		return 0
	case !j.right.alive:
		return -1
	case !j.left.alive:
		return +1
	}
	return j.cmp(j.left.key, j.right.key)
}

// gather reads the right elements that share the key in view, or the rest of a partial group.
func (j *joining[A, B, K]) gather() error {
	right := &j.right
	if !j.partial {
		j.key, j.group = right.key, append(j.group, right.take())
	}
	for {
		err := right.look()
		if j.partial = right.null; err != nil || !right.alive || right.null || j.cmp(j.key, right.key) != 0 {
			return err
		}
		j.group = append(j.group, right.take())
	}
}
