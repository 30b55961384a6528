package sources

import (
	"context"
	"errors"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
)

// UnderContext returns the opener that gives open a context, as source.NewContext
// describes it.
//
//go:noinline
func UnderContext[T any](open func(context.Context) (Cursor[T], error)) Opener[T] {
	return func(scope *cancel.Scope) (cursor Cursor[T], err error) {
		ctx, end := scope.ReadContext()
		defer func() {
			if cursor.Next == nil {
				end()
			}
		}()
		inner, err := open(ctx)
		if err != nil {
			return cursor, err
		}
		cursor = inner
		cursor.HandlesUntil = inner.HandlesUntil || cancel.DeliversBuffered(ctx)
		cursor.OnClose = func() error {
			end()
			if err := inner.Close(); !errors.Is(err, ctx.Err()) {
				return err
			}
			return nil // it only tells of the end of ctx
		}
		return cursor, nil
	}
}

// Over returns the cursor that open gives, which reads something that release closes. It calls release after the
// cursor's own Close, or at once if there is no cursor.
//
//go:noinline
func Over[T any](release func() error, open func() (Cursor[T], error)) (c Cursor[T], err error) {
	if errs.CloseOnPanic(func() { c, err = open() }, release); err != nil {
		return Cursor[T]{}, errs.WithClose(err, release())
	}
	inner := c.OnClose
	if c.OnClose = release; inner != nil {
		c.OnClose = func() (err error) {
			defer errs.CloseInto(&err, release)
			return inner()
		}
	}
	return c, nil
}
