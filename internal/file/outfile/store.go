package outfile

import "bufio"

// largeBufferBytes is the buffer that a file gets once it is that large, since a run may have thousands of small files open.
const largeBufferBytes = 32 << 10

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

// store takes the bytes of the file. A compressor may call it from a goroutine of its own.
func (f *File) store(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size >= largeBufferBytes && f.stored.Size() < largeBufferBytes && f.stored.Flush() == nil {
		f.stored = bufio.NewWriterSize(writerFunc(f.write), largeBufferBytes)
	}
	return f.stored.Write(p)
}

func (f *File) flushStored() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stored.Flush()
}

func (f *File) write(p []byte) (int, error) {
	n, err := f.dest.Write(p)
	f.size += int64(n)
	return n, f.named(err)
}
