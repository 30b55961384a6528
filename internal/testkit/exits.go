package testkit

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/errs"
)

// A Ledger counts the resources that are open. It is safe for concurrent use.
type Ledger struct{ open, opened atomic.Int64 }

// Open notes one more resource, and returns its Close. A second call of that
// unbalances the ledger.
func (l *Ledger) Open() func() error {
	l.open.Add(1)
	l.opened.Add(1)
	return func() error {
		l.open.Add(-1)
		return nil
	}
}

// Count returns how many resources are open.
func (l *Ledger) Count() int { return int(l.open.Load()) }

// Opened returns how many resources have ever been opened.
func (l *Ledger) Opened() int { return int(l.opened.Load()) }

// Closer makes an io.Closer of a func.
type Closer func() error

// Close calls c.
func (c Closer) Close() error { return c() }

// A Cursor gives Items and then Err. It calls Visit, if set, before each.
type Cursor[V any] struct {
	io.Closer
	Items []V
	Err   error
	Visit func() error
}

// Next gives the next item.
func (c *Cursor[V]) Next() (v V, ok bool, err error) {
	if c.Visit != nil {
		if err := c.Visit(); err != nil {
			return v, false, err
		}
	}
	if len(c.Items) == 0 {
		return v, false, c.Err
	}
	v, c.Items = c.Items[0], c.Items[1:]
	return v, true, nil
}

// EveryExit calls scenario again and again. Each time, one more of the calls that
// it makes to trip ends the run: by a stop, a failure, a panic and a Goexit in
// turn. The scenario must end in the same way, and leave no resource open by the
// count of leaks. Last, it is run undisturbed, several times at once.
func EveryExit(t T, leaks func() int, scenario func(trip func() error) error) {
	t.Helper()
	exits := []struct {
		name, want string
		do         func() error
	}{
		{"a stop", "nil", func() error { return errs.ErrStop }},
		{"a failure", "failure", func() error { return ErrBoom }},
		{"a panic", "panic", func() error { panic(ErrBoom) }},
		{"a Goexit", "Goexit", func() error { runtime.Goexit(); return nil }},
	}
	for position, reached := int64(1), true; reached; position++ {
		for _, exit := range exits {
			var calls atomic.Int64
			got := ending(func() error {
				return scenario(func() error {
					if calls.Add(1) == position {
						return exit.do()
					}
					return nil
				})
			})
			if reached = calls.Load() >= position; !reached && position == 1 {
				t.Fatalf("the scenario never calls trip")
			}
			if reached && got != exit.want || leaks() != 0 {
				t.Fatalf("after %s at call %d: ended by %s, with %d left open", exit.name, position, got, leaks())
			}
		}
	}
	errs := make([]error, 4)
	var runs sync.WaitGroup
	for i := range errs {
		runs.Go(func() { errs[i] = scenario(func() error { return nil }) })
	}
	runs.Wait()
	NoError(t, errors.Join(errs...))
	Equal(t, leaks(), 0)
}

// ending says how f ends.
func ending(f func() error) string {
	how := "Goexit"
	var done sync.WaitGroup
	done.Go(func() {
		var err error
		switch panicked := Panic(func() { err = f() }); {
		case errors.Is(panicked, ErrBoom):
			how = "panic"
		case panicked != nil:
			how = "another panic: " + panicked.Error()
		case errors.Is(err, ErrBoom):
			how = "failure"
		case err != nil:
			how = "another error: " + err.Error()
		default:
			how = "nil"
		}
	})
	done.Wait()
	return how
}
