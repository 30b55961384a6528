package rf

import "github.com/transduce/transduce/internal/engine/reducers"

// InOrder lets xf.Fold use any reducer. The workers read, parse and run the stages. Then r gets the
// elements in source order, on the caller's goroutine, and gets all that precede a failure. Under any other
// driver it is just r.
//
// A slow r holds the workers back: about 10 MiB of elements wait with 2 workers, and 30 MiB with 16. An element counts as its own size with
// its strings and slices, and at least 64 bytes. A map or a struct that it points to may be shared, so it is not measured: it counts as
// 1 KiB, or as nothing in a private field. The elements must be safe to keep, and a failure of r may have no line
// number. Put InOrder around a [GroupBy], and not inside it. Its state cannot be merged or stored.
func InOrder[T, R any](r Reducer[T, R]) Reducer[T, R] {
	return asReducer(reducers.InOrder("rf.InOrder", valid("rf.InOrder", r), 1))
}
