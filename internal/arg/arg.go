// Package arg rejects bad arguments where a recipe is built, so that the panic
// points at the mistake and not at a run that starts much later.
package arg

import "fmt"

// Check panics, naming the function fn and the problem, unless ok.
func Check(ok bool, fn, problem string) {
	if !ok {
		fail(fn, problem)
	}
}

//go:noinline
func fail(fn, problem string) { panic(fn + ": " + problem) }

// Func panics unless ok, which tells whether fn was given every func it needs.
func Func(ok bool, fn string) {
	Check(ok, fn, "nil func")
}

// AtLeast panics if the argument called name is below least.
//
//go:noinline
func AtLeast(least, value int, fn, name string) {
	if value < least {
		panic(fmt.Sprintf("%s: %s is %d, and must be at least %d", fn, name, value, least))
	}
}
