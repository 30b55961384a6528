package run

// A Feed keeps the promises of a cursor on behalf of one that need not: it opens
// at the first Next, closes at the end or on a failure, and then stays there. To
// close it after a panic is left to its owner, which spares each element a defer.
type Feed[T any] struct {
	open  func() (Cursor[T], error) // nil once called, or closed
	inner Cursor[T]                 // nil unless open
	next  func() (T, bool, error)   // if set, called in place of inner.Next
	items []T                       // inner's, if that is an Items
	taken int
	halt  *Halt
	err   error
}

// Items is a cursor over a slice, which a Feed reads with no call.
type Items[T any] struct{ Rest []T }

// Next returns the next item.
func (c *Items[T]) Next() (v T, ok bool, err error) {
	if ok = len(c.Rest) > 0; ok {
		v, c.Rest = c.Rest[0], c.Rest[1:]
	}
	return v, ok, nil
}

// Close does nothing.
func (c *Items[T]) Close() error { return nil }

// Ready is Next for an element that is at hand. It is small enough to be inlined.
func (f *Feed[T]) Ready() (v T, ok bool) {
	if f.taken >= len(f.items) {
		return v, false
	}
	f.taken++
	return f.items[f.taken-1], true
}

// Next returns the next element.
func (f *Feed[T]) Next() (v T, ok bool, err error) {
	switch {
	case f.next != nil:
		v, ok, err = f.next()
	case f.items != nil:
		v, ok = f.Ready()
	case f.inner != nil:
		v, ok, err = f.inner.Next()
	case f.open != nil:
		f.start()
		return f.Next()
	default:
		return v, false, f.err
	}
	if ok && err == nil {
		return v, true, nil
	}
	f.err = Bare(WithClose(Failure(err), f.Close()))
	var zero T
	return zero, false, f.err
}

func (f *Feed[T]) start() {
	open := f.open
	f.open = nil
	var inner Cursor[T]
	err := f.halt.Check()
	if err == nil {
		inner, err = open()
	}
	if err != nil {
		f.err = Bare(Failure(err))
		return
	}
	f.inner = inner
	f.connect()
}

// connect chooses the quickest way to read the open cursor.
func (f *Feed[T]) connect() {
	inner, halt := f.inner, f.halt
	if halt != nil {
		watch(inner, halt)
		f.next = func() (v T, ok bool, err error) {
			if err := halt.Check(); err != nil {
				return v, false, err
			}
			return inner.Next()
		}
	} else if c, ok := any(inner).(*Items[T]); ok { // as in nextOf
		f.items = c.Rest
	} else {
		f.next = nextOf(inner)
	}
}

// Close releases the cursor if it is open, and keeps it from being opened.
func (f *Feed[T]) Close() error {
	inner := f.inner
	f.open, f.inner, f.next, f.items = nil, nil, nil, nil
	if inner == nil {
		return nil
	}
	return inner.Close()
}

// Watch adds a Halt that is checked before each element, and by the cursor. It
// must come before the first Next.
func (f *Feed[T]) Watch(halt *Halt) {
	if f.halt = f.halt.Or(halt); f.inner != nil && halt != nil {
		f.connect()
	}
}

// Blame lets the cursor add its position to err, while it is open.
func (f *Feed[T]) Blame(err error) error { return Blame(f.inner, err) }

// guarded is a Feed that closes itself after a panic too.
type guarded[T any] struct{ Feed[T] }

// Pull returns the cursor that users get, over the one that open gives.
func Pull[T any](open func() (Cursor[T], error)) Cursor[T] { return &guarded[T]{Feed[T]{open: open}} }

func (g *guarded[T]) Next() (v T, ok bool, err error) {
	defer func() {
		if !ok {
			_ = g.Close() // only a panic has left it open, and that outranks the error
		}
	}()
	return g.Feed.Next()
}

// FeedOf takes over c, which is the result of a source's Pull.
func FeedOf[T any](c Cursor[T]) *Feed[T] {
	if g, ok := any(c).(*guarded[T]); ok {
		return &g.Feed
	}
	return &Feed[T]{inner: c}
}
