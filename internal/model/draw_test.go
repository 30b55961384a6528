package model_test

import (
	"pgregory.net/rapid"

	"github.com/transduce/transduce/rf"
)

// span bounds most values. It is small, so that traps are often hit.
const span = 16

// A drawer makes the random parts of one pipeline.
type drawer struct {
	t      *rapid.T
	dir    string // for the files that sources read
	files  int
	faults int
}

// between returns a number from low to high. Small ones are the likeliest, and
// a failing case shrinks towards them.
func (d *drawer) between(low, high int) int { return rapid.IntRange(low, high).Draw(d.t, "n") }

// evenly returns a number from 0 to n-1, each about as often as the others.
func (d *drawer) evenly(n int) int {
	bits := 0
	for range 8 {
		bits *= 2
		if rapid.Bool().Draw(d.t, "bit") {
			bits++
		}
	}
	return bits * n / 256
}

// oneOf calls one of the funcs. A failing case shrinks towards the first.
func oneOf[T any](d *drawer, options ...func() T) T { return options[d.evenly(len(options))]() }

func (d *drawer) value() int { return d.evenly(span) }

func (d *drawer) values() []int {
	values := make([]int, d.evenly(10))
	for i := range values {
		values[i] = d.between(0, span-1)
	}
	return values
}

func (d *drawer) fault(panics bool) error {
	d.faults++
	return fault{d.faults, panics}
}

// exit returns a stop, a failure or a panic.
func (d *drawer) exit() error {
	kind := d.evenly(5)
	if kind < 2 {
		return rf.ErrStop
	}
	return d.fault(kind == 4)
}

func (d *drawer) trap() trap { return trap{d.value(), d.exit()} }
