package cancel

import (
	"context"
	"slices"
	"sync/atomic"
)

// HasContext reports whether the run is under any context.
func (s *Scope) HasContext() bool { return s != nil && len(s.contexts)+len(s.ends) > 0 }

// Context returns a context that has the values and the earliest deadline of those that cancel s.
// It ends when s is cancelled or release is called, which it must be.
func (s *Scope) Context() (ctx context.Context, release func()) {
	if s == nil {
		return s.join(nil, nil)
	}
	return s.join(s.contexts, nil)
}

// ReadContext is Context for an innermost source, so it also ends when the input has Ended. The source
// may have a context of its own, whose values come first.
func (s *Scope) ReadContext(own ...context.Context) (ctx context.Context, release func()) {
	if s == nil {
		return s.join(own, nil)
	}
	return s.join(slices.Concat(own, s.contexts), s.ends)
}

// join returns a context that ends with any of the two lists. The deadlines of the second are left out:
// a driver that sees one may time out just before the context does, which would fail the run.
func (s *Scope) join(contexts, ends []context.Context) (context.Context, func()) {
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
	return &runContext{Context: ctx, others: values, scope: s, ends: ends, cancel: cancel}, func() {
		for _, stop := range stops {
			stop()
		}
		cancel(nil)
	}
}

// A runContext is the context of a Scope. It first asks others for a value.
type runContext struct {
	context.Context
	others []context.Context
	scope  *Scope
	ends   []context.Context
	cancel context.CancelCauseFunc
	// delivers is set by DeliverBuffered.
	delivers atomic.Bool
}

// Err does not wait for AfterFunc to pass on the end of the input, so that no read begins after that.
func (c *runContext) Err() error {
	for _, end := range c.ends {
		if end.Err() != nil {
			c.cancel(context.Cause(end))
		}
	}
	return c.Context.Err()
}

type runContextKey struct{}

func (c *runContext) Value(key any) any {
	if key == (runContextKey{}) {
		return c
	}
	for _, other := range c.others {
		if value := other.Value(key); value != nil {
			return value
		}
	}
	return c.Context.Value(key)
}

// runContextOf returns the context of a Scope from which ctx is derived, or nil.
func runContextOf(ctx context.Context) *runContext {
	c, _ := ctx.Value(runContextKey{}).(*runContext)
	return c
}

// Of returns the Scope from whose context ctx is derived, or nil.
func Of(ctx context.Context) *Scope {
	if c := runContextOf(ctx); c != nil {
		return c.scope
	}
	return nil
}
