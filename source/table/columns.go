package table

import (
	"slices"
	"sync/atomic"

	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// columns is what the rows of one run, or of one kind of Merge, share.
type columns struct {
	id    *identity
	names csvlayout.Names
	// These are the shapes of the rows that have these columns and their own data.
	unmerged, unmergedSparse shape
	namesAreUTF8             bool

	// For rows that were read:
	config  *config
	dialect csvscan.Dialect
	// verbatim is set if the value of a field is its text in the file, less any quotes.
	verbatim bool
	// jsonKinds is set if a field in quotes is a JSON string, an empty one is null, and any other is a number or a bool.
	jsonKinds bool
	respell   []func(string) string        // for each column; nil unless Respell has named one
	resumed   []map[string]string          // for rows from an accumulator: what each of those funcs made of each value
	merges    atomic.Pointer[[]*mergePlan] // the latest few with these on the right

	// For rows that were merged:
	origins []origin
}

// newColumns indexes names that are distinct.
func newColumns(names []string) *columns { return columnsOf(csvlayout.NewNames(names)) }

func columnsOf(names csvlayout.Names) *columns {
	c := &columns{id: new(identity), names: names}
	c.unmerged.cols, c.unmergedSparse = c, shape{cols: c, sparse: true}
	c.namesAreUTF8 = !slices.ContainsFunc(names.List, isNotUTF8)
	return c
}

// index returns the position of the named column, or -1. Nil columns have none.
func (c *columns) index(name string) int {
	if c == nil {
		return -1
	}
	return c.names.Index(name)
}

// value returns the value of a field, given its raw text.
func (c *columns) value(raw string) string {
	value := c.dialect.Value(raw)
	if len(c.config.nulls) > 0 && slices.Contains(c.config.nulls, value) {
		return ""
	}
	return value
}

func (c *columns) isRespelled(column int) bool { return c.respell != nil && c.respell[column] != nil }

// respelled returns the value of a field as it is read for a number, a time or a bool.
func (c *columns) respelled(column int, value string) string {
	if !c.isRespelled(column) || value == "" {
		return value
	}
	return c.respell[column](value)
}
