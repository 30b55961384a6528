package main

import (
	"fmt"
	"strings"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/source/table"
)

// A pair is what becomes one row of the table: a row of A, a row of B, or both.
type pair = merge.Pair[table.Row, table.Row]

// An origin is the index of a column in A and in B, or -1 in a file that lacks it.
// Only the column of -join is in both.
type origin struct{ a, b int }

// field returns the column's field in p, with ok false if p has no row with that column.
func (o origin) field(p *pair) (text string, ok bool) {
	switch {
	case o.a >= 0 && p.Left.Len() > 0:
		return p.Left.At(o.a), true
	case o.b >= 0 && p.Right.Len() > 0:
		return p.Right.At(o.b), true
	}
	return "", false
}

// columns gathers the headers of A and B into the columns of one table.
type columns struct {
	options options
	screen  *console
	names   []string // in the table
	origins []origin // one for each name
}

// fold makes names alike that SQLite, or table.Row.Lookup, takes for the same column.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// add appends the columns of A's header or, after those, of B's. A name that an earlier
// column has gets the prefix or a number, so no field takes the place of another.
func (c *columns) add(header []string, isB bool) error {
	inA, taken := map[string]int{}, map[string]bool{} // by folded name
	for i, name := range c.names {
		inA[fold(name)], taken[fold(name)] = i, true
	}
	for _, field := range header {
		taken[fold(field)] = true
	}
	var shared, numbered []string
	seen := map[string]string{}
	for i, field := range header {
		name, key := strings.TrimSpace(field), fold(field)
		at, isShared := inA[key]
		twin, isTwin := seen[key]
		seen[key] = field
		isKey := c.options.join != "" && key == fold(c.options.join)
		switch {
		case isTwin && (isKey || c.options.concat):
			return fmt.Errorf("the columns %q and %q could stand for the same one in another file; rename one of them", twin, field)
		case isShared && isKey:
			c.origins[at].b = i
			continue
		case isTwin:
			name = withNumber(name, taken)
		case isShared && c.options.prefix != "":
			if name = c.options.prefix + name; taken[fold(name)] {
				return fmt.Errorf("-prefix turns the column %q into %q, which is taken; choose another prefix", field, name)
			}
		case isShared:
			shared, name = append(shared, name), withNumber(name, taken)
			numbered = append(numbered, name)
		}
		from := origin{i, -1}
		if isB {
			from = origin{-1, i}
		}
		c.names, c.origins, taken[fold(name)] = append(c.names, name), append(c.origins, from), true
	}
	if len(shared) > 0 && !c.options.sharedOnPurpose {
		c.screen.warn("both files have %s, so the second file's values go in %s. "+
			"To choose the names, use -prefix, as in -prefix b_. To load one file after the other, use -concat", listNames(shared), listNames(numbered))
	}
	return nil
}

// withNumber returns the first of name_2, name_3 and so on that is not taken.
func withNumber(name string, taken map[string]bool) string {
	for n := 2; ; n++ {
		if numbered := fmt.Sprintf("%s_%d", name, n); !taken[fold(numbered)] {
			return numbered
		}
	}
}

// listNames spells out names for a message, of bounded length.
func listNames(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
