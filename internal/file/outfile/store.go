package outfile

import "bufio"

const (
	// largeBufferBytes is the buffer that a file gets once it is that large, since a run may have thousands of small files open.
	largeBufferBytes = 32 << 10
	// writeBackBytes is how much is written before the disk is set to work on it, so that little is left for the last sync.
	writeBackBytes = 4 << 20
)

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
	n, err := f.dest.file.Write(p)
	f.unsynced, f.size = true, f.size+int64(n)
	if waiting := (f.size - f.writtenBack) &^ (writeBackBytes - 1); waiting > 0 && f.dest.target != "" {
		startWriteBack(f.dest.file, f.writtenBack, waiting)
		f.writtenBack += waiting
	}
	return n, f.named(err)
}
