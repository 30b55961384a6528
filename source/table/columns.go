package table

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// columns is what the rows of one run, or of one kind of Merge, share.
type columns struct {
	id    *identity
	names []string
	exact map[string]int
	loose map[string]int // by looseName; the first of several
	// hints has a likely position for each hint of a name. Checking that is
	// several times as fast as a map.
	hints [256]uint16

	// For rows that were read:
	*config
	gap    int                          // the length of the delimiter
	merges atomic.Pointer[[]*mergePlan] // the latest few with these on the right

	// For rows that were merged:
	origins []origin
}

func looseName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// newColumns indexes names that are distinct.
func newColumns(names []string) *columns {
	c := &columns{id: new(identity), names: names, exact: make(map[string]int, len(names)), loose: make(map[string]int, len(names))}
	for i, name := range slices.Backward(names) {
		c.exact[name], c.loose[looseName(name)] = i, i
		c.hints[hint(name)] = uint16(i)
	}
	return c
}

func hint(name string) uint8 {
	if name == "" {
		return 0
	}
	return uint8(len(name))*37 + name[0]*11 + name[len(name)/2]*5 + name[len(name)-1]
}

// index returns the position of the named column, or -1. Nil columns have none.
func (c *columns) index(name string) int {
	if c == nil {
		return -1
	}
	if i := int(c.hints[hint(name)]); i < len(c.names) && c.names[i] == name {
		return i
	}
	if i, ok := c.exact[name]; ok {
		return i
	}
	if i, ok := c.loose[looseName(name)]; ok {
		return i
	}
	return -1
}

// require returns an error unless each name stands for exactly one column.
func (c *columns) require(names []string) error {
	if missing := c.missing(names); len(missing) > 0 {
		return fmt.Errorf("there is no column %s; the columns are %s", list(missing), list(c.names))
	}
	for _, name := range names {
		if _, ok := c.exact[name]; ok {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(c.names), func(other string) bool { return looseName(other) != looseName(name) })
		if len(alike) > 1 {
			return fmt.Errorf("the column %q could be any of %s; spell it exactly", name, list(alike))
		}
	}
	return nil
}

func (c *columns) missing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.index(name) >= 0 })
}

// place returns, for each of names, the position of a column that it stands
// for, or -1. No two get the same one, and exact matches are served first.
func (c *columns) place(names []string) []int {
	places, taken := make([]int, len(names)), make([]bool, len(c.names))
	for i, name := range names {
		places[i] = -1
		if at, ok := c.exact[name]; ok {
			places[i], taken[at] = at, true
		}
	}
	for i, name := range names {
		if at := c.index(name); places[i] < 0 && at >= 0 && !taken[at] {
			places[i], taken[at] = at, true
		}
	}
	return places
}

// distinctNames names the columns of a header so that none is empty or
// repeated. A name that the header spells out is never given to another column.
func distinctNames(header []string) []string {
	first := make(map[string]int, len(header))
	for i, name := range slices.Backward(header) {
		first[name] = i
	}
	names, count := slices.Clone(header), map[string]int{}
	for i, base := range header {
		if strings.TrimSpace(base) == "" {
			base = fmt.Sprintf("column_%d", i+1)
		}
		names[i] = base
		for at, used := first[base]; used && at != i; at, used = first[names[i]] {
			count[base]++
			names[i] = fmt.Sprintf("%s_%d", base, count[base]+1)
		}
		first[names[i]] = i
	}
	return names
}

// list spells out names for an error, of bounded length.
func list(names []string) string {
	const most = 50
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
