package mem

// Grow returns s with room for one more. It doubles a full slice, where append
// would add a quarter, and leave four times its size as garbage.
func Grow[S any](s []S) []S {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]S, 0, max(2*len(s), 1)), s...)
}
