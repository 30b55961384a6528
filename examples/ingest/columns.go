package main

import (
	"fmt"
	"strings"
)

// columns gathers the headers of files that stand side by side into the columns
// of one table.
type columns struct {
	options options
	screen  *console
	fields  []string        // as a header spells them
	names   []string        // in the table
	earlier map[string]bool // the folded fields of the headers so far

	// What prefixShared has done, by folded name.
	renamed map[string]string // from the name with the prefix to that without
	kept    map[string]bool
}

func newColumns(o options, screen *console) *columns {
	return &columns{options: o, screen: screen, earlier: map[string]bool{}, renamed: map[string]string{}, kept: map[string]bool{}}
}

// fold makes names alike that table.Merge takes for the same column. SQLite
// ignores case too.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// hides reports whether a field of B would take the place of one of A's.
func (c *columns) hides(field string) bool {
	return c.earlier[fold(field)] && fold(field) != fold(c.options.join)
}

// prefixShared returns the name that a field of B has under -prefix.
func (c *columns) prefixShared(field string) string {
	if !c.hides(field) {
		c.kept[fold(field)] = true
		return field
	}
	name := c.options.prefix + strings.TrimSpace(field)
	c.renamed[fold(name)] = field
	return name
}

// add appends the columns of a header that an earlier one did not have.
func (c *columns) add(header []string) error {
	names, err := c.distinctNames(header)
	if err != nil {
		return err
	}
	var hidden []string
	for i, field := range header {
		key := fold(field)
		if original, ok := c.renamed[key]; ok && (c.earlier[key] || c.kept[key]) {
			return fmt.Errorf("-prefix turns the column %q into %q, which is taken; choose another prefix", original, field)
		}
		if c.hides(field) {
			hidden = append(hidden, names[i])
		} else if !c.earlier[key] {
			c.fields, c.names = append(c.fields, field), append(c.names, names[i])
		}
	}
	if len(hidden) > 0 && !c.options.sharedOnPurpose {
		c.screen.warn("both files have %s, so the values of the second replace those of the first. "+
			"To load one file after the other, use -concat. To keep both values side by side, use -prefix, as in -prefix b_", listNames(hidden))
	}
	for _, field := range header {
		c.earlier[fold(field)] = true
	}
	return nil
}

// distinctNames returns the name in the table for each field of a header. One that
// differs from another only in case gets a number, as a repeated one does.
func (c *columns) distinctNames(header []string) ([]string, error) {
	taken := map[string]bool{}
	for _, field := range header {
		taken[fold(field)] = true
	}
	names, first := make([]string, len(header)), map[string]string{}
	for i, field := range header {
		names[i] = strings.TrimSpace(field)
		twin, isTwin := first[fold(field)]
		if !isTwin {
			first[fold(field)] = field
			continue
		}
		if len(c.options.inputs) > 1 || c.options.concat {
			return nil, fmt.Errorf("the columns %q and %q could stand for the same one in another file; rename one of them", twin, field)
		}
		for n := 2; taken[fold(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s_%d", strings.TrimSpace(field), n)
		}
		taken[fold(names[i])] = true
	}
	return names, nil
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
