package cell

import (
	"cmp"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/value/isotime"
	"github.com/transduce/transduce/internal/value/mem"
)

// timeColumn gives the very times that [Spelling.Time] does, and asks that for all but the usual forms of ISO 8601.
func timeColumn(b *Batch, column int, offset uintptr, omitEmpty bool) {
	iso := isotime.Parser{Home: cmp.Or(b.Spelling.Location, time.UTC)}
	for row := range b.Starts {
		start, end := b.unquoted(b.cell(row, column))
		into := mem.As[time.Time](b.Structs.Add(uintptr(row)*b.Size + offset))
		if len(b.Spelling.Layouts) == 0 && iso.Parse(into, b.Data[start:end]) || omitEmpty && start == end {
			continue
		}
		text := mem.String(b.Data[start:end])
		var err error
		if *into, err = b.Spelling.Time(text); err != nil || strings.Contains(text, `"`) { // which is still doubled
			b.Again[row] = true
		}
	}
}
