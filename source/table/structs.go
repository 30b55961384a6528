package table

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// Structs is [Rows] with each row decoded into the struct type T. It is the
// fastest way to read a table.
//
// A field takes the column in its `csv:"name"` tag, or else the one with its own
// name, and `csv:"-"` takes none. Those columns are required, as by [Require], and
// others are ignored. Two fields whose names differ only in case share a column,
// unless the file has both. The fields of an embedded struct count as T's own. These
// options may follow the name, each after a comma:
//
//   - omitempty: an empty cell leaves the field zero.
//   - optional: the column may be absent, which leaves the field zero.
//   - inline: the field is a struct whose own fields take columns. The name is a
//     prefix for those.
//   - line: the field is an int that takes the row's line, and no column.
//   - file, as the whole tag `csv:",file"`: the field is a string that takes the name of the input.
//
// A field for which the file has no column takes the value of a folder key=value in the input's name, as
// source.Input.Partition finds it. That is read as a cell is, and NULL as an empty one.
//
// A name may hold a comma, as in `csv:"Amount, EUR"`. If what follows the comma
// could be an option, put the name in apostrophes: `csv:"'last,first'"`.
//
// Numbers and times are read as [Row.Int], [Row.Float] and [Row.Time] read them. A bool is true, t, 1, yes
// or y, or their opposite, in any case. An empty number, time or bool is an error, unless the field is a
// pointer, is of a type such as sql.NullInt64, or has omitempty. NA, N/A, NULL, \N and #N/A count as empty
// there. A []byte is base64. A type decodes itself if it has the method UnmarshalCSV, of a []byte or of a
// string, or UnmarshalText. If it is a number, such as a decimal, it is given 1.234,5 under [DecimalComma]
// as 1234.5, and 1.5 is refused. To find that out, its method is tried on a spare value: it must take "-1",
// and neither "-1,5" nor "x". Short strings share blocks of 256 bytes, so keeping one keeps its block in
// memory.
//
// Structs panics if T is not a struct with a field to fill, if a field has any
// other type, if two fields have the same column, or if one with a tag is not
// exported.
func Structs[T any](in source.Input, opts ...Option) source.Source[T] {
	const fn = "table.Structs"
	decoder := decoderOf[T](fn)
	c := newConfig(fn, in, opts)
	var required []string
	for _, f := range decoder.Fields {
		if !f.Optional && !f.IsPlace && c.partition(f.Column) == nil {
			required = append(required, f.Column)
		}
	}
	c.layout.Required = slices.Concat(required, c.layout.Required)
	c.checkColumns = func(cols *columns) error {
		bindings, err := bind(decoder, cols, c)
		for _, b := range bindings {
			if b.folder != nil && err == nil { // a wrong folder is no bad row, which OnError could skip
				err = b.folder.set(decoder, mem.To(new(T)), b.field)
			}
		}
		return err
	}
	return newSource(fn, c, func(r *reader) sources.Cursor[T] {
		c := newStructCursor[T](r, decoder)
		return sources.Cursor[T]{Next: c.Next, Buffered: c.buffered, Discard: func(n int) { c.next, c.taken = c.next+n, c.taken+n }}
	})
}

// A binding joins a field of a struct to a column, or to none if it takes a folder, the line or the file.
type binding struct {
	field, column int
	folder        *partition // may be nil
}

// bind returns the bindings of the fields that have a column or need none.
func bind(decoder *cell.Decoder, cols *columns, c *config) (bindings []binding, _ error) {
	for i, f := range decoder.Fields {
		switch column, err := cols.columnOf(&f); {
		case err != nil:
			return nil, err
		case column >= 0 || f.IsPlace:
			bindings = append(bindings, binding{field: i, column: column})
		default:
			if folder := c.partition(f.Column); folder != nil {
				bindings = append(bindings, binding{i, column, folder})
			}
		}
	}
	return bindings, nil
}

// structCursor makes a T of each row that a reader finds.
type structCursor[T any] struct {
	*reader
	structDecoder
	structs []T // of the rows in the batch
	next    int // in structs
}

