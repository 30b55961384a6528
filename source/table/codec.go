package table

import (
	"fmt"

	"github.com/transduce/transduce/internal/codec"
)

func init() { codec.Register(writeRow, readRow) }

// writeRow writes a row with its columns as a local, so that they are not copied for each.
func writeRow(w *codec.Writer, r Row) {
	codec.WriteLocal(w, r.cols(), (*columns).key)
	if r.shape == nil {
		return
	}
	w.Uint(uint64(r.line))
	w.String(r.data)
	w.Uint(uint64(len(r.shape.merged)))
	for _, read := range r.shape.merged {
		writeRow(w, read)
	}
}

func readRow(r *codec.Reader) Row {
	cols := codec.ReadLocal[columns](r)
	if cols == nil {
		return Row{}
	}
	row := Row{shape: &cols.unmerged, line: int(r.Uint()), data: r.String()}
	if count := min(r.Uint(), uint64(len(r.Bytes))); count > 0 {
		row.shape = &shape{cols: cols}
		row.shape.merged = row.shape.room[:0]
		for range count {
			row.shape.merged = append(row.shape.merged, readRow(r))
		}
	}
	return row
}

// A columnsKey is the same for columns that can stand in for each other.
type columnsKey struct {
	read    *columns // if they are those of a file
	spelled string   // otherwise, since such columns are made again and again
}

func (c *columns) key() columnsKey {
	if c.config != nil && c.config != madeConfig {
		return columnsKey{read: c}
	}
	return columnsKey{spelled: fmt.Sprintf("%q %v", c.names.List, c.origins)}
}
