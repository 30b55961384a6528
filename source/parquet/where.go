package parquet

import (
	"slices"

	"github.com/transduce/transduce/source"
)

// Where is [Structs] with only the rows that meet every condition. Give its result to source.Files or cloud.Files, or call it with one input.
//
// A file is not opened if its folders key=value rule it out, and a row group is not fetched if its statistics do. Other rows
// that are left out are not converted, so they may hold what T cannot. The Line of an error counts them all.
//
// A file may also have a column with a folder's name. Its values must then be the folder's, or times of the folder's date in UTC, since
// that cannot be checked in a file that is not opened. For any other such column, use Structs and xf.Filter.
//
// Polars can write wrong statistics for most types, so in its files only those of signed integers, dates, times and decimals of up to 18 digits are used.
//
// A condition is an error if its values do not suit the column, or if the file has neither that column nor such a folder.
// If T has a field for it with the tag option optional, such a column is NULL instead.
//
// Where panics as Structs does, and if a condition is the zero value.
func Where[T any](conditions ...Condition) func(source.Input) source.Source[T] {
	const fn = "parquet.Where"
	fields, conditions := fieldsOf[T](fn, unmarshalerType), slices.Clone(conditions)
	if slices.ContainsFunc(conditions, func(c Condition) bool { return c.column == "" }) {
		panic(fn + ": a condition has no column; make one with In, AtLeast or Below")
	}
	for i := range conditions {
		conditions[i].field = fieldFor(fields, conditions[i].column)
	}
	return func(in source.Input) source.Source[T] {
		ruledOut := false
		for _, c := range conditions {
			if err := c.check(in); err != nil {
				return source.New(func() (source.Cursor[T], error) { return nil, &source.Error{Name: in.Name(), Err: err} })
			}
			ruledOut = ruledOut || c.rulesOut(partitionOf(in, c.column))
		}
		if ruledOut {
			return source.Of[T]()
		}
		return structs[T](in, fields, conditions)
	}
}
