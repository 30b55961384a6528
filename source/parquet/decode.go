package parquet

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
)

var le = binary.LittleEndian

const plainDictionary = format.PlainDictionary //nolint:staticcheck // Many programs still write it.

var errShortPage = damaged("a page has less data than its header declares")

func unsupportedEncoding(e format.Encoding) error {
	return fmt.Errorf("it has a page in the encoding %v (number %d), which is not supported; write the file again with the default encodings", e, int(e))
}

// cutValue returns the first value of data, and the rest. That is in Parquet's plain encoding: values of one width or,
// if that is 0, each after its length in 4 bytes. This package holds all values in that way, but a bool has a whole byte.
func cutValue(data []byte, width int) (value, rest []byte) {
	if width == 0 {
		width, data = int(le.Uint32(data)), data[4:]
	}
	return data[:width], data[width:]
}

// appendValue is the reverse of cutValue.
func appendValue[S string | []byte](data []byte, width int, value S) []byte {
	if width == 0 {
		data = le.AppendUint32(data, uint32(len(value)))
	}
	return append(data, value...)
}

// checkPlain checks that cutValue can cut n values from data.
func checkPlain(data []byte, width, n int) error {
	if n < 0 || width > 0 && n > len(data)/width {
		return errShortPage
	}
	for ; width == 0 && n > 0; n-- {
		if len(data) < 4 || int64(le.Uint32(data)) > int64(len(data)-4) {
			return errShortPage
		}
		_, data = cutValue(data, 0)
	}
	return nil
}

// A valueDecoder decodes the values of pages, into buffers that it reuses.
type valueDecoder struct {
	indices       []int32
	plain, joined []byte
	ints          []int64
	offsets       []uint32
}

// decode returns the n values in data, either as indices or in the plain encoding. Bools are the indices 0 and 1.
func (d *valueDecoder) decode(leaf *element, encoding format.Encoding, data []byte, n int) (indices []int32, plain []byte, err error) {
	isBool := leaf.physical == format.Boolean
	switch {
	case encoding == format.Plain && isBool:
		d.indices = resize(d.indices, n)
		return d.indices, nil, unpack(d.indices, data, 1)
	case encoding == format.RLE && isBool && len(data) >= 4: // after its length
		d.indices = resize(d.indices, n)
		return d.indices, nil, decodeRuns(d.indices, data[4:], 1)
	case isBool:
		return nil, nil, unsupportedEncoding(encoding)
	case encoding == format.RLEDictionary || encoding == plainDictionary:
		if len(data) == 0 || data[0] > 32 {
			return nil, nil, damaged("a page has indices of no valid width")
		}
		d.indices = resize(d.indices, n)
		return d.indices, nil, decodeRuns(d.indices, data[1:], int(data[0]))
	case encoding == format.ByteStreamSplit && leaf.width > 0:
		if int64(len(data)) != int64(n)*int64(leaf.width) {
			return nil, nil, errShortPage
		}
		err = decoding("a page", func() (err error) {
			d.plain, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(d.plain[:0], data, leaf.width)
			return err
		})
		data = d.plain
	case encoding == format.DeltaBinaryPacked && leaf.isInt():
		data, err = d.deltaInts(data, leaf.width, n)
	case encoding == format.DeltaByteArray || encoding == format.DeltaLengthByteArray:
		data, err = d.deltaBytes(encoding, data, leaf.width, n)
	case encoding != format.Plain:
		err = unsupportedEncoding(encoding)
	}
	if err != nil {
		return nil, nil, err
	}
	return nil, data, checkPlain(data, leaf.width, n)
}

// checkDeltaCount checks that data has n deltas, since parquet-go allocates for as many as data says.
func checkDeltaCount(data []byte, n int) error {
	var count uint64
	for range 3 { // it follows the size of a block, and the number of miniblocks in one
		var length int
		if count, length = binary.Uvarint(data); length <= 0 {
			return errShortPage
		}
		data = data[length:]
	}
	if count != uint64(n) {
		return damaged("a page has %d values, and its header declares %d", count, n)
	}
	return nil
}

