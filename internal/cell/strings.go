package cell

import (
	"bytes"
	"strings"

	"github.com/transduce/transduce/internal/mem"
)

// A chunk holds enough short strings to make an allocation for each of them cheap,
// and is so small that a kept string keeps little else alive.
const (
	chunkBytes  = 256
	shortString = 64
)

// Strings makes strings out of bytes, with short ones sharing small chunks.
type Strings struct {
	chunk []byte // what is left of the current one
}

// Copy returns text as a string.
func (s *Strings) Copy(text []byte) string {
	if len(text) == 0 || len(text) > shortString {
		return string(text)
	}
	if len(s.chunk) < max(len(text), 32) {
		s.chunk = make([]byte, chunkBytes)
	}
	copied := s.chunk[:copy(s.chunk, text)]
	s.chunk = s.chunk[len(copied):]
	return mem.String(copied)
}

// copyQuoted is Copy for what lies between quotes, where a quote is doubled.
func (s *Strings) copyQuoted(text []byte) string {
	if bytes.IndexByte(text, '"') >= 0 {
		return strings.ReplaceAll(mem.String(text), `""`, `"`)
	}
	return s.Copy(text)
}
