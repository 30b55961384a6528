package table

import "github.com/transduce/transduce/internal/keyed/keys"

func init() { keys.Register(keyLength, keyText) }

// As a key, a row is the name and the field of each column, and then the name and the other field of each ambiguous one.
func keyLength(r Row) int {
	if r.shape == nil {
		return 0
	}
	return 2 * (r.Len() + len(r.shape.conflicts))
}

func keyText(r Row, i int) string {
	column, isName := i/2, i%2 == 0
	if column >= r.Len() {
		ambiguous := r.shape.conflicts[column-r.Len()]
		if column = ambiguous.column; !isName {
			return ambiguous.other
		}
	}
	if isName {
		return r.cols().names.List[column]
	}
	return r.field(column)
}

// Equal reports whether two rows have the same names and fields, in the same order. Their files and lines do not count.
func (r Row) Equal(other Row) bool {
	if r.Len() != other.Len() || keyLength(r) != keyLength(other) {
		return false
	}
	for i := range keyLength(r) {
		if keyText(r, i) != keyText(other, i) {
			return false
		}
	}
	return true
}
