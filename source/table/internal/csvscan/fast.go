package csvscan

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source/table/internal/mark"
)

// Rows are consecutive rows of one width. They are valid until the next scan.
type Rows struct {
	Data   []byte
	Starts []uint32 // of each row, in Data
	Ends   []uint32 // of each field of each row, in Data
	Line   int      // of the first row; if there are several, each has one line
}

// ScanFast consumes as many ordinary rows as are at hand, which may be none. Such
// a row starts before the given offset in the file, has width fields and is not
// empty. It takes one line, is UTF-8 and within the limit, and has quotes only
// where RFC 4180 allows them. It does not end in the text of header, unless that is
// shorter than two bytes. Any other is left for Scan.
func (s *Scanner) ScanFast(rows *Rows, width int, before int64, header string) {
	rows.Starts, rows.Line = rows.Starts[:0], s.line
	x := &s.index
	data := s.indexed()
	if data == nil {
		return
	}
	if !x.hasFields {
		x.findFields(data)
	}
	var (
		start, field = x.start, x.field
		last         = uint32(min(before-s.base-x.from, markBytes)) // no row may start here or later
		span         = uint32(min(s.dialect.Limit, markBytes) - width)
		careful      = s.dialect.Comment != "" || !x.isUTF8 || s.dialect.Rules != 0
		starts       = slices.Grow(rows.Starts, len(x.rowEnds))[:len(x.rowEnds)]
		ends, count  = x.fieldEnds, 0
	)
	if before <= s.Position().Offset || width > min(s.dialect.Limit, markBytes) {
		return
	}
	tail := -1 // the last two bytes of header, which seldom end a row
	if len(header) >= 2 {
		tail = int(binary.LittleEndian.Uint16([]byte(header[len(header)-2:])))
	}
	for _, end := range x.rowEnds[x.row:] {
		// A row end is a field end too, so this finds it only after width fields.
		if next := field + width; next > len(ends) || ends[next-1] != end || end-start-uint32(width) > span || start >= last {
			break
		}
		if careful && !s.isOrdinary(data[start:end]) {
			break
		}
		if end >= 2 && int(binary.LittleEndian.Uint16(data[end-2:end])) == tail && strings.HasSuffix(mem.String(data[start:end]), header) {
			break
		}
		starts[count] = start
		count, field, start = count+1, field+width, afterLineEnd(data, end)
	}
	rows.Data, rows.Starts, rows.Ends = data, starts[:count], ends[x.field:field]
	s.buf.Pos, s.line = s.buf.Pos+int(start-x.start), s.line+count
	x.row, x.field, x.start = x.row+count, field, start
}

// isOrdinary reports whether a row of the index is surely not a comment, not empty and UTF-8.
func (s *Scanner) isOrdinary(row []byte) bool {
	mayBeComment := s.dialect.Comment != "" && row[0] == s.dialect.Comment[0]
	return !mayBeComment && !s.dialect.trimsToNothing(row) && (s.index.isUTF8 || utf8.Valid(row))
}

// afterLineEnd returns the offset after the CR, LF or CRLF at end.
func afterLineEnd(data []byte, end uint32) uint32 {
	if data[end] == '\r' && data[end+1] == '\n' {
		return end + 2
	}
	return end + 1
}

// An index has the ends of the rows in the marked window, up to the first row
// whose quotes are out of the ordinary. Its offsets count from its first row.
type index struct {
	from int64 // the offset of that row in the stream

	rowEnds   []uint32
	fieldEnds []uint32 // found only when wanted, since a skim does without
	hasFields bool
	isUTF8    bool // set with fieldEnds, or at once if the window is ASCII

	// The first row that is not consumed, its first field, and its offset.
	row, field int
	start      uint32

	// rowMasks and fieldMasks have a bit for each of those ends. Their first bit
	// is skipped bytes before the first row.
	rowMasks, fieldMasks []uint64
	skipped              uint32
	// usedWindow is set if the index stops because the marked window does.
	usedWindow bool
}

