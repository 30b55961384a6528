package halting

import (
	"context"
	"slices"
)

// Contexts returns those that cancel h, the outermost first. A run inside another takes them as its own, and so
// is cancelled at the same moment, where the end of a Context may come a little later.
func (h *Signal) Contexts() []context.Context { return slices.Clip(h.contexts) }
