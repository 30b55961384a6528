package table

import (
	"fmt"

	"github.com/transduce/transduce/internal/value/codec"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// A row is written in one way for spill and for an accumulator, except for its fields. Spill keeps
// their raw text, with the dialect and the funcs that read it. An accumulator has their values, so
// that its bytes do not depend on the scanner. docs/format.md describes those bytes.
//
// JSON kinds and ambiguous columns each begin with a count of 0, where other rows have one that cannot be 0.
func init() { codec.Register("row", writeRow, func(r *codec.Reader) Row { return readRow(r, true) }) }

func writeRow(w *codec.Writer, row Row) {
	cols := row.cols()
	if sharedColumns.Write(w, cols); cols == nil {
		return
	}
	if w.Uint(uint64(row.line)); !w.Stored {
		w.Bool(row.shape.sparse)
	}
	switch {
	case cols.origins != nil:
		if row.shape.conflicts != nil {
			w.Uint(0)
			w.Uint(uint64(len(row.shape.conflicts)))
			for _, c := range row.shape.conflicts {
				w.Uint(uint64(c.column))
				w.String(c.other)
			}
		}
		w.Uint(uint64(len(row.shape.merged)))
		for _, read := range row.shape.merged {
			writeRow(w, read)
		}
	case w.Stored:
		for i := range row.Len() {
			if w.String(row.At(i)); cols.isRespelled(i) {
				w.String(cols.respelled(i, row.At(i))) // in place of the func
			} else if cols.jsonKinds {
				w.Bool(cols.isJSONString(row.data, i))
			}
		}
	default:
		w.String(row.data)
	}
}

func readRow(r *codec.Reader, mayBeMerged bool) Row {
	cols := sharedColumns.Read(r)
	if cols == nil || !r.Check(mayBeMerged || cols.origins == nil) {
		return Row{}
	}
	row := Row{shape: &cols.unmerged, line: int(r.Uint())}
	if r.Stored || r.Bool() { // a stored row does not say whether it was sparse
		row = row.asSparse()
	}
	switch {
	case cols.origins != nil:
		s := &shape{cols: cols, sparse: row.shape.sparse}
		row.shape, s.merged = s, s.room[:0]
		count := r.Count()
		if count == 0 {
			s.conflicts = readConflicts(r, row.Len())
			count = r.Count()
		}
		for range count {
			read := readRow(r, false)
			r.Check(read.shape != nil)
			s.merged = append(s.merged, read)
		}
		for _, o := range cols.origins {
			r.Check(uint(o.row) < uint(len(s.merged)) && uint(o.column) < uint(s.merged[o.row].Len()))
		}
	case r.Stored:
		fields := make([]string, row.Len())
		for i := range fields {
			if fields[i] = r.String(); cols.isRespelled(i) {
				cols.resumed[i][fields[i]] = r.String()
			} else if cols.jsonKinds && r.Bool() {
				fields[i] = quoted(fields[i])
			} else if cols.jsonKinds {
				r.Check(isJSONLiteral(fields[i]))
			}
		}
		row.data = packFields("rf.Reducer.Resume", fields)
	default:
		row.data = r.String()
	}
	return row
}

func readConflicts(r *codec.Reader, width int) (conflicts []conflict) {
	last := -1
	for range r.Count() {
		c := conflict{int(r.Uint()), r.String()}
		r.Check(last < c.column && c.column < width)
		conflicts, last = append(conflicts, c), c.column
	}
	return conflicts
}

var sharedColumns = &codec.Shared[columns]{
	Describe: describeColumns, Build: buildColumns,
	Size: func(c *columns) int { return 1024 + 32*(len(c.origins)+len(c.respell)) },
	StoredKey: func(c *columns) any {
		if c.config != nil && c.config != madeConfig {
			return c
		}
		return fmt.Sprintf("%q %v %v", c.names.List, c.origins, c.jsonKinds) // since such columns are made again and again
	},
}

// sharedNames lets the columns of many files with one header share an index.
var sharedNames = &codec.Shared[csvlayout.Names]{
	Describe: func(w *codec.Writer, names *csvlayout.Names) { w.Strings(names.List) },
	Build:    func(r *codec.Reader) *csvlayout.Names { return new(csvlayout.NewNames(r.Strings())) },
	Size:     func(names *csvlayout.Names) int { return 1280 + 144*len(names.List) },
}

func describeColumns(w *codec.Writer, cols *columns) {
	if cols.jsonKinds {
		w.Uint(0)
	}
	if w.Stored {
		sharedNames.Describe(w, &cols.names)
	} else {
		sharedNames.Write(w, &cols.names)
	}
	w.Uint(uint64(len(cols.origins)))
	for _, o := range cols.origins {
		w.Uint(uint64(o.row))
		w.Uint(uint64(o.column))
	}
	if cols.origins != nil || cols.jsonKinds {
		return
	}
	c := cols.config
	w.String(c.input.Name)
	w.Bool(c.spelling.DecimalComma)
	w.Bool(c.spelling.DecimalPoint)
	w.Strings(c.spelling.Layouts)
	w.Location(c.spelling.Location)
	if w.Stored {
		for i := range cols.names.List {
			w.Bool(cols.isRespelled(i))
		}
	} else if w.Bool(c != madeConfig); c != madeConfig {
		w.String(cols.dialect.Delimiter)
		w.Bool(cols.dialect.NoQuotes)
		w.Uint(uint64(cols.dialect.Rules))
		w.Bool(cols.verbatim)
		w.Strings(c.nulls)
		w.Uint(uint64(len(cols.respell)))
		for i, f := range cols.respell {
			codec.WriteLocal(w, *mem.As[mem.Pointer](mem.To(&cols.respell[i])), f) // a func is a pointer to its closure
		}
	}
}

// readNames returns nil in place of a list of no names.
func readNames(r *codec.Reader) *csvlayout.Names {
	if !r.Stored {
		return sharedNames.Read(r)
	} else if names := sharedNames.Build(r); len(names.List) > 0 {
		return names
	}
	return nil
}

func buildColumns(r *codec.Reader) *columns {
	names := readNames(r)
	jsonKinds := names == nil
	if jsonKinds {
		names = readNames(r)
	}
	if !r.Check(names != nil) {
		return nil
	}
	cols, width := columnsOf(*names), len(names.List)
	for range r.Count() {
		cols.origins = append(cols.origins, origin{int(r.Uint()), int(r.Uint())})
	}
	if cols.origins != nil {
		r.Check(len(cols.origins) == width && !jsonKinds)
		return cols
	} else if jsonKinds {
		cols.setMade(true)
		return cols
	}
	c := new(config)
	c.input.Name = r.String()
	c.spelling.DecimalComma, c.spelling.DecimalPoint, c.spelling.Layouts = r.Bool(), r.Bool(), r.Strings()
	c.spelling.Location = r.Location()
	switch cols.config, cols.dialect = c, madeDialect; {
	case r.Stored:
		for i := range width {
			if r.Bool() {
				if cols.respell == nil {
					cols.respell, cols.resumed = make([]func(string) string, width), make([]map[string]string, width)
				}
				known := map[string]string{}
				cols.resumed[i], cols.respell[i] = known, func(value string) string { return known[value] }
			}
		}
	case r.Bool():
		cols.dialect = csvscan.Dialect{Delimiter: r.String(), NoQuotes: r.Bool(), Rules: csvscan.Rules(r.Uint())}
		cols.verbatim, c.nulls = r.Bool(), r.Strings()
		for range r.Count() {
			cols.respell = append(cols.respell, codec.ReadLocal[func(string) string](r))
		}
	default:
		cols.config = madeConfig
	}
	return cols
}
