package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/transduce/transduce/internal/file/hive"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// A partition is a folder key=value in the name of an input, which stands for a column that the file lacks.
type partition struct {
	hive.Folder
	config  *config
	respell func(string) string // may be nil
}

// partition returns the folder that has the name of a column, or nil.
func (c *config) partition(column string) *partition {
	folder, ok := hive.Find(c.input.Name, column)
	if !ok {
		return nil
	}
	p := &partition{Folder: folder, config: c}
	if slices.Contains(c.nulls, p.Value) {
		p.Value = ""
	}
	for _, rule := range c.respell {
		if strings.EqualFold(rule.column, column) {
			p.respell = rule.f
		}
	}
	return p
}

// partition returns the folder that has the name of a column, or nil, and the row that was read from a file in it.
func (r Row) partition(column string) (read Row, _ *partition) {
	if r.shape == nil {
		return read, nil
	}
	for i := range r.readRows() {
		read = r.readRow(i)
		if p := read.cols().config.partition(column); p != nil {
			return read, p
		}
	}
	return read, nil
}

// set fills a field of the struct at into, as from a cell.
func (p *partition) set(decoder *cell.Decoder, into mem.Pointer, field int) error {
	text := p.Value
	if p.respell != nil && text != "" && !decoder.IsText(field) {
		text = p.respell(text)
	}
	if err := decoder.Set(into, field, text, &p.config.spelling); err != nil {
		return fmt.Errorf("the folder %s: %w", p.Name, cell.InColumn(decoder.Fields[field].Column, p.respell != nil, err))
	}
	return nil
}
