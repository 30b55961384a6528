package stages

import "strings"

// mostNameBytes bounds a name, so that sources which nest deeply do not take quadratic memory.
const mostNameBytes = 400

// Call returns the name of what fn makes of its arguments, as in "merge.Zip(a, b)".
func Call(fn string, args ...string) string {
	return shortened(fn + "(" + strings.Join(args, ", ") + ")")
}

// Piped returns the name of a source with stages after it.
func Piped(source, stages string) string { return shortened(source + " > " + stages) }

func shortened(name string) string {
	if len(name) <= mostNameBytes {
		return name
	}
	return strings.ToValidUTF8(name[:mostNameBytes], "") + "..."
}
