// Package recipes shows how to join transduce to other libraries. It has only
// examples, which are meant to be copied. The README of the folder above lists them.
package recipes
