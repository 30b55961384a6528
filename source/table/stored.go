package table

import (
	"github.com/transduce/transduce/internal/codec"
)

// A row in the bytes of an accumulator has its values, and not its raw text, so that those
// bytes do not depend on the scanner. docs/format.md describes them.
func init() { codec.RegisterStored("row", storeRow, loadRow) }

func storeRow(w *codec.Writer, r Row) {
	cols := r.cols()
	if codec.WriteLocal(w, cols, (*columns).key) {
		storeColumns(w, cols)
	}
	if cols == nil {
		return
	}
	w.Uint(uint64(r.line))
	if r.shape.merged != nil {
		w.Uint(uint64(len(r.shape.merged)))
		for _, read := range r.shape.merged {
			storeRow(w, read)
		}
		return
	}
	for i := range r.Len() {
		w.String(r.At(i))
		if cols.isRespelled(i) {
			w.String(cols.respelled(i, r.At(i))) // in place of the func
		}
	}
}

func storeColumns(w *codec.Writer, cols *columns) {
	w.Strings(cols.names.List)
	w.Uint(uint64(len(cols.origins)))
	for _, o := range cols.origins {
		w.Uint(uint64(o.row))
		w.Uint(uint64(o.column))
	}
	if cols.origins != nil {
		return
	}
	spelling := cols.config.spelling
	w.String(cols.config.input.Name)
	w.Bool(spelling.DecimalComma)
	w.Bool(spelling.DecimalPoint)
	w.Strings(spelling.Layouts)
	w.Location(spelling.Location)
	for i := range cols.names.List {
		w.Bool(cols.isRespelled(i))
	}
}

// loadedColumns are columns while their rows are being read back.
type loadedColumns struct {
	*columns
	respelled []map[string]string // what Respell made of each value; nil for other columns
}

func loadColumns(r *codec.Reader) *loadedColumns {
	names := r.Strings()
	r.Check(len(names) > 0)
	cols := &loadedColumns{newColumns(names), make([]map[string]string, len(names))}
	for range r.Count() {
		cols.origins = append(cols.origins, origin{int(r.Uint()), int(r.Uint())})
	}
	if cols.origins != nil {
		r.Check(len(cols.origins) == len(names))
		return cols
	}
	c := new(config)
	c.input.Name = r.String()
	c.spelling.DecimalComma, c.spelling.DecimalPoint, c.spelling.Layouts = r.Bool(), r.Bool(), r.Strings()
	c.spelling.Location = r.Location()
	cols.config, cols.dialect = c, madeDialect
	for i := range names {
		if r.Bool() {
			if cols.respell == nil {
				cols.respell = make([]func(string) string, len(names))
			}
			known := map[string]string{}
			cols.respelled[i], cols.respell[i] = known, func(value string) string { return known[value] }
		}
	}
	return cols
}

func loadRow(r *codec.Reader) Row { return loadRowOf(r, true) }

func loadRowOf(r *codec.Reader, mayBeMerged bool) Row {
	cols := codec.ReadShared(r, loadColumns)
	if cols == nil || !r.Check(mayBeMerged || cols.origins == nil) {
		return Row{}
	}
	row := Row{shape: &cols.unmerged, line: int(r.Uint())}
	if cols.origins == nil {
		fields := make([]string, len(cols.names.List))
		for i := range fields {
			if fields[i] = r.String(); cols.respelled[i] != nil {
				cols.respelled[i][fields[i]] = r.String()
			}
		}
		row.data = packFields("rf.Reducer.Resume", fields)
		return row
	}
	row.shape = &shape{cols: cols.columns}
	for range r.Count() {
		read := loadRowOf(r, false)
		r.Check(read.shape != nil)
		row.shape.merged = append(row.shape.merged, read)
	}
	for _, o := range cols.origins {
		r.Check(uint(o.row) < uint(len(row.shape.merged)) && uint(o.column) < uint(row.shape.merged[o.row].Len()))
	}
	return row
}
