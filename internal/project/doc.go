// Package project has the tests of the project as a whole: that its docs compile,
// that its functions have examples, and that its imports point one way.
package project
