// Package recipes shows how to join transduce to other libraries. It has only
// examples, which are meant to be copied: approximate distinct counts and
// quantiles in constant memory, zstd files, and batches into a transaction.
package recipes
