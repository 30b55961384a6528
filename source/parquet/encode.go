package parquet

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pageBytes is about how large a page is before it is compressed.
const pageBytes = 256 << 10

// An encoder makes column chunks, in buffers that it reuses. It writes pages of version 1, with plain values or a
// dictionary, which every reader knows.
type encoder struct {
	dictionary             dictionary
	page, runs, compressed []byte
}

// encode returns the pages of a column that has so many rows, and describes them in meta, with offsets from their start.
func (e *encoder) encode(meta *format.ColumnMetaData, column *output, all entries, rows int) (chunk []byte, err error) {
	count := rows
	if column.def > 0 {
		count = bytes.Count(all.def, []byte{uint8(column.def)})
	}
	*meta = format.ColumnMetaData{Type: column.physical, Codec: format.Snappy, Encoding: []format.Encoding{format.Plain, format.RLE}}
	meta.PathInSchema = column.names()
	encoding, distinct, size := format.Plain, all.values, len(all.values)
	var indices []int32
	if column.physical != format.Boolean && e.dictionary.build(all.values, column.width, count) {
		encoding, distinct, indices, size = format.RLEDictionary, e.dictionary.values, e.dictionary.indices, 4*count
		header := format.DictionaryPageHeader{NumValues: int32(len(e.dictionary.entries)), Encoding: format.Plain}
		if chunk, err = e.appendPage(chunk, meta, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, distinct); err != nil {
			return nil, err
		}
		meta.Encoding, meta.DataPageOffset = append(meta.Encoding, encoding), int64(len(chunk))
	}
	meta.Statistics = boundsOf(column, distinct)

	for pages := 1 + (size+len(all.def))/pageBytes; rows > 0; pages-- {
		n := (rows + pages - 1) / pages
		levels, values := all.cutLevels(column.element, n)
		rows -= n
		if e.page, err = e.appendLevels(e.page[:0], levels.rep, column.rep); err != nil {
			return nil, err
		} else if e.page, err = e.appendLevels(e.page, levels.def, column.def); err != nil {
			return nil, err
		}
		if encoding == format.RLEDictionary {
			bitWidth := e.dictionary.bitWidth()
			if e.runs, err = (&rle.Encoding{BitWidth: bitWidth}).EncodeInt32(e.runs[:0], indices[:values]); err != nil {
				return nil, err
			}
			e.page, indices = append(append(e.page, byte(bitWidth)), e.runs...), indices[values:]
		} else {
			levels.values, all.values = cutValues(all.values, column.width, values)
			e.page = appendPlain(e.page, levels.values, column.physical)
		}
		header := format.DataPageHeader{
			NumValues: int32(max(values, len(levels.def))), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}
		header.Statistics.NullCount = int64(header.NumValues) - int64(values)
		meta.NumValues += int64(header.NumValues)
		meta.Statistics.NullCount += header.Statistics.NullCount
		if chunk, err = e.appendPage(chunk, meta, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, e.page); err != nil {
			return nil, err
		}
	}
	return chunk, nil
}

func (e *encoder) appendLevels(page, levels []byte, most int32) (_ []byte, err error) {
	if most == 0 {
		return page, nil
	}
	e.runs, err = (&rle.Encoding{BitWidth: bits.Len32(uint32(most))}).EncodeLevels(e.runs[:0], levels)
	return appendValue(page, 0, e.runs), err
}

// appendPlain appends values as a page has them, which is as they are held unless they are bools.
func appendPlain(page, values []byte, physical format.Type) []byte {
	if physical != format.Boolean {
		return append(page, values...)
	}
	for eight := range slices.Chunk(values, 8) {
		var packed byte
		for i, bit := range eight {
			packed |= bit << i
		}
		page = append(page, packed)
	}
	return page
}

// appendPage compresses a page, appends it after its header, and adds its sizes to meta.
func (e *encoder) appendPage(chunk []byte, meta *format.ColumnMetaData, h format.PageHeader, page []byte) ([]byte, error) {
	e.compressed = s2.EncodeSnappy(e.compressed[:cap(e.compressed)], page)
	h.UncompressedPageSize, h.CompressedPageSize, h.CRC = int32(len(page)), int32(len(e.compressed)), int32(crc32.ChecksumIEEE(e.compressed))
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &h)
	meta.TotalUncompressedSize += int64(len(header) + len(page))
	meta.TotalCompressedSize += int64(len(header) + len(e.compressed))
	return append(append(chunk, header...), e.compressed...), err
}

// maxBoundBytes is the length of the longest value that the footer has as a bound.
const maxBoundBytes = 256

// boundsOf returns the least and the greatest of values, by which other programs skip row groups. There are none
// if either is long, or if a value is NaN, since programs differ in where they sort that.
func boundsOf(column *output, values []byte) (stats format.Statistics) {
	if len(values) == 0 {
		return stats
	}
	least, values := cutValue(values, column.width)
	greatest := least
	for len(values) > 0 {
		var v []byte
		if v, values = cutValue(values, column.width); column.compare(v, greatest) > 0 {
			greatest = v
		} else if column.compare(v, least) < 0 {
			least = v
		}
	}
	isFloat := column.physical == format.Float || column.physical == format.Double
	if max(len(least), len(greatest)) > maxBoundBytes || isFloat && math.IsNaN(float(least)) {
		return stats
	}
	stats.MinValue, stats.MaxValue = bytes.Clone(least), bytes.Clone(greatest)
	if isFloat && float(least) == 0 { // Parquet asks for -0 below and +0 above
		stats.MinValue[column.width-1] = 0x80
	}
	if isFloat && float(greatest) == 0 {
		stats.MaxValue[column.width-1] = 0
	}
	return stats
}
