package halting

import (
	"context"
	"slices"
)

// HasContext reports whether the run is under any context.
func (h *Signal) HasContext() bool { return h != nil && len(h.contexts)+len(h.ends) > 0 }

// Context returns a context that has the values and the earliest deadline of those that cancel h.
// It ends when h fires or release is called, which it must be.
func (h *Signal) Context() (ctx context.Context, release func()) {
	if h == nil {
		return join(nil, nil)
	}
	return join(h.contexts, nil)
}

// ReadContext is Context for a leaf source, so it also ends when the input has Ended. The source
// may have a context of its own, whose values come first.
func (h *Signal) ReadContext(own ...context.Context) (ctx context.Context, release func()) {
	if h == nil {
		return join(own, nil)
	}
	return join(slices.Concat(own, h.contexts), h.ends)
}

// join returns a context that ends with any of the two lists. The deadlines of the second are left out:
// a driver that sees one may time out just before the context does, which would fail the run.
func join(contexts, ends []context.Context) (context.Context, func()) {
	parent := context.Background()
	values := make([]context.Context, len(contexts))
	for i, ctx := range contexts {
		earliest, hasDeadline := parent.Deadline()
		if deadline, ok := ctx.Deadline(); i == 0 || ok && (!hasDeadline || deadline.Before(earliest)) {
			parent = ctx
		}
		values[i] = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithCancelCause(parent)
	var stops []func() bool
	for _, other := range slices.Concat(contexts, ends) {
		if other.Err() != nil {
			cancel(context.Cause(other)) // AfterFunc would do so a little later
		} else if other.Done() != nil && other.Done() != parent.Done() {
			stops = append(stops, context.AfterFunc(other, func() { cancel(context.Cause(other)) }))
		}
	}
	return &withValues{ctx, values}, func() {
		for _, stop := range stops {
			stop()
		}
		cancel(nil)
	}
}

// withValues is a context that first asks others for a value.
type withValues struct {
	context.Context
	others []context.Context
}

func (c *withValues) Value(key any) any {
	for _, other := range c.others {
		if value := other.Value(key); value != nil {
			return value
		}
	}
	return c.Context.Value(key)
}
