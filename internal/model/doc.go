// Package model has no code of its own. Its tests draw random pipelines, run
// each one pushed, pulled and folded, and compare the outcome with that of a
// model over plain slices.
//
// The tests are seeded. To search further, run them with other values of
// -rapid.seed and -rapid.checks.
package model
