package main

import (
	"fmt"
	"strings"

	"github.com/transduce/transduce/source/table"
)

// columns gathers the headers of the inputs into the columns of one table.
type columns struct {
	merging bool     // there are two inputs
	fields  []string // as a header spells them
	names   []string // in the table
}

// fold makes names alike that table.Merge takes for the same column. SQLite
// ignores case too.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// add appends the columns of a header that an earlier one did not have. A name
// that differs from another only in case gets a number, as a repeated one does.
func (c *columns) add(header []string) error {
	earlier, taken := map[string]bool{}, map[string]bool{}
	for _, field := range c.fields {
		earlier[fold(field)] = true
	}
	for _, field := range header {
		taken[fold(field)] = true
	}
	first := map[string]string{}
	for _, field := range header {
		name := strings.TrimSpace(field)
		switch twin, isTwin := first[fold(field)]; {
		case isTwin && c.merging:
			return fmt.Errorf("the columns %q and %q could stand for the same one in the other file; rename one of them", twin, field)
		case isTwin:
			for n := 2; taken[fold(name)]; n++ {
				name = fmt.Sprintf("%s_%d", strings.TrimSpace(field), n)
			}
			taken[fold(name)] = true
		default:
			first[fold(field)] = field
		}
		if !earlier[fold(field)] {
			c.fields, c.names = append(c.fields, field), append(c.names, name)
		}
	}
	return nil
}

// fill sets values from row. A column that the row lacks is NULL.
func (c *columns) fill(values []any, row table.Row) []any {
	for i, field := range c.fields {
		values[i] = nil
		if value, ok := row.Lookup(field); ok {
			values[i] = value
		}
	}
	return values
}
