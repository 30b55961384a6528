// Package recipes shows how to join transduce to other libraries. It has only
// examples, which are meant to be copied: sketches, exact money, zstd files, Excel
// workbooks, a rotating log, many partitions, and loads into a database. The README of the
// folder above lists them.
package recipes
