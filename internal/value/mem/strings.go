package mem

// Short strings are cut from a shared chunk, which is small since any one of them keeps it all alive.
const (
	chunkBytes  = 256
	shortString = 64
)

// Strings makes strings out of bytes, with short ones sharing small chunks.
type Strings struct {
	chunk *[chunkBytes]byte
	free  int // bytes at its end
}

// Copy returns text as a string.
func (s *Strings) Copy(text []byte) string {
	if len(text) == 0 || len(text) > shortString {
		return string(text)
	}
	copied := s.Unused(len(text))
	s.free -= len(text)
	return String(copied[:copy(copied, text)])
}

// Unused returns the rest of the chunk, for a loop that cuts strings from its start. It begins a
// new chunk if fewer than least bytes are left, which must be from 1 to 64.
func (s *Strings) Unused(least int) []byte {
	if s.free < least {
		s.chunk, s.free = new([chunkBytes]byte), chunkBytes
		s.chunk[0] = 1 // since a fresh page that is read first, as by a check for nil, faults twice
	}
	return s.chunk[chunkBytes-s.free:]
}

// SetUnused takes back what such a loop has left. It must come before the next call of another method.
func (s *Strings) SetUnused(rest []byte) { s.free = len(rest) }
