package table

import (
	"encoding/binary"
	"math"

	"github.com/transduce/transduce/internal/value/mem"
)

// The data of a row says where each field ends, and then has the raw text, which
// makes a row one allocation. An end takes one byte in a short row, and otherwise
// four. The length of the data tells which.
const shortRow = math.MaxUint8

// packedSize returns the length of the data for a row of the given size.
func packedSize(width, size int) int {
	if size <= shortRow {
		return width + size
	}
	return 4*width + size
}

// pack makes the data of a row in into, which must have its packedSize and must
// never be written again. The ends count from start.
func pack(into []byte, ends []uint32, start uint32, raw []byte) string {
	if len(raw) <= shortRow {
		into := into[:len(ends)]
		for i, end := range ends {
			into[i] = byte(end - start)
		}
	} else {
		for i, end := range ends {
			binary.LittleEndian.PutUint32(into[4*i:], end-start)
		}
	}
	copy(into[len(into)-len(raw):], raw)
	return mem.String(into) // a strings.Builder costs several times as much
}

// raw returns the text in the data of a row.
func (c *columns) raw(data string) string {
	if text := data[len(c.names.List):]; len(text) <= shortRow {
		return text
	}
	return data[4*len(c.names.List):]
}

// field returns field i in the data of a row.
func (c *columns) field(data string, i int) string {
	raw, start := c.raw(data), 0
	if i > 0 {
		start = endOf(data, raw, i-1) + len(c.dialect.Delimiter)
	}
	end := endOf(data, raw, i)
	if start >= end { // beyond it for a field that pads the row
		return ""
	}
	if raw[start] != '"' && c.verbatim {
		return raw[start:end]
	}
	return c.value(raw[start:end])
}

// rawField is field without undoing any quotes.
func (c *columns) rawField(data string, i int) string {
	raw, start := c.raw(data), 0
	if i > 0 {
		start = endOf(data, raw, i-1) + len(c.dialect.Delimiter)
	}
	end := endOf(data, raw, i)
	return raw[min(start, end):end]
}

func endOf(data, raw string, i int) int {
	if len(raw) <= shortRow {
		return int(data[i])
	}
	b := data[4*i : 4*i+4]
	return int(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
}
