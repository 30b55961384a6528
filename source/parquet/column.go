package parquet

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"
)

var errDamaged = errors.New("the file is damaged")

// A column reads one column of a file into one field of structs.
type column struct {
	field
	leaf *pq.Column
	set  setter
	// listLevel is the definition level from which a value of a list is an element, if only a NULL one.
	listLevel int

	pages   pq.Pages // of the current row group
	widened bool     // its INT32 values are being read as INT64
	page    pq.Page
	reader  pq.ValueReader // of page; nil once it has ended
	values  []pq.Value     // that have been read from it, and not yet used
	buffer  [256]pq.Value
}

// bind returns a column for each of fields, which are those of group.
func bind(fields []field, group *pq.Column) (columns []*column, err error) {
	for _, f := range fields {
		named, err := find(group, f.name)
		if err != nil {
			return nil, err
		}
		if f.group != nil && named.Leaf() {
			return nil, fmt.Errorf("column %q: it is of type %v, and not a group, so its field must not be a struct", strings.Join(named.Path(), "."), named.Type())
		} else if f.group != nil {
			inner, err := bind(f.group, named)
			if err != nil {
				return nil, err
			}
			columns = append(columns, inner...)
			continue
		}
		c := &column{field: f, leaf: named}
		c.name = strings.Join(named.Path(), ".")
		if err := c.findLeaf(); err != nil {
			return nil, c.fail(err)
		}
		var suits string
		if c.set, suits = setterOf(c.leaf.Type(), f.value); c.set == nil {
			return nil, c.fail(fmt.Errorf("it is of type %v, which cannot be read as %v; use %s", c.leaf.Type(), f.value, suits))
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// find returns the column of group with the given name, or else the only one that differs in case.
func find(group *pq.Column, name string) (*pq.Column, error) {
	var names []string
	var alike []*pq.Column
	for _, c := range group.Columns() {
		if c.Name() == name {
			return c, nil
		} else if names = append(names, strings.Join(c.Path(), ".")); strings.EqualFold(c.Name(), name) {
			alike = append(alike, c)
		}
	}
	switch len(alike) {
	case 0:
		return nil, fmt.Errorf("there is no column %q; the columns are %.80q. Mend the struct's tags", strings.Join(append(slices.Clip(group.Path()), name), "."), names)
	case 1:
		return alike[0], nil
	}
	return nil, fmt.Errorf("the column %q could be %q or %q; spell it exactly", name, alike[0].Name(), alike[1].Name())
}

// findLeaf goes down from a list to its elements, in any of the ways in which Parquet nests those.
func (c *column) findLeaf() error {
	if c.leaf.MaxRepetitionLevel() > 0 && !c.leaf.Repeated() {
		return errors.New("it is inside a list or a map, which cannot be read")
	}
	leaf := c.leaf
	for ; ; leaf = leaf.Columns()[0] {
		if leaf.Repeated() {
			c.listLevel = leaf.MaxDefinitionLevel()
		}
		if len(leaf.Columns()) != 1 {
			break
		}
	}
	switch isList := leaf.MaxRepetitionLevel() > 0; {
	case isList && (!leaf.Leaf() || leaf.MaxRepetitionLevel() > 1 || leaf.Depth() > c.leaf.Depth()+2):
		return errors.New("it is a map, a list of lists or of groups, or a group that holds a list, which cannot be read as one field")
	case !isList && !c.leaf.Leaf():
		return errors.New("it is a group of columns; make the field a struct")
	case isList && !c.list:
		return errors.New("it is a list; make the field a slice")
	case !isList && c.list:
		return errors.New("it is not a list, so the field must not be a slice")
	}
	c.leaf = leaf
	return nil
}

func (c *column) fail(err error) error { return fmt.Errorf("column %q: %w", c.name, err) }

// peek returns the next value of the row group, or nil at its end.
func (c *column) peek() (*pq.Value, error) {
	if len(c.values) == 0 {
		if err := recovering(c.fill); err != nil || len(c.values) == 0 {
			return nil, err
		}
	}
	return &c.values[0], nil
}

// fill reads more values, if the row group has any.
func (c *column) fill() error {
	for len(c.values) == 0 {
		if c.reader == nil {
			c.releasePage()
			page, err := c.pages.ReadPage()
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			c.page, c.reader = page, page.Values()
		}
		n, err := c.reader.ReadValues(c.buffer[:])
		if c.values = c.buffer[:n]; c.widened {
			narrow(c.values)
		}
		if err == io.EOF {
			c.reader = nil
		} else if err != nil {
			return err
		} else if n == 0 {
			return io.ErrNoProgress
		}
	}
	return nil
}

// read sets the field of a struct from the next row.
func (c *column) read(row reflect.Value) error {
	into := row.FieldByIndex(c.index)
	for first := true; ; first = false {
		v, err := c.peek()
		switch {
		case err != nil:
			return err
		case v == nil && first:
			return errDamaged
		case v == nil || !first && v.RepetitionLevel() == 0:
			return nil
		}
		if c.values = c.values[1:]; !c.list {
			return c.store(into, v)
		}
		if v.DefinitionLevel() < c.listLevel {
			if v.DefinitionLevel() == c.listLevel-1 { // it is empty, and not NULL
				into.Set(reflect.MakeSlice(into.Type(), 0, 0))
			}
			return nil
		}
		into.Grow(1)
		into.SetLen(into.Len() + 1)
		if err := c.store(into.Index(into.Len()-1), v); err != nil {
			return err
		}
	}
}

func (c *column) store(into reflect.Value, v *pq.Value) error {
	switch {
	case !v.IsNull():
	case c.nullable() || c.optional:
		return nil
	default:
		return fmt.Errorf(`it is NULL; use a *%v, or read NULL as zero with the tag parquet:",optional"`, c.value)
	}
	if c.pointer {
		into.Set(reflect.New(c.value))
		into = into.Elem()
	} else if c.sqlNull {
		into.Field(1).SetBool(true)
		into = into.Field(0)
	}
	return c.set(into, *v)
}

func (c *column) releasePage() {
	if c.page != nil {
		pq.Release(c.page)
		c.page = nil
	}
}

// closePages ends the reading of a row group.
func (c *column) closePages() (err error) {
	if c.releasePage(); c.pages != nil {
		err = c.pages.Close()
	}
	c.pages, c.reader, c.values = nil, nil, nil
	return err
}