// structDecoder is the part of a structCursor that does not depend on T.
type structDecoder struct {
	decoder *cell.Decoder
	all     []binding
	// The fields inPlace are filled for a batch of rows at once. Those inTurn may call
	// a user's method, so they wait until the row is the next element.
	inPlace, inTurn []binding
	batch           cell.Batch
}

// batchBytes bounds the structs of a batch, so that they stay in the cache.
const batchBytes = 8 << 10

func newStructCursor[T any](r *reader, decoder *cell.Decoder) *structCursor[T] {
	c := &structCursor[T]{reader: r}
	if r.header == nil {
		return c
	}
	cols := r.header.cols
	c.decoder = decoder
	c.all, _ = bind(decoder, cols, r.config) // checkColumns has seen it succeed
	for _, b := range c.all {
		if b.column >= 0 && decoder.InPlace(b.field) && cols.verbatim && !cols.isRespelled(b.column) {
			c.inPlace = append(c.inPlace, b)
		} else {
			c.inTurn = append(c.inTurn, b)
		}
	}
	c.batch = cell.Batch{Width: r.header.width, Quotes: !r.config.dialect.NoQuotes, Size: reflect.TypeFor[T]().Size(), Spelling: &r.config.spelling}
	return c
}

func (c *structCursor[T]) Next() (T, bool, error) {
	if i := c.next; i < len(c.structs) && !c.batch.Again[i] && c.inTurn == nil {
		c.next++
		c.taken++
		return c.structs[i], true, nil
	}
	return c.nextSlowly()
}

// buffered returns the next structs of the batch that are complete.
func (c *structCursor[T]) buffered() []T {
	if c.inTurn != nil {
		return nil
	} else if n := mem.IndexTrue(c.batch.Again[c.next:]); n >= 0 {
		return c.structs[c.next:][:n]
	}
	return c.structs[c.next:]
}

// nextSlowly is Next for any row.
func (c *structCursor[T]) nextSlowly() (zero T, _ bool, _ error) {
	for {
		if c.next == len(c.structs) {
			if ok, err := c.nextBatch(); !ok {
				return zero, false, err
			}
		}
		v, fields := &c.structs[c.next], c.inTurn
		if c.batch.Again[c.next] {
			*v, fields = zero, c.all
		}
		c.next++
		c.taken++
		fault := c.decode(c.reader, mem.To(v), fields)
		if fault == nil {
			return *v, true, nil
		}
		if err := cmp.Or(c.reject(c.suggestFooter(c.failLast(fault))), cancel.Err(c.ctx)); err != nil {
			return zero, false, err
		}
	}
}

// nextBatch makes the structs of some more rows, with the fields inPlace filled.
func (c *structCursor[T]) nextBatch() (ok bool, err error) {
	if c.taken == len(c.rows.Starts) {
		if ok, err := c.fill(); !ok {
			return false, err
		}
	}
	b := &c.batch
	count := min(len(c.rows.Starts)-c.taken, batchBytes/int(b.Size+1)+1)
	c.structs, c.next = slices.Grow(c.structs[:0], count)[:count], 0
	b.Again = slices.Grow(b.Again[:0], count)[:count]
	clear(c.structs)
	clear(b.Again)
	if c.single {
		b.Again[0] = true
		return true, nil
	}
	b.Data, b.Starts, b.Ends, b.Structs = c.rows.Data, c.rows.Starts[c.taken:][:count], c.rows.Ends[c.taken*b.Width:], mem.To(&c.structs[0])
	for _, field := range c.inPlace {
		c.decoder.FillColumn(b, field.field, field.column)
	}
	return true, nil
}

// decode fills some fields of the struct at p from the row that r last took.
func (d *structDecoder) decode(r *reader, p mem.Pointer, fields []binding) error {
	for _, b := range fields {
		if d.decoder.Fields[b.field].IsPlace {
			d.decoder.SetPlace(p, b.field, r.config.input.Name, r.rows.Line+r.taken-1)
			continue
		} else if b.folder != nil {
			if err := b.folder.set(d.decoder, p, b.field); err != nil {
				return err
			}
			continue
		}
		cols := r.header.cols
		text := cols.value(d.batch.Strings.Copy(r.field(r.taken-1, b.column)))
		if err := cols.set(d.decoder, p, b.field, b.column, text); err != nil {
			return err
		}
	}
	return nil
}
