package spill

import (
	"bytes"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// Join is merge.Join for sources in any order. It sorts left and then right, and pairs the elements
// that have equal keys. Equal keys give every pair: each left element in turn, with each right one.
// The elements of one key need not fit in memory either.
//
// Keys match as in [merge.HashJoin], so one that is or holds NULL matches nothing. If one side fits in
// memory, HashJoin is faster, and keeps the order of the other.
//
// Under source.Until it pairs what it has read, and gives an element as unmatched only if it has read all of
// the other side. So if only left is live, such as a channel, it reads right first.
func Join[A, B, K any](kind merge.Kind, left rf.Reducible[A], right rf.Reducible[B],
	leftKey func(A) (K, error), rightKey func(B) (K, error), opts ...Option,
) source.Source[merge.Pair[A, B]] {
	c := newConfig("spill.Join", opts)
	arg.Check(merge.Inner <= kind && kind <= merge.Full, c.fn, "the kind must be merge.Inner, Left, Right or Full")
	c.memory /= 2 // for each side
	ofLeft, ofRight := c, c
	ofLeft.nullMark, ofRight.nullMark = 1, 2
	first, second := newInput(ofLeft, left, leftKey), newInput(ofRight, right, rightKey)
	return public.Wrap(stages.Call(c.fn, first.src.Name, second.src.Name), sources.Opened(func(scope *cancel.Scope) (cursor sources.Cursor[merge.Pair[A, B]], err error) {
		j := &joining[A, B]{keepLeft: kind == merge.Left || kind == merge.Full, keepRight: kind == merge.Right || kind == merge.Full}
		closeOpened := func() error { return errs.WithClose(j.left.close(), j.right.close()) }
		// An element is known to have no match only if source.Until has not cut the other side short.
		steps := []func() error{func() (err error) {
			j.left, err = first.open(scope)
			j.keepRight = j.keepRight && !scope.Ended()
			return err
		}, func() (err error) {
			j.right, err = second.open(scope)
			j.keepLeft = j.keepLeft && !scope.Ended()
			return err
		}}
		if scope.CanEnd() && mayBeLive(first.src) && !mayBeLive(second.src) {
			slices.Reverse(steps) // or the input would end before right was read
		}
		for _, step := range steps {
			if errs.CloseOnPanic(func() { err = step() }, closeOpened); err != nil {
				return cursor, errs.WithClose(err, closeOpened())
			}
		}
		j.matches = matches{config: c, scope: j.right.scope}
		closers := []func() error{j.left.Close, j.right.Close, j.matches.clear}
		cursor.Next, cursor.OnClose = j.next, func() error { return errs.CloseAll(len(closers), func(i int) error { return closers[i]() }) }
		return cursor, nil
	}, sources.Intersect(first.src.Contexts, second.src.Contexts)...))
}

// mayBeLive reports whether src is, or holds, something other than files and slices.
func mayBeLive[T any](src sources.Source[T]) bool { return src.Split == nil || src.Exclusive }

// joining is one run of a Join.
type joining[A, B any] struct {
	left                *sorted[A]
	right               *sorted[B]
	keepLeft, keepRight bool // the elements of that side without a match are given

	matches matches
	current A    // the left element that is being paired with them
	pairing bool // there is one
}

func (j *joining[A, B]) next() (pair merge.Pair[A, B], ok bool, err error) {
	for !ok && err == nil {
		if j.pairing {
			var value []byte
			if value, j.pairing, err = j.matches.next(); j.pairing {
				pair.Left, pair.HasLeft, pair.HasRight, ok = j.current, true, true, true
				pair.Right, err = j.right.element(value)
			}
			continue
		}
		hasLeft, leftErr := j.left.look()
		hasRight, rightErr := j.right.look()
		switch {
		case leftErr != nil || rightErr != nil:
			err = errs.WithClose(leftErr, rightErr)
		case hasLeft && j.matches.areFor(j.left.head.key):
			j.current, j.pairing, err = take(j.left, true)
			j.matches.rewind()
		case !hasLeft && (!hasRight || !j.keepRight) || !hasRight && !j.keepLeft:
			return pair, false, nil
		case !hasRight || hasLeft && bytes.Compare(j.left.head.key, j.right.head.key) < 0:
			pair.Left, pair.HasLeft, err = take(j.left, j.keepLeft)
			ok = pair.HasLeft
		case !hasLeft || !bytes.Equal(j.left.head.key, j.right.head.key):
			pair.Right, pair.HasRight, err = take(j.right, j.keepRight)
			ok = pair.HasRight
		default:
			err = j.matches.gather(j.right.sorter)
		}
	}
	return pair, err == nil, err
}

// take moves past the record in view, and returns its element if that is wanted.
func take[T any](s *sorted[T], wanted bool) (v T, ok bool, err error) {
	if wanted {
		if v, err = s.element(s.head.value); err != nil {
			return v, false, err
		}
	}
	_, err = s.next()
	return v, wanted, err
}

// matches holds the right records of one key, to be read once for each left one.
type matches struct {
	config config
	scope  *cancel.Scope
	key    []byte        // nil before the first
	held   []byte        // the records, if they are few
	file   *tempFile     // or else all of them
	unread []byte        // of held
	reader segmentReader // of file
}

func (m *matches) areFor(key []byte) bool { return m.key != nil && bytes.Equal(key, m.key) }

// gather takes from s the records that have the key in view.
func (m *matches) gather(s *sorter) error {
	err := m.clear()
	m.key = append(slices.Grow(m.key[:0], 1), s.head.key...)
	for more := true; more && err == nil && m.areFor(s.head.key); more, err = s.next() {
		if m.held = (record{value: s.head.value}).appendTo(m.held); m.file == nil && len(m.held) > m.config.memory/8 {
			if m.file, err = newTempFile(m.config, m.scope); err != nil {
				return err
			}
		}
		if m.file != nil {
			if err := m.file.write(m.held); err != nil {
				return err
			}
			m.held = m.held[:0]
		}
	}
	if err == nil && m.file != nil {
		return m.file.flush()
	}
	return err
}

func (m *matches) rewind() {
	if m.unread = m.held; m.file != nil {
		buf := m.reader.buf
		m.reader = m.file.reader(segment{0, m.file.size()}, min(m.config.memory/8, mostBuffer))
		m.reader.buf = buf
	}
}

func (m *matches) next() (value []byte, ok bool, err error) {
	if m.file != nil {
		err := m.reader.next()
		return m.reader.head.value, err == nil && !m.reader.ended, err
	}
	if len(m.unread) == 0 {
		return nil, false, nil
	}
	r, size := parseRecord(m.unread)
	m.unread = m.unread[size:]
	return r.value, true, nil
}

func (m *matches) clear() error {
	file := m.file
	m.held, m.file = m.held[:0], nil
	return file.Close()
}
