package source

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/transduce/transduce/internal/engine/errs"
)

// An Error is a failure at a place in a file. A file source reports its own failures this way, and also
// wraps those of later stages and reducers with the line that it last read. If one file is read inside the
// run of another, the error names the inner one. Failures in a flush, in or after xf.Parallel, [Concurrent]
// or [Batched], and after a merge have no position.
//
// After a stage that holds elements back, such as xf.PartitionAll or xf.DropLast, the
// fault may be in an earlier line. The message then begins "at or before".
type Error struct {
	Name   string // of the input
	Line   int    // counted from 1; 0 if the failure is in opening or closing
	Record string // the raw text of the line or row; only its start if too long
	Err    error
	// AtOrBefore is set if the fault may be in an earlier line, and Record is then empty.
	AtOrBefore bool
}

// Error returns the position and the cause, as in "orders.csv:1234: ...".
func (e *Error) Error() string {
	if e.AtOrBefore {
		return fmt.Sprintf("at or before %s:%d: %v", e.Name, e.Line, e.Err)
	}
	if e.Name == "" && e.Line == 0 {
		return fmt.Sprint(e.Err)
	}
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %v", e.Name, e.Line, e.Err)
	}
	if path, ok := e.Err.(*fs.PathError); ok && path.Path == e.Name {
		return path.Error() // which has the name already
	}
	return fmt.Sprintf("%s: %v", e.Name, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func init() {
	errs.WithoutPosition = func(err error) error {
		if placed, ok := err.(*Error); ok && placed.Line > 0 {
			return placed.Err
		}
		return err
	}
	errs.MarkEarlier = func(placed, cause error) {
		own, _ := errors.AsType[*Error](cause)
		if added, ok := errors.AsType[*Error](placed); ok && added != own && added.Line > 0 {
			added.AtOrBefore, added.Record = true, ""
		}
	}
}

// inFile gives err, if it is a failure, the name of an input and no line.
func inFile(name string, err error) error {
	return errs.Place(err, func(err error) *Error { return &Error{Name: name, Err: err} })
}

func hasPosition(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}