// indexed makes the next row of the index the first unconsumed one, and returns
// the bytes that the index describes. It returns nil if it has no such row.
func (s *Scanner) indexed() []byte {
	x := &s.index
	consumed := s.buf.Offset() - x.from
	if consumed <= int64(s.buf.Pos) { // or else the buffer has dropped the first row
		data := s.buf.Data[s.buf.Pos-int(consumed):]
		for ; x.row < len(x.rowEnds) && int64(x.start) < consumed; x.row++ { // pass the rows that Scan has taken
			x.start = afterLineEnd(data, x.rowEnds[x.row])
		}
		for x.field < len(x.fieldEnds) && x.fieldEnds[x.field] < x.start {
			x.field++
		}
		if x.row < len(x.rowEnds) && int64(x.start) == consumed {
			return data
		}
	}
	if !s.dialect.hasShortCut() || len(s.Unconsumed()) == 0 {
		return nil
	}
	at := s.buf.Offset() - s.marks.from
	if x.usedWindow || uint64(at) >= uint64(s.marks.size) {
		at = 0
		s.mark(0)
	}
	x.from, x.row, x.field, x.start, x.fieldEnds, x.hasFields = s.buf.Offset(), 0, 0, 0, x.fieldEnds[:0], false
	x.isUTF8 = s.marks.isASCII
	x.findRows(s.marks.blocks[at/mark.BlockBytes:], uint32(at%mark.BlockBytes))
	// What follows the last byte of the window is unknown, and may be the LF of a CRLF.
	if last := len(x.rowEnds) - 1; last >= 0 && int(at)+int(x.rowEnds[last]) == s.marks.size-1 {
		x.rowEnds = x.rowEnds[:last]
	}
	if len(x.rowEnds) == 0 {
		return nil
	}
	return s.Unconsumed()
}

// findRows applies the grammar of ScanRow to 64 bytes at a time, from a row that
// starts skipped bytes into the first block.
func (x *index) findRows(blocks []mark.Block, skipped uint32) {
	var (
		rowMasks   = slices.Grow(x.rowMasks[:0], len(blocks))[:len(blocks)]
		fieldMasks = slices.Grow(x.fieldMasks[:0], len(blocks))[:len(blocks)]
		mayOpen    = uint64(1) << skipped // where a quote may open, by what precedes the block
		wanted     = -mayOpen             // the bytes of the block from the first row on
		inside     uint64                 // all ones if the block begins inside quotes
		closed     uint64                 // 1 if the byte before the block is a closing quote
		returned   uint64                 // 1 if the byte before the block is a CR
		count      int
	)
	for odd := uint64(0); count < len(blocks) && odd == 0; count++ {
		block := &blocks[count]
		lineEnds, returns, delimiters := block.LineEnds&wanted, block.Returns&wanted, block.Delimiters&wanted
		rowEnds := lineEnds &^ ((returns<<1 | returned) &^ returns) // the LF of a CRLF ends nothing
		if quotes := block.Quotes & wanted &^ lineEnds; quotes|inside|closed != 0 {
			// A doubled quote counts as one that closes and one that opens.
			quoted := oddUpTo(quotes) ^ inside
			delimiters &^= quoted
			opens, closes := quotes&quoted, quotes&^quoted
			badOpen := opens &^ ((delimiters|lineEnds|closes)<<1 | mayOpen)
			badClose := (closes<<1 | closed) &^ (delimiters | lineEnds | opens)
			odd = badOpen | badClose | lineEnds&quoted
			rowEnds &= (odd - 1) &^ odd
			inside, closed = -(quoted >> 63), closes>>63
		}
		rowMasks[count], fieldMasks[count] = rowEnds, rowEnds|delimiters
		mayOpen, returned, wanted = (delimiters|lineEnds)>>63|closed, returns>>63, ^uint64(0)
	}
	x.rowMasks, x.fieldMasks, x.skipped, x.usedWindow = rowMasks[:count], fieldMasks[:count], skipped, count == len(blocks)
	x.rowEnds = mark.Positions(x.rowEnds, x.rowMasks, -skipped, 2*len(x.rowEnds) < 3*count) // as in the last window
}

func (x *index) findFields(data []byte) {
	x.fieldEnds = mark.Positions(x.fieldEnds, x.fieldMasks, -x.skipped, false)
	x.hasFields, x.isUTF8 = true, x.isUTF8 || utf8.Valid(data[:x.rowEnds[len(x.rowEnds)-1]])
}

// oddUpTo sets each bit up to and including which mask has an odd number set.
func oddUpTo(mask uint64) uint64 {
	mask ^= mask << 1
	mask ^= mask << 2
	mask ^= mask << 4
	mask ^= mask << 8
	mask ^= mask << 16
	return mask ^ mask<<32
}
