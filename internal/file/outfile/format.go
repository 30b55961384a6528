package outfile

import (
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// A Compressor returns a writer that compresses into w. Its Close must not close w.
type Compressor func(w io.Writer) (io.WriteCloser, error)

const (
	headBytes      = 6               // the length of the longest signature
	skippableFrame = "?\x2a\x4d\x18" // which may come first in both zstd and lz4
)

// signatures are the ways in which a file with each ending may begin. A ? is any byte.
var signatures = map[string][]string{
	".gz":  {"\x1f\x8b\x08"},
	".bz2": {"BZh?1A", "BZh?\x17r"},
	".lz4": {"\x04\x22\x4d\x18", "\x02\x21\x4c\x18", skippableFrame},
	".xz":  {"\xfd7zXZ\x00"},
	".zip": {"PK\x03\x04", "PK\x05\x06"},
	".zst": {"\x28\xb5\x2f\xfd", skippableFrame},
}

// byName returns the compressor for path, which is the one given if there is one, and the check of what is written.
func byName(path string, compress Compressor) (Compressor, formatCheck) {
	ending := strings.ToLower(filepath.Ext(path))
	if compress == nil && ending == ".gz" {
		compress = func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }
	}
	return compress, formatCheck{ending: ending, signatures: signatures[ending], compressed: compress != nil}
}

// A formatCheck refuses content that would not give the format that the name of its file promises. Content
// that goes through a compressor must not be in that format already, and any other must be.
type formatCheck struct {
	ending     string
	signatures []string // nil if the name promises nothing
	compressed bool
	head       []byte
}

// add takes the next bytes of the content.
func (c *formatCheck) add(p []byte) error {
	if c.signatures == nil || len(c.head) == headBytes {
		return nil
	}
	if c.head = append(c.head, p[:min(len(p), headBytes-len(c.head))]...); len(c.head) < headBytes {
		return nil
	}
	return c.end()
}

// end judges the content by what it has seen.
func (c *formatCheck) end() error {
	switch inFormat := slices.ContainsFunc(c.signatures, c.beginsWith); {
	case c.compressed && inFormat:
		return fmt.Errorf("the output is %s data already, and would be compressed twice; write plain bytes, "+
			"and give a compressor of your own to rf.ToCompressedFile", c.ending)
	case c.compressed || inFormat || c.signatures == nil ||
		c.ending == ".zst" && len(c.head) == 0: // a zstd encoder may write nothing for no input
		return nil
	}
	return fmt.Errorf("the name ends in %s, but the output is not in that format; end the name in .gz, "+
		"which is compressed for you, or use rf.ToCompressedFile with a %[1]s writer", c.ending)
}

func (c *formatCheck) beginsWith(signature string) bool {
	for i := range len(signature) {
		if i == len(c.head) || signature[i] != '?' && signature[i] != c.head[i] {
			return false
		}
	}
	return true
}
