package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// An element is a node of a file's schema: a group, or a leaf, which is a column of values.
type element struct {
	name     string
	parent   *element
	children []*element
	logical  format.LogicalTypeValue // nil if there is none
	repeated bool
	// def is the definition level from which the element is present, and rep is the repetition level
	// at which it, or the nearest repeated group around it, repeats.
	def, rep int32

	leaf     bool
	index    int // among the leaves
	physical format.Type
	width    int // of a value in bytes, or 0 if each has its length before it
}

// maxDepth keeps a schema from overflowing the stack, from which a program cannot recover.
const maxDepth = 1000

// parseSchema makes a tree of the schema, which the footer has as a list in depth-first order.
func (f *footer) parseSchema() error {
	list := f.meta.Schema
	var parse func(parent *element, depth int) *element // which returns nil for a list that is no tree
	parse = func(parent *element, depth int) *element {
		if len(list) == 0 || depth > maxDepth {
			return nil
		}
		from := &list[0]
		list = list[1:]
		e := &element{name: from.Name, parent: parent, logical: logicalTypeOf(from)}
		if parent != nil {
			e.def, e.rep, e.repeated = parent.def, parent.rep, from.RepetitionType.V == format.Repeated
			if from.RepetitionType.V != format.Required {
				e.def++
			}
			if e.repeated {
				e.rep++
			}
			if e.leaf = from.NumChildren.V == 0 && from.Type.Valid; e.leaf {
				e.index, e.physical, e.width = len(f.leaves), from.Type.V, widthOf(from)
				f.leaves = append(f.leaves, e)
			}
		}
		for range from.NumChildren.V {
			child := parse(e, depth+1)
			if child == nil || child.width < 0 {
				return nil
			}
			e.children = append(e.children, child)
		}
		return e
	}
	if f.root = parse(nil, 0); f.root == nil || len(list) > 0 {
		return damaged("its schema is malformed, or over %d levels deep", maxDepth)
	}
	for i := range f.meta.RowGroups {
		if group := &f.meta.RowGroups[i]; len(group.Columns) != len(f.leaves) || group.NumRows < 0 {
			return damaged("row group %d has %d rows of %d columns, and the schema has %d columns", i+1, group.NumRows, len(group.Columns), len(f.leaves))
		}
	}
	return nil
}

// lookup returns one of the notes that the file's writer has put in the footer.
func (f *footer) lookup(key string) (value string, ok bool) {
	for _, note := range f.meta.KeyValueMetadata {
		if note.Key == key {
			return note.Value, true
		}
	}
	return "", false
}

// widthOf returns the width of a leaf's values, or -1 if its type is malformed. A bool is held in a byte.
func widthOf(leaf *format.SchemaElement) int {
	switch leaf.Type.V {
	case format.ByteArray:
		return 0
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		if leaf.TypeLength.V > 0 {
			return int(leaf.TypeLength.V)
		}
	}
	return -1
}

var (
	milliseconds = format.TimeUnit{Value: new(format.MilliSeconds)}
	microseconds = format.TimeUnit{Value: new(format.MicroSeconds)}
	nanoseconds  = format.TimeUnit{Value: new(format.NanoSeconds)}
)

// convertedTypes has the logical types that older programs know by another name. Decimals are apart, as they have parameters.
var convertedTypes = map[deprecated.ConvertedType]format.LogicalTypeValue{
	deprecated.UTF8:            new(format.StringType),
	deprecated.List:            new(format.ListType),
	deprecated.Map:             new(format.MapType),
	deprecated.Date:            new(format.DateType),
	deprecated.TimeMillis:      &format.TimeType{IsAdjustedToUTC: true, Unit: milliseconds},
	deprecated.TimeMicros:      &format.TimeType{IsAdjustedToUTC: true, Unit: microseconds},
	deprecated.TimestampMillis: &format.TimestampType{IsAdjustedToUTC: true, Unit: milliseconds},
	deprecated.TimestampMicros: &format.TimestampType{IsAdjustedToUTC: true, Unit: microseconds},
	deprecated.Uint8:           &format.IntType{BitWidth: 8},
	deprecated.Uint16:          &format.IntType{BitWidth: 16},
	deprecated.Uint32:          &format.IntType{BitWidth: 32},
	deprecated.Uint64:          &format.IntType{BitWidth: 64},
	deprecated.Int8:            &format.IntType{BitWidth: 8, IsSigned: true},
	deprecated.Int16:           &format.IntType{BitWidth: 16, IsSigned: true},
	deprecated.Int32:           &format.IntType{BitWidth: 32, IsSigned: true},
	deprecated.Int64:           &format.IntType{BitWidth: 64, IsSigned: true},
}

func logicalTypeOf(e *format.SchemaElement) format.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case e.ConvertedType.V == deprecated.MapKeyValue:
		return new(format.MapType)
	}
	return convertedTypes[e.ConvertedType.V]
}

func (e *element) isInt() bool { return e.physical == format.Int32 || e.physical == format.Int64 }

func (e *element) isUnsigned() bool {
	t, ok := e.logical.(*format.IntType)
	return ok && !t.IsSigned && e.isInt()
}

func (e *element) isBytes() bool {
	return e.physical == format.ByteArray || e.physical == format.FixedLenByteArray
}

func (e *element) isText() bool {
	_, isDecimal := e.logical.(*format.DecimalType)
	return e.physical == format.ByteArray && !isDecimal
}

// firstLeaf returns e or the first leaf inside it, or nil if there is none.
func (e *element) firstLeaf() *element {
	if e.leaf {
		return e
	} else if len(e.children) == 0 {
		return nil
	}
	return e.children[0].firstLeaf()
}

func (e *element) isMap() bool {
	_, ok := e.logical.(*format.MapType)
	return ok
}

func (e *element) isList() bool {
	_, ok := e.logical.(*format.ListType)
	return ok
}

// entries returns the only child of e if that is repeated, as in a list or a map, and otherwise nil.
func (e *element) entries() *element {
	if len(e.children) == 1 && e.children[0].repeated {
		return e.children[0]
	}
	return nil
}

// path returns the names from the root to e, with dots between them.
func (e *element) path() string { return strings.Join(e.names(), ".") }

func (e *element) names() (names []string) {
	for ; e.parent != nil; e = e.parent {
		names = append(names, e.name)
	}
	slices.Reverse(names)
	return names
}

// typeName returns the type of a leaf, for a message.
func (e *element) typeName() string {
	if e.logical != nil {
		return e.logical.String()
	}
	return e.physical.String()
}
