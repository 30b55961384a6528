// Package parquet reads and writes Parquet files as structs, with the metadata types and the encodings of
// github.com/parquet-go/parquet-go. It is a module of its own, so that programs without it need not build that.
//
// A field takes the column in its `parquet:"name"` tag, or else the one with its own name, and
// `parquet:"-"` takes none. Its type is one of these:
//
//   - a value: a string, a number, a bool, a time.Time, a []byte or a type that marshals itself as text
//   - a struct, which is a group of columns unless it is embedded
//   - a pointer to a value or to a struct, or a type such as sql.NullInt64, which can be NULL
//   - a slice of any of these, which is a list
//   - a map from values to any of these
//
// Options follow the name in the tag, as in `parquet:"price,decimal(2:18)"`. Those of a slice apply to its
// elements, and those of a map to its values; timestamp also applies to keys. An option that does not suit its field is refused.
//
//   - optional reads NULL, or a column that the file lacks, as the zero value.
//   - date writes a DATE, from a time.Time at the start of a day in its own zone, or from text such as 2026-01-31.
//   - decimal(scale:precision) writes a DECIMAL of at most 38 digits, from a string, a *big.Rat or another type that
//     marshals itself as text. Without it, those are written as text.
//   - timestamp(microsecond) writes a time.Time in microseconds, as Spark needs, and drops finer digits.
//   - timestamp(microsecond:local) and timestamp(nanosecond:local) write a time's clock reading, with no zone. Use one to
//     copy a TIMESTAMP that has none.
//
// A value is read or written exactly, or it is an error that names its column. The exception is a decimal
// that is read as a float, which gets the nearest one.
package parquet
