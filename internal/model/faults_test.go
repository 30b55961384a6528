package model_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
)

// A fault is a failure or a panic that a test has planted. Each has a number of
// its own, so that a test can tell which one ended a run.
type fault struct {
	number int
	panics bool
}

func (f fault) Error() string {
	if f.panics {
		return fmt.Sprintf("panic#%d", f.number)
	}
	return fmt.Sprintf("failure#%d", f.number)
}

func isPanic(err error) bool {
	f, ok := errors.AsType[fault](err)
	return ok && f.panics
}

func isFailure(err error) bool { return err != nil && err != rf.ErrStop && !isPanic(err) }

// describe names nil, a stop or a fault briefly.
func describe(err error) string {
	if err == rf.ErrStop {
		return "stop"
	}
	return fmt.Sprint(err)
}

// A trap gives a stop or a fault for one value.
type trap struct {
	value int
	exit  error
}

func (t trap) String() string { return fmt.Sprintf("%s at %d", describe(t.exit), t.value) }

func (t trap) on(v int) error {
	if v == t.value {
		return t.exit
	}
	return nil
}

// A world records what one real run does. It is safe for concurrent use, except for
// its resources, which a fold touches only on the caller's goroutine.
type world struct {
	ledger    testkit.Ledger
	raised    sync.Map // has each fault that was reached as a key
	cancelled atomic.Bool
	resources resources
}

// raise panics with exit if that is a planted panic, and otherwise returns it.
func (w *world) raise(exit error) error {
	if exit != nil && exit != rf.ErrStop {
		w.raised.Store(exit, true)
	}
	if isPanic(exit) {
		panic(exit)
	}
	return exit
}

// cancelAt returns a context, and a func that cancels it when given one value.
func (w *world) cancelAt(value int) (context.Context, func(int)) {
	ctx, cancel := context.WithCancel(context.Background())
	return ctx, func(v int) {
		if v == value {
			w.cancelled.Store(true)
			cancel()
		}
	}
}
