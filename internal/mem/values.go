package mem

// A Slice has the memory layout of a slice of any type.
type Slice struct {
	First    Pointer
	Len, Cap int
}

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
	if s.free < len(text) {
		s.chunk, s.free = new([chunkBytes]byte), chunkBytes
	}
	copied := s.chunk[chunkBytes-s.free:]
	s.free -= len(text)
	return String(copied[:copy(copied, text)])
}
