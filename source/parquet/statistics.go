package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

// A share is how many of the values of a column chunk pass a test, as far as its statistics show. NULL is no value.
type share int

const (
	maybeSome share = iota
	noValues
	allValues
)

func (f *footer) shareMeeting(t *test, leaf *element, chunk *format.ColumnMetaData) share {
	if nulls := chunk.Statistics.NullCount; leaf.def > 0 && nulls > 0 && nulls == chunk.NumValues {
		return noValues
	}
	return t.share(f.bounds(leaf, &chunk.Statistics))
}

// bounds returns what the values of a column chunk are between, or nil for a bound that cannot be trusted. They
// need not be values themselves, since writers cut long strings.
func (f *footer) bounds(leaf *element, stats *format.Statistics) (least, greatest []byte) {
	valid := func(bound []byte) []byte {
		if len(bound) == 0 || leaf.width > 0 && len(bound) != leaf.width {
			return nil
		}
		return bound
	}
	switch {
	case !f.isOrdered(leaf):
		return nil, nil
	case f.declaresOrder(leaf) && len(stats.MinValue)+len(stats.MaxValue) > 0:
		return valid(stats.MinValue), valid(stats.MaxValue)
	case leaf.isBytes() || leaf.isUnsigned():
		return nil, nil
	}
	return valid(stats.Min), valid(stats.Max) // the deprecated ones, which were always compared as signed
}

// declaresOrder reports whether the footer gives a column an order that we know, without which MinValue and MaxValue mean nothing.
func (f *footer) declaresOrder(leaf *element) bool {
	if len(f.meta.ColumnOrders) != len(f.leaves) {
		return false
	}
	switch f.meta.ColumnOrders[leaf.index].Value.(type) {
	case *format.TypeDefinedOrder, *format.IEEE754TotalOrder:
		return true
	}
	return false
}

// isOrdered reports whether the format defines an order for the type of a column, and its writer is taken to follow that.
func (f *footer) isOrdered(leaf *element) bool {
	switch leaf.logical.(type) {
	case nil:
		return leaf.physical != format.Int96 && leaf.width != 12 // which is also the width of an INTERVAL
	case *format.DecimalType: // pyarrow before version 4, which has this name, is not trusted to compare those in bytes as signed
		return leaf.isInt() || !strings.HasPrefix(f.meta.CreatedBy, "parquet-cpp version")
	case *format.StringType, *format.EnumType, *format.JsonType, *format.BsonType, *format.UUIDType,
		*format.IntType, *format.Float16Type, *format.DateType, *format.TimeType, *format.TimestampType:
		return true
	}
	return false
}

// hasValues reports whether the footer shows that e is present in some row.
func (f *footer) hasValues(e *element) bool {
	if e.def == 0 {
		return true
	}
	for _, group := range f.meta.RowGroups {
		if leaf := e.firstLeaf(); leaf != nil {
			if stats := &group.Columns[leaf.index].MetaData.Statistics; len(stats.MaxValue)+len(stats.Max) > 0 {
				return true
			}
		}
	}
	return false
}
