package xf

import "github.com/transduce/transduce/internal/engine/errs"

// A list is a doubly linked list of the runs that a stage has open. Unlike container/list, it boxes nothing.
type list[T any] struct{ first, last *node[T] }

type node[T any] struct {
	value      T
	prev, next *node[T]
}

// add puts v at the end.
func (l *list[T]) add(v T) *node[T] {
	n := &node[T]{value: v}
	l.link(n)
	return n
}

func (l *list[T]) link(n *node[T]) {
	if n.prev, n.next = l.last, nil; l.last == nil {
		l.first = n
	} else {
		l.last.next = n
	}
	l.last = n
}

func (l *list[T]) remove(n *node[T]) {
	if n.prev == nil {
		l.first = n.next
	} else {
		n.prev.next = n.next
	}
	if n.next == nil {
		l.last = n.prev
	} else {
		n.next.prev = n.prev
	}
}

func (l *list[T]) moveToEnd(n *node[T]) {
	l.remove(n)
	l.link(n)
}

// closeAll calls release with each value in order, even if one call panics.
func (l *list[T]) closeAll(release func(*T) error) error {
	var values []*T
	for n := l.first; n != nil; n = n.next {
		values = append(values, &n.value)
	}
	return errs.CloseAll(len(values), func(i int) error { return release(values[i]) })
}