// deltaInts decodes in 64 bits, and then cuts the values to their width. That is right for any writer, and needed
// for DuckDB, whose deltas of 32-bit values can have 33 bits.
func (d *valueDecoder) deltaInts(data []byte, width, n int) ([]byte, error) {
	if err := checkDeltaCount(data, n); err != nil {
		return nil, err
	}
	err := decoding("a page", func() (err error) {
		d.ints, err = new(delta.BinaryPackedEncoding).DecodeInt64(d.ints[:0], data)
		return err
	})
	d.plain = d.plain[:0]
	for _, v := range d.ints {
		d.plain = le.AppendUint64(d.plain, uint64(v))[:len(d.plain)+width]
	}
	return d.plain, err
}

func (d *valueDecoder) deltaBytes(encoding format.Encoding, data []byte, width, n int) ([]byte, error) {
	if err := checkDeltaCount(data, n); err != nil {
		return nil, err
	}
	decode, size := new(delta.LengthByteArrayEncoding).DecodeByteArray, 0
	err := decoding("a page", func() (err error) {
		if encoding == format.DeltaByteArray { // in which a value repeats the start of the one before, so it can be far larger than data
			e := new(delta.ByteArrayEncoding)
			decode, size = e.DecodeByteArray, e.EstimateDecodeByteArraySize(data)
		}
		if size <= maxPageBytes {
			d.joined, d.offsets, err = decode(d.joined[:0], data, d.offsets[:0])
		}
		return err
	})
	if err != nil {
		return nil, err
	} else if size > maxPageBytes {
		return nil, errLargePage
	}
	d.plain = d.plain[:0]
	for i := 1; i < len(d.offsets); i++ {
		value := d.joined[d.offsets[i-1]:d.offsets[i]]
		if width > 0 && len(value) != width {
			return nil, damaged("a page has a value of %d bytes, where all have %d", len(value), width)
		}
		d.plain = appendValue(d.plain, width, value)
	}
	return d.plain, nil
}

// decodeRuns fills into from Parquet's hybrid of repeated and bit-packed runs. The decoder of parquet-go has
// no such bound, and allocates for any count that it reads.
func decodeRuns(into []int32, data []byte, bitWidth int) error {
	if bitWidth == 0 {
		clear(into)
		return nil
	}
	for len(into) > 0 {
		header, length := binary.Uvarint(data)
		if length <= 0 {
			return errShortPage
		}
		count, size := min(header>>1, maxPageBytes), (bitWidth+7)/8
		if data = data[length:]; header&1 == 1 { // so many groups of 8, of which the last may be cut short
			count, size = min(8*count, uint64(len(into))), int(min(count*uint64(bitWidth), uint64(len(data))))
			if err := unpack(into[:count], data[:size], bitWidth); err != nil {
				return err
			}
		} else if size > len(data) {
			return errShortPage
		} else {
			var word [4]byte
			copy(word[:], data[:size])
			value := int32(le.Uint32(word[:]) & (1<<bitWidth - 1)) // since some writers have 0xff for true
			count = min(count, uint64(len(into)))
			for i := range into[:count] {
				into[i] = value
			}
		}
		into, data = into[count:], data[size:]
	}
	return nil
}

// unpack fills into with bit-packed numbers. Data must have bitpack's padding as spare capacity.
func unpack(into []int32, data []byte, bitWidth int) error {
	if int64(len(into))*int64(bitWidth) > 8*int64(len(data)) {
		return errShortPage
	} else if len(into) > 0 {
		bitpack.Unpack(into, data[:len(data)+bitpack.PaddingInt32], uint(bitWidth))
	}
	return nil
}

func decodeLevels(into []int32, data []byte, most int32) error {
	if err := decodeRuns(into, data, bits.Len32(uint32(most))); err != nil {
		return err
	} else if highest(into) > uint32(most) {
		return errLevels
	}
	return nil
}

// isOneRun reports whether data begins with a run of n levels that are all the given one.
func isOneRun(data []byte, n int, level int32) bool {
	header, length := binary.Uvarint(data)
	return length > 0 && length < len(data) && header == uint64(n)<<1 && int32(data[length]) == level
}

func highest(numbers []int32) (most uint32) {
	var a, b, c uint32 // apart, so that no step waits for the last
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		most, a, b, c = max(most, uint32(numbers[0])), max(a, uint32(numbers[1])), max(b, uint32(numbers[2])), max(c, uint32(numbers[3]))
	}
	for _, n := range numbers {
		most = max(most, uint32(n))
	}
	return max(most, a, b, c)
}
