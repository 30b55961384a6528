package sources

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A BadRecord is the error of a Next that may be called again. A Cursor gives one only after its ReportBad has been called.
type BadRecord struct {
	// Err is a *source.Error.
	Err error
	// Place gives a later failure the position of the record.
	Place func(error) error
}

func (b *BadRecord) Error() string { return b.Err.Error() }

// Reject returns what a reader makes of a bad record: nil to skip it, or else the error of its Next. The handler is the option OnError, and
// may be nil. If ReportBad has been called, report is set. The func place gives another failure the position of the record.
func Reject[E error](bad E, handle func(E) error, report bool, place func(error) E) error {
	if handle != nil {
		if err := errs.Place(handle(bad), place); err != nil || !report {
			return err
		}
	} else if !report {
		return bad
	}
	return &BadRecord{bad, func(err error) error { return errs.Place(err, place) }}
}

// drainChecked is drain for a consumer with a Checker.
func drainChecked[T any](c *Cursor[T], scope *cancel.Scope, in stages.Consumer[T]) error {
	taken := 0 // of those that are Buffered, and not yet discarded
	discard := func() {
		if taken > 0 {
			c.Discard(taken)
			taken = 0
		}
	}
	if reading := in.Checker.Reading; c.OnBlame != nil {
		defer func(outer func(error) error) { reading.Blame = outer }(reading.Blame)
		reading.Blame = func(err error) error {
			discard()
			return c.OnBlame(err)
		}
	}
	if c.ReportBad != nil {
		c.ReportBad()
	}
	for step := in.Step; ; {
		v, ok, err := c.Next()
		if bad, isBad := err.(*BadRecord); isBad {
			err = blameWith(bad.Place, scope, in.Checker.Reject(bad.Err))
		} else if !ok || err != nil {
			return scope.CauseOf(err)
		} else {
			if err = step(v); c.Buffered != nil && err == nil {
				for i, more := 0, c.Buffered(); i < len(more) && err == nil && scope.Quiet(); i++ {
					taken++
					err = step(more[i])
				}
				discard()
			}
			if err != nil {
				err = c.blame(scope, err)
			}
		}
		if err == nil {
			err = scope.Check()
		}
		if err != nil {
			return err
		}
	}
}
