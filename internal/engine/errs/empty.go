package errs

import (
	"errors"
	"fmt"
)

// emptyError is the ErrEmpty of one reducer.
type emptyError struct {
	reducer string
	inner   bool // it has failed a larger reducer, which may itself have had elements
}

func (e *emptyError) Error() string { return e.reducer + ": " + ErrEmpty.Error() }
func (e *emptyError) Unwrap() error { return ErrEmpty }

// Empty returns the ErrEmpty of the named reducer.
func Empty(reducer string) error { return &emptyError{reducer: reducer} }

// FromInner returns the failure of one field or stage of a reducer as that of the whole, which
// rf.OrElse then does not take for empty.
func FromInner(err error) error {
	if empty, ok := err.(*emptyError); ok {
		return &emptyError{empty.reducer, true}
	}
	return err
}

// IsFromInner reports whether err, which is an ErrEmpty, comes from a field, a stage or a group.
func IsFromInner(err error) bool {
	empty, ok := err.(*emptyError)
	return !ok || empty.inner
}

// A groupError is the failure to get the result of one group.
type groupError struct {
	key string
	err error
}

// InGroup returns err as the failure of the group with the given key.
func InGroup[K any](key K, err error) error { return &groupError{fmt.Sprint(key), err} }

func (e *groupError) Unwrap() error { return e.err }

func (e *groupError) Error() string {
	if _, nested := errors.AsType[*groupError](e.err); errors.Is(e.err, ErrEmpty) && !nested {
		return fmt.Sprintf("group %s: %v; put rf.OrElse around that reducer to give such a group a value", e.key, e.err)
	}
	return fmt.Sprintf("group %s: %v", e.key, e.err)
}
