package outfile

import (
	"compress/gzip"
	"io"
)

// plainBytes is how much content waits before it gets a gzip.Writer. That takes about 1 MiB, and a run may have thousands of small files.
const plainBytes = 256 << 10

// A lateGzip is a gzip.Writer that is made only once there is much content, or at the end.
type lateGzip struct {
	to     io.Writer
	plain  []byte
	writer *gzip.Writer
}

func (g *lateGzip) Write(p []byte) (int, error) {
	if g.writer == nil && len(g.plain)+len(p) <= plainBytes {
		g.plain = append(g.plain, p...)
		return len(p), nil
	} else if err := g.start(); err != nil {
		return 0, err
	}
	return g.writer.Write(p)
}

func (g *lateGzip) start() (err error) {
	if g.writer == nil {
		g.writer = gzip.NewWriter(g.to)
		_, err = g.writer.Write(g.plain)
		g.plain = nil
	}
	return err
}

func (g *lateGzip) Close() error {
	if err := g.start(); err != nil {
		return err
	}
	return g.writer.Close()
}
