package input

import (
	"github.com/transduce/transduce/internal/engine/sources"
)

const (
	// leastPartBytes is so much that to start a part is not felt.
	leastPartBytes = 64 << 10
	// smallPartBytes is so little that what a part gives can wait in memory for its turn.
	smallPartBytes  = 512 << 10
	mediumPartBytes = 2 << 20
	// mostPartBytes is so little that one part does not delay the others.
	mostPartBytes = 16 << 20
)

// PartBytes returns the size for the parts of an input: enough of them to keep many cores busy to the end.
func PartBytes(size int64, req sources.Request) int64 {
	switch {
	case req.MaxParts > 0:
		return size/int64(min(req.MaxParts, sources.PartLimit)) + 1
	case req.Size == sources.LargeParts:
		return min(max(size/16, leastPartBytes), 4*mostPartBytes)
	case req.Size == sources.MediumParts:
		return min(max(size/16, leastPartBytes), mediumPartBytes)
	case req.Size == sources.SmallParts:
		return min(max(size/64, leastPartBytes), smallPartBytes)
	}
	return min(max(size/64, leastPartBytes), mostPartBytes)
}

// PartCount returns into how many parts to cut an input.
func PartCount(size int64, req sources.Request) int {
	n := min(int64(req.MaxParts), size)
	if req.MaxParts == 0 {
		n = size / PartBytes(size, req)
	}
	return int(max(min(n, sources.PartLimit), 1))
}

// blocksFor returns the reader that cuts f into blocks for a fold, or nil if f should be one part. Only an input whose size
// is known is cut, since a read of any other may wait for ever.
func (s *Spec) blocksFor(f *File, req sources.Request) *blockReader {
	size := PartBytes(f.Size, req)
	switch isPlain := s.Decompress == nil && s.Encoding == nil && !f.cheap; {
	case f.Size <= 0:
	case req.MaxParts > 0:
		if isPlain && size <= mostPartBytes {
			return &blockReader{firstSize: int(size), size: int(size)}
		}
	case req.AmongOthers && (!isPlain || f.Size <= mostPartBytes):
		// As parts of their own, several inputs are decoded at once.
	case isPlain:
		return &blockReader{firstSize: leastPartBytes, size: int(min(size, mediumPartBytes))}
	case req.Size == sources.SmallParts:
		return &blockReader{firstSize: leastPartBytes, size: smallPartBytes}
	default:
		return &blockReader{firstSize: leastPartBytes, size: 2 * smallPartBytes}
	}
	return nil
}
