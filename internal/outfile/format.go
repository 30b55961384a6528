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
	".bz2": {"BZh?1A", "BZh?\x17r"},
	".lz4": {"\x04\x22\x4d\x18", "\x02\x21\x4c\x18", skippableFrame},
	".xz":  {"\xfd7zXZ\x00"},
	".zip": {"PK\x03\x04", "PK\x05\x06"},
	".zst": {"\x28\xb5\x2f\xfd", skippableFrame},
}

// byName returns the compressor that path calls for, or else the check.
func byName(path string) (Compressor, formatCheck) {
	ending := strings.ToLower(filepath.Ext(path))
	if ending == ".gz" {
		return func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }, formatCheck{}
	}
	return nil, formatCheck{ending: ending, signatures: signatures[ending]}
}

// A formatCheck refuses content that does not begin as the name of its file promises.
// The zero value accepts anything.
type formatCheck struct {
	ending     string
	signatures []string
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
	if c.signatures == nil || slices.ContainsFunc(c.signatures, c.beginsWith) ||
		c.ending == ".zst" && len(c.head) == 0 { // a zstd encoder may write nothing for no input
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
