package lines

import (
	"io"
	"sync"
)

const (
	// DefaultLimit bounds a line or a row unless an option says otherwise.
	DefaultLimit = 64 << 20
	// MaxLimit is the highest such bound. It keeps offsets within 32 bits.
	MaxLimit = 1 << 30
	// ReadSize is the most that a Buffer reads at once.
	ReadSize = 64 << 10
)

// A Buffer holds the unconsumed bytes of a reader, which are Data[Pos:].
type Buffer struct {
	Data []byte
	Pos  int
	// Err is what ended the reader, be it io.EOF or a failure.
	Err error

	r       io.Reader
	limit   int
	dropped int64 // the bytes that came before Data[0]
}

// NewBuffer returns a buffer over r whose user will not ask it to hold much more
// than limit bytes at a time.
func NewBuffer(r io.Reader, limit int) Buffer { return Buffer{r: r, limit: limit} }

// spares has the memory of buffers that have been released, since a fold makes one for each part.
var spares sync.Pool

// Release gives the memory of b to a later buffer. Neither b nor any of its bytes may be used again.
func (b *Buffer) Release() {
	if cap(b.Data) == ReadSize {
		spares.Put((*[ReadSize]byte)(b.Data[:ReadSize]))
	}
	*b = Buffer{}
}

// Offset returns how many bytes have been consumed.
func (b *Buffer) Offset() int64 { return b.dropped + int64(b.Pos) }

// Fill reads once more, and reports whether that added bytes. If not, Err says
// why. It may move the unconsumed bytes, and changes Pos to match.
func (b *Buffer) Fill() bool {
	if b.Err != nil {
		return false
	}
	b.makeRoom()
	held := len(b.Data)
	for range 100 { // the patience of package bufio
		n, err := b.r.Read(b.Data[held:min(cap(b.Data), held+ReadSize)])
		b.Data, b.Err = b.Data[:held+n], err
		if n > 0 || err != nil {
			return n > 0
		}
	}
	b.Err = io.ErrNoProgress
	return false
}

// SkipLines consumes n lines of any length, or all that is left if there are fewer. It returns how many
// line ends it has passed, and the failure of a read.
func (b *Buffer) SkipLines(n int, sep Separator) (skipped int, _ error) {
	for skipped < n {
		held := b.Data[b.Pos:]
		if i := sep.Index(held); i >= 0 {
			b.Pos += i + len(sep.Bytes)
			skipped++
			continue
		}
		b.Pos += max(len(held)-len(sep.Bytes)+1, 0) // the rest may begin a separator
		if !b.Fill() {
			if b.Pos = len(b.Data); b.Err != io.EOF {
				return skipped, b.Err
			}
			break
		}
	}
	return skipped, nil
}

func (b *Buffer) makeRoom() {
	live, into := b.Data[b.Pos:], b.Data[:0]
	size := cap(b.Data)
	switch {
	case size == 0:
		if spare, ok := spares.Get().(*[ReadSize]byte); ok {
			into = spare[:0]
		} else {
			into = make([]byte, 0, 4096) // enough for a small input
		}
	case len(b.Data) < size:
		return
	case size < ReadSize:
		into = make([]byte, 0, ReadSize)
	case len(live) > size/2 && size < b.limit:
		// The old and the new array are both held for a moment, so the last
		// step up to the limit is taken from at most a quarter of it.
		if size *= 2; size > b.limit/4 {
			size = b.limit + ReadSize
		}
		into = make([]byte, 0, size)
	case len(live) > size-ReadSize/2:
		// Only a look beyond a whole record, as in the search for a header, gets
		// here. Small steps would copy that record again and again.
		into = make([]byte, 0, size+max(size/2, ReadSize))
	}
	b.dropped += int64(b.Pos)
	b.Data, b.Pos = append(into, live...), 0
}
