package mmapvec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/edsrzf/mmap-go"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/magic"
)

// A mapping is a text file in memory. It is the only code that talks to the
// operating system, and its bytes may be touched only inside guarded.
type mapping struct {
	file     *os.File // kept open, to ask whether it has changed
	snapshot *input.Snapshot
	head     []byte // a copy of the first bytes
	data     []byte
	start    int // of the text, after any byte order mark

	// state counts readers in steps of oneReader, beside the closed bit.
	state atomic.Int64
	unmap func() error
}

const (
	closed    = 1
	oneReader = 2
)

func streamInstead(cause string) error {
	return errors.New(cause + ", so it cannot be mapped as lines; read it with source.Lines")
}

func openMapping(path string) (*mapping, error) {
	// Stat comes first, because opening a named pipe blocks.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory; name a file in it")
	case !info.Mode().IsRegular():
		return nil, streamInstead("it is a pipe, a socket or a device")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var snapshot *input.Snapshot
	var region mmap.MMap
	if info, err = file.Stat(); err == nil {
		snapshot, err = input.NewSnapshot(file, info)
	}
	if err == nil {
		region, err = mapFile(file)
	}
	if err != nil {
		return nil, errs.WithClose(err, file.Close())
	}
	m := &mapping{file: file, snapshot: snapshot, data: region, unmap: sync.OnceValue(func() (err error) {
		if region != nil {
			err = region.Unmap()
		}
		return errs.WithClose(err, file.Close())
	})}
	if err := m.guarded(m.findText); err != nil {
		return nil, errs.WithClose(err, m.Close())
	}
	return m, nil
}

// mapFile maps the whole file. An empty one, which mmap refuses, gives nil.
func mapFile(file *os.File) (mmap.MMap, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		if n, _ := file.Read(make([]byte, 1)); n > 0 {
			return nil, streamInstead("it reports a size of 0 but has content")
		}
		return nil, nil
	}
	var region mmap.MMap
	if err = syscall.ENOMEM; info.Size() <= math.MaxInt {
		region, err = mmap.MapRegion(file, int(info.Size()), mmap.RDONLY, 0, 0)
	}
	switch {
	case err == nil:
		return region, nil
	case errors.Is(err, syscall.ENOMEM):
		return nil, streamInstead(fmt.Sprintf("at %d bytes it is too large for the address space", info.Size()))
	}
	return nil, fmt.Errorf("this platform or file system has no mmap for it (%w); read it with source.Lines", err)
}

func (m *mapping) findText() error {
	m.head = bytes.Clone(m.data[:min(len(m.data), blockBytes)])
	var utf16 bool
	if m.start, utf16 = magic.ByteOrderMark(m.data); utf16 {
		return streamInstead("it is in UTF-16")
	}
	if binary, _ := magic.Recognise(m.data); binary != nil {
		return streamInstead("it is " + binary.What)
	}
	return nil
}

// guarded calls touch, which may read m.data but must not call users' code. The
// mapping stays while it does, and a fault becomes ErrTruncated.
func (m *mapping) guarded(touch func() error) (err error) {
	state := m.state.Add(oneReader)
	// This setting is the goroutine's own, so it has to be made for each read.
	before := debug.SetPanicOnFault(true)
	defer func() {
		debug.SetPanicOnFault(before)
		if m.state.Add(-oneReader) == closed {
			_ = m.unmap() // Close has returned, so there is nobody to tell
		}
		if p := recover(); p != nil {
			if _, fault := p.(interface{ Addr() uintptr }); !fault {
				panic(p)
			}
			err = ErrTruncated
		}
	}()
	if state&closed != 0 {
		return ErrClosed
	}
	return touch()
}

// verify checks bytes just read, inside guarded, and makes a system call only if it sees a sign of change. What is cut
// from the page in which a file now ends raises no fault but reads as NUL, so a NUL is such a sign.
func (m *mapping) verify(read []byte) error {
	if !bytes.HasPrefix(m.data, m.head) {
		return m.changed()
	} else if bytes.IndexByte(read, 0) >= 0 {
		return m.check()
	}
	return m.snapshot.Failure()
}

// check fails if the file has changed, other than by growing. Call it inside guarded, which keeps the file open.
func (m *mapping) check() error { return m.snapshot.Check(m.file) }

// changed returns the failure for bytes that are not what they were.
func (m *mapping) changed() error { return cmp.Or(m.check(), input.ErrOverwritten) }

// ReadAt copies out of the mapping. After a failure it has read nothing.
func (m *mapping) ReadAt(p []byte, offset int64) (n int, err error) {
	err = m.guarded(func() error {
		if uint64(offset) < uint64(len(m.data)) {
			n = copy(p, m.data[offset:])
		}
		return m.check()
	})
	switch {
	case err != nil:
		return 0, err
	case n < len(p):
		return n, io.EOF
	}
	return n, nil
}

// checkOpen returns ErrClosed after Close.
func (m *mapping) checkOpen() error {
	if m.state.Load()&closed != 0 {
		return ErrClosed
	}
	return nil
}

// Close unmaps now, or leaves that to the last reader.
func (m *mapping) Close() error {
	if m.state.Or(closed) == 0 {
		return m.unmap()
	}
	return nil
}
