package table

import (
	"sync/atomic"

	"github.com/transduce/transduce/internal/csvlayout"
	"github.com/transduce/transduce/internal/csvscan"
)

// columns is what the rows of one run, or of one kind of Merge, share.
type columns struct {
	id    *identity
	names csvlayout.Names

	// For rows that were read:
	config  *config
	dialect csvscan.Dialect
	merges  atomic.Pointer[[]*mergePlan] // the latest few with these on the right

	// For rows that were merged:
	origins []origin
}

// newColumns indexes names that are distinct.
func newColumns(names []string) *columns {
	return &columns{id: new(identity), names: csvlayout.NewNames(names)}
}

// index returns the position of the named column, or -1. Nil columns have none.
func (c *columns) index(name string) int {
	if c == nil {
		return -1
	}
	return c.names.Index(name)
}
