package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// A filter is a Condition on a column of a file.
type filter struct {
	*test
	leaf *element
}

// filtersOf returns the conditions that depend on the rows of a file, and whether those that do not are met.
func filtersOf(conditions []Condition, in source.Input, file *footer) (filters []filter, met bool, _ error) {
	met = true
	for _, c := range conditions {
		e, err := find(file.root, c.column)
		if err != nil {
			return nil, false, err
		} else if e != nil {
			t, err := c.testFor(file, e)
			if err != nil {
				return nil, false, inColumn(e.path(), err)
			} else if t == nil {
				met = false
			} else {
				filters = append(filters, filter{t, e})
			}
		} else if folder := partitionOf(in, c.column); folder != nil {
			ok, err := c.metBy(folder)
			if met = met && ok; err != nil {
				return nil, false, err
			}
		} else if c.field != nil && c.field.optional {
			met = false
		} else {
			return nil, false, fmt.Errorf("%w. Mend the condition or, if only some files have the column, give it a field with the tag option optional", noColumn(file.root, c.column))
		}
	}
	return filters, met, nil
}

// testFor returns c for a child of the schema's root, or nil if that is NULL in every row, whatever its type.
func (c *Condition) testFor(file *footer, e *element) (*test, error) {
	if !e.leaf || e.repeated {
		return nil, errors.New("it is a group, a list or a map, and a condition needs single values; use xf.Filter")
	} else if _, isNull := e.logical.(*format.NullType); isNull {
		return nil, nil
	}
	t, err := c.testOf(file, e)
	if err != nil && !file.hasValues(e) {
		return &test{func([]byte) (bool, error) { return false, err }, always}, nil
	}
	return t, err
}

// mayHoldRows reports whether the statistics of a row group allow a row that passes all of filters.
func (f *footer) mayHoldRows(group *format.RowGroup, filters []filter) bool {
	return !slices.ContainsFunc(filters, func(by filter) bool { return !f.mayMeet(by.test, by.leaf, &group.Columns[by.leaf.index].MetaData) })
}
