package parquet

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/transduce/transduce/source"
)

// A Condition is a test of one column, for [Where]. The column is named as in a tag. It may be a partition, and need not be a field.
// NULL and NaN meet no condition.
//
// The values may be of any type that a field for that column could have. Numbers are compared exactly, whatever their types, but
// a float such as 0.1 stands for those digits in a decimal column, and in one of float32 unless its field is a float64. Text is compared byte by byte,
// unless the column is a decimal or a date. Times are compared as instants, and those with no zone are in UTC.
//
// A folder is parsed as the type of the values. If those are text, it is a decimal or a date only if its field is. With no field, it is
// an error if the answer depends on whether the folder is text or a number.
type Condition struct {
	column   string
	operator operator
	operands
	field *field // that takes the column, or nil; Where sets it
}

type operator int

const (
	isIn operator = iota
	isAtLeast
	isBelow
)

// In is met by a row whose column has one of values.
func In[V any](column string, values ...V) Condition {
	return Condition{column: column, operator: isIn, operands: operandsOf(values)}
}

// AtLeast is met by a row whose column is low or greater.
func AtLeast[V any](column string, low V) Condition {
	return Condition{column: column, operator: isAtLeast, operands: operandsOf([]V{low})}
}

// Below is met by a row whose column is less than high.
func Below[V any](column string, high V) Condition {
	return Condition{column: column, operator: isBelow, operands: operandsOf([]V{high})}
}

// check returns the fault of c that shows without opening an input.
func (c *Condition) check(in source.Input) error {
	err := c.err
	f, folder := c.field, partitionOf(in, c.column)
	switch {
	case err != nil || folder == nil || c.forFolder().isTime():
	case f != nil && c.isPlainText() && (isNumber(f.typ) || f.typ.Kind() == reflect.Bool || f.isTime()): // since "3" would miss month=03
		err = c.unsuited(f.typ.String())
	case c.marshals() && !c.areNumbers() && c.operator != isIn:
		err = c.unsuited("text")
	}
	if err != nil {
		return inColumn(c.column, err)
	}
	return nil
}

// fieldFor returns the field that takes a column, or nil.
func fieldFor(fields []field, column string) *field {
	if i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, column) }); i >= 0 {
		return &fields[i]
	}
	return nil
}

// rulesOut reports whether no row in a folder, which may be nil, can meet c. The file may have the column too, with the value for which
// the folder was named. That of NULL may be the empty string, and one that spells a number may be text or a decimal. A
// date may stand for any time of that day.
func (c *Condition) rulesOut(folder *partition) bool {
	if folder == nil {
		return false
	} else if folder.isNull && c.isPlainText() {
		folder = &partition{key: folder.key}
	} else if day, err := time.Parse(time.DateOnly, folder.value); err == nil && c.isTime() && c.operator != isBelow &&
		slices.ContainsFunc(c.values, func(v operand) bool { return v.time.Truncate(24 * time.Hour).Equal(day) }) {
		return false
	}
	asValues, asDecimal, err := c.compareWith(folder)
	return !asValues && !asDecimal && err == nil
}

// forFolder returns c with times for its values, if they are dates in text and its field is a time.
func (c *Condition) forFolder() *Condition {
	if days, ok := c.parsed(parseDate); ok && c.field != nil && c.field.isTime() {
		days.typ = timeType
		for i := range days.values {
			days.values[i].text = ""
		}
		return days
	}
	return c
}

// metBy reports whether the value of a folder meets c.
func (c *Condition) metBy(folder *partition) (bool, error) {
	asValues, asDecimal, err := c.compareWith(folder)
	switch f := c.field; {
	case f == nil && asValues != asDecimal:
		return false, folder.fail(errors.New("the condition has one answer if this is text, and another if it is a number; " +
			"give it numbers for its values, or give the struct a string field for this column"))
	case f != nil && (f.precision > 0 || f.typ.Kind() == reflect.Struct):
		return asDecimal, err
	}
	return asValues, err
}

// compareWith reports whether a folder meets c if it has the type of c's values, and if it is a decimal. Those differ only for text.
func (c *Condition) compareWith(folder *partition) (asValues, asDecimal bool, _ error) {
	c = c.forFolder()
	typ := c.typ
	if c.marshals() && !hasMethods(typ, unmarshalerType) {
		typ = reflect.TypeFor[string]()
	}
	parsed, err := folder.parse(typ)
	if err != nil && isNumber(typ) && numberSyntax().MatchString(folder.value) { // such as 12.50, to be compared with the int 5
		parsed, err = folder.parse(reflect.TypeFor[string]())
	}
	if !parsed.IsValid() {
		return false, false, err
	}
	value, ok, err := operandOf(parsed)
	if !ok {
		return false, false, err
	}
	byNumber := value.number != nil && (c.areNumbers() || c.typ.Kind() == reflect.Bool)
	return c.isMet(value, byNumber), c.isMet(value, byNumber || value.number != nil && c.spellNumbers()), nil
}

func (c *Condition) isMet(value operand, byNumber bool) bool {
	return slices.ContainsFunc(c.values, func(v operand) bool {
		order := cmp.Or(value.time.Compare(v.time), strings.Compare(value.text, v.text))
		if byNumber {
			order = value.number.Cmp(v.number)
		}
		return [...]bool{isIn: order == 0, isAtLeast: order >= 0, isBelow: order < 0}[c.operator]
	})
}
