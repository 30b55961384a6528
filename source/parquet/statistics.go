package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

// mayMeet reports whether a column chunk may have a value that passes t. Statistics only ever rule a
// chunk out. Its values are tested even if both bounds pass, so that wrong ones cannot let a row in.
func (f *footer) mayMeet(t *test, leaf *element, chunk *format.ColumnMetaData) bool {
	if nulls := chunk.Statistics.NullCount; leaf.def > 0 && nulls > 0 && nulls == chunk.NumValues && !f.isByPolars() {
		return false
	}
	return t.mayMeet(f.bounds(leaf, &chunk.Statistics))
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
	if f.isByPolars() && (!leaf.isInt() || leaf.isUnsigned()) {
		return false
	}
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

// isByPolars reports whether the statistics may have the faults that Polars makes in a chunk of several pages. It compares the bounds of
// those as if unsigned numbers were signed and decimals in bytes unsigned, and leaves out a page with a NaN. Up to version 1.36 it took a
// string to equal its prefix, and from 1.40 on it counts NULLs again for each page. The footer has no version.
func (f *footer) isByPolars() bool { return strings.HasPrefix(f.meta.CreatedBy, "Polars") }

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
