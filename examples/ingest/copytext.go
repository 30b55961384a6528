package main

import "bytes"

// copyText reads as the rows of a batch in the text format of PostgreSQL's COPY. It
// encodes them as they are asked for, so the server starts on the first ones at once.
type copyText struct {
	batch   *batch
	columns []column
	next    int          // the first row that is not encoded yet
	unread  bytes.Buffer // of those that are
}

// copyChunk is about how many bytes are sent at a time.
const copyChunk = 16 << 10

func (c *copyText) Read(p []byte) (int, error) {
	for ; c.unread.Len() < copyChunk && c.next < len(c.batch.places); c.next++ {
		c.unread.Write(c.appendRow(c.unread.AvailableBuffer(), c.batch.row(c.next)))
	}
	return c.unread.Read(p)
}

func (c *copyText) appendRow(line []byte, cells []cell) []byte {
	for i, cell := range cells {
		if text, ok := c.batch.value(cell, c.columns[i]); ok {
			line = appendEscaped(line, text)
		} else {
			line = append(line, `\N`...)
		}
		line = append(line, '\t')
	}
	line[len(line)-1] = '\n'
	return line
}

// escapes has, for each byte that means something to COPY, what follows a backslash in its place.
var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendEscaped(line []byte, text string) []byte {
	plain := 0 // where the text that is not appended yet begins
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != 0 {
			line, plain = append(append(line, text[plain:i]...), '\\', escape), i+1
		}
	}
	return append(line, text[plain:]...)
}
