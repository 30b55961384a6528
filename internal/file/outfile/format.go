package outfile

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/transduce/transduce/internal/file/magic"
)

// A Compressor returns a writer that compresses into w. Its Close must not close w.
type Compressor func(w io.Writer) (io.WriteCloser, error)

// byName returns the compressor for path, which is the one given if there is one, and the check of what is written.
func byName(path string, compress Compressor) (Compressor, formatCheck) {
	ending := strings.ToLower(filepath.Ext(path))
	if compress == nil && ending == ".gz" {
		compress = func(w io.Writer) (io.WriteCloser, error) { return &lateGzip{to: w}, nil }
	}
	return compress, formatCheck{promised: magic.ByEnding(ending), compressed: compress != nil}
}

// A formatCheck refuses content that would not give the format that the name of its file promises. Content
// that goes through a compressor must not be in that format already, and any other must be.
type formatCheck struct {
	promised   *magic.Format // may be nil
	compressed bool
	head       []byte
}

// add takes the next bytes of the content.
func (c *formatCheck) add(p []byte) error {
	if c.promised == nil || len(c.head) == magic.HeadBytes {
		return nil
	}
	if c.head = append(c.head, p[:min(len(p), magic.HeadBytes-len(c.head))]...); len(c.head) < magic.HeadBytes {
		return nil
	}
	return c.end()
}

// end judges the content by what it has seen.
func (c *formatCheck) end() error {
	if c.promised == nil {
		return nil
	}
	switch inFormat, _ := c.promised.Begins(c.head); {
	case c.compressed && inFormat:
		return fmt.Errorf("the output is %s already, and would be compressed twice; write plain bytes, "+
			"and give a compressor of your own to rf.ToCompressedFile", c.promised.What)
	case c.compressed || inFormat || c.promised.Ending == ".zst" && len(c.head) == 0: // a zstd encoder may write nothing for no input
		return nil
	}
	return fmt.Errorf("the name ends in %s, but the output is not in that format; end the name in .gz, "+
		"which is compressed for you, or use rf.ToCompressedFile with a %[1]s writer", c.promised.Ending)
}
