package table

import "github.com/transduce/transduce/internal/keys"

// As a key, a row is the name and the field of each column in turn.
func init() {
	keys.Register(func(r Row) int { return 2 * r.Len() }, func(r Row, i int) string {
		if i%2 == 0 {
			return r.cols().names.List[i/2]
		}
		read, column := r.origin(i / 2)
		return read.cols().field(read.data, column)
	})
}
