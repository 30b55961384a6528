package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
)

// maxPageBytes limits a page as it is stored, and once it is decompressed and decoded.
const maxPageBytes = 1 << 30

var errLargePage = errors.New("it has a page that is over the limit of 1 GiB; write the file again with smaller pages or row groups")

// A page is the entries of a data page that have not been used yet. It points into the buffers of its pageReader.
type page struct {
	left int
	// rep is nil for a column in no list, and def is nil if the page has no NULL.
	rep, def []int32
	// The values are indices into the dictionary or, if that is nil, in the plain encoding. All have been checked.
	indices []int32
	plain   []byte

	newDictionary bool // the dictionary was read with this page
}

// run returns how many of the next n entries are alike in being NULL or not, and which they are.
func (p *page) run(n int, defined int32) (run int, isNull bool) {
	if p.def == nil {
		return n, false
	}
	isNull = p.def[0] < defined
	for run < n && (p.def[run] < defined) == isNull {
		run++
	}
	return run, isNull
}

// skip drops the levels of n entries.
func (p *page) skip(n int) {
	if p.left -= n; p.rep != nil {
		p.rep = p.rep[n:]
	}
	if p.def != nil {
		p.def = p.def[n:]
	}
}

// A pageReader reads the pages of one column, in one row group after another. It checks each size against
// what the footer declares before it allocates, so that a damaged byte cannot ask for much memory.
type pageReader struct {
	leaf   *element
	chunk  *format.ColumnMetaData
	stored io.Reader // the chunk's range, after the bytes in peeked
	peeked []byte    // in window, from the next page on
	// These count from the start of the range: the next page, the end that the chunk declares, and the end of the range.
	at, end, limit int64
	left           int64 // entries that the chunk declares, and that are in no page so far

	dictionary [][]byte

	// These are reused for each page.
	window, decompressed, dictionaryPage []byte
	rep, def                             []int32
	values                               valueDecoder
}

// begin starts on a column chunk, given the reader and the length of its range.
func (r *pageReader) begin(chunk *format.ColumnChunk, stored io.Reader, length int64) error {
	meta := &chunk.MetaData
	r.chunk, r.left, r.dictionary = meta, meta.NumValues, r.dictionary[:0]
	r.stored, r.peeked, r.at, r.end, r.limit = stored, nil, 0, min(meta.TotalCompressedSize, length), length
	switch {
	case chunk.CryptoMetadata.Value != nil:
		return errEncrypted
	case chunk.FilePath != "":
		return fmt.Errorf("this file only describes others, such as %q; read those with source.Files", chunk.FilePath)
	case meta.Type != r.leaf.physical || r.left < 0 || r.left > 0 && length == 0:
		return damaged("the footer has a wrong type, count or place for it")
	}
	return nil
}

// peek returns n bytes from the next page's place. They are followed by the spare capacity that bitpack needs.
func (r *pageReader) peek(n int) ([]byte, error) {
	if int64(n) > r.limit-r.at {
		return nil, damaged("a page ends after the column's data")
	}
	if n > len(r.peeked) {
		r.window = resize(r.window, n+bitpack.PaddingInt32)[:n]
		kept := copy(r.window, r.peeked)
		if _, err := io.ReadFull(r.stored, r.window[kept:]); err != nil {
			return nil, err
		}
		r.peeked = r.window
	}
	return r.peeked[:n], nil
}

// discard moves past n bytes that peek has returned. They stay valid until the next peek.
func (r *pageReader) discard(n int) { r.peeked, r.at = r.peeked[n:], r.at+int64(n) }

// header reads the header of the next page. Its length is stored nowhere, so it tries ever more bytes.
func (r *pageReader) header() (*format.PageHeader, error) {
	for n := int64(256); ; n *= 16 {
		data, err := r.peek(int(min(n, r.limit-r.at)))
		if err != nil {
			return nil, err
		}
		h := new(format.PageHeader)
		length, err := unmarshal("the header of a page", data, h)
		if err == nil {
			r.discard(length)
			return h, nil
		} else if n >= min(r.end-r.at, 16<<20) {
			return nil, err
		}
	}
}

// next returns the next page, which has no entries unless it is a data page.
func (r *pageReader) next() (p page, err error) {
	if r.at >= r.end { // where a page starts, and not where it ends, since old writers left a header out of the chunk's size
		return p, damaged("its pages lack %d of the %d values that the footer declares", r.left, r.chunk.NumValues)
	}
	h, err := r.header()
	if err != nil {
		return p, err
	}
	stored, size := int64(h.CompressedPageSize), int64(h.UncompressedPageSize)
	if r.chunk.Codec == format.Uncompressed {
		size = 0
	}
	if min(stored, size) < 0 || stored > r.chunk.TotalCompressedSize || size > r.chunk.TotalUncompressedSize {
		return p, damaged("a page is larger than the footer declares for all its pages")
	} else if max(stored, size) > maxPageBytes {
		return p, errLargePage
	}
	data, err := r.peek(int(stored))
	if err != nil {
		return p, err
	} else if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(data) {
		return p, damaged("a page has a wrong checksum")
	}
	r.discard(len(data))
	switch {
	case h.Type == format.DictionaryPage && h.DictionaryPageHeader.Valid:
		return page{newDictionary: true}, r.readDictionary(&h.DictionaryPageHeader.V, data, int(size))
	case h.Type == format.DataPage && h.DataPageHeader.Valid:
		return r.dataPage(&h.DataPageHeader.V, data, int(size))
	case h.Type == format.DataPageV2 && h.DataPageHeaderV2.Valid:
		return r.dataPageV2(&h.DataPageHeaderV2.V, data, int(size))
	case h.Type == format.IndexPage:
		return p, nil
	}
	return p, damaged("a page is of no known type")
}

func (r *pageReader) readDictionary(h *format.DictionaryPageHeader, data []byte, size int) (err error) {
	if data, err = decompress(r.chunk.Codec, &r.decompressed, data, size); err != nil {
		return err
	} else if h.Encoding != format.Plain && h.Encoding != plainDictionary || r.leaf.physical == format.Boolean {
		return unsupportedEncoding(h.Encoding)
	} else if err := checkPlain(data, r.leaf.width, int(h.NumValues)); err != nil {
		return err
	}
	r.dictionaryPage = append(r.dictionaryPage[:0], data...)
	r.dictionary, data = resize(r.dictionary, int(h.NumValues)), r.dictionaryPage
	for i := range r.dictionary {
		r.dictionary[i], data = cutValue(data, r.leaf.width)
	}
	return nil
}

// dataPage reads a page of version 1, in which each kind of level has its length before it, and all is compressed.
func (r *pageReader) dataPage(h *format.DataPageHeader, data []byte, size int) (p page, err error) {
	if data, err = decompress(r.chunk.Codec, &r.decompressed, data, size); err != nil {
		return p, err
	}
	cutLevels := func(highest int32, encoding format.Encoding) (levels []byte) {
		if highest == 0 || err != nil {
			return nil
		} else if encoding != format.RLE {
			err = unsupportedEncoding(encoding)
		} else if err = checkPlain(data, 0, 1); err == nil {
			levels, data = cutValue(data, 0)
		}
		return levels
	}
	rep, def := cutLevels(r.leaf.rep, h.RepetitionLevelEncoding), cutLevels(r.leaf.def, h.DefinitionLevelEncoding)
	if err != nil {
		return p, err
	}
	return r.decode(int(h.NumValues), rep, def, h.Encoding, data)
}

// dataPageV2 reads a page of version 2, in which the header has the lengths of the levels, and only the values are compressed.
func (r *pageReader) dataPageV2(h *format.DataPageHeaderV2, data []byte, size int) (p page, err error) {
	repBytes, defBytes := int(h.RepetitionLevelsByteLength), int(h.DefinitionLevelsByteLength)
	if min(repBytes, defBytes) < 0 || defBytes > len(data)-repBytes {
		return p, errShortPage
	}
	rep, def, values := data[:repBytes], data[repBytes:repBytes+defBytes], data[repBytes+defBytes:]
	if len(values) > 0 && (h.IsCompressed.V || !h.IsCompressed.Valid) {
		if values, err = decompress(r.chunk.Codec, &r.decompressed, values, size-repBytes-defBytes); err != nil {
			return p, err
		}
	}
	return r.decode(int(h.NumValues), rep, def, h.Encoding, values)
}

// decode returns the page of n entries that has these levels and values.
func (r *pageReader) decode(n int, rep, def []byte, encoding format.Encoding, values []byte) (p page, err error) {
	if n < 0 || int64(n) > r.left {
		return p, damaged("its pages have more than the %d values that the footer declares", r.chunk.NumValues)
	} else if n > maxPageBytes/8 {
		return p, errLargePage
	}
	defined := n
	if r.leaf.rep > 0 {
		r.rep = resize(r.rep, n)
		if err := decodeLevels(r.rep, rep, r.leaf.rep); err != nil {
			return p, err
		}
		p.rep = r.rep
	}
	if r.leaf.def > 0 && !isOneRun(def, n, r.leaf.def) {
		r.def = resize(r.def, n)
		if err := decodeLevels(r.def, def, r.leaf.def); err != nil {
			return p, err
		}
		p.def = r.def
		for _, level := range p.def {
			if level < r.leaf.def {
				defined--
			}
		}
	}
	if defined > 0 {
		if p.indices, p.plain, err = r.values.decode(r.leaf, encoding, values, defined); err != nil {
			return p, err
		}
	}
	if r.leaf.physical == format.Boolean && len(r.dictionary) == 0 { // whose values are read as indices into this
		r.dictionary, p.newDictionary = [][]byte{{0}, {1}}, true
	}
	if len(p.indices) > 0 && int64(highest(p.indices)) >= int64(len(r.dictionary)) {
		return p, damaged("a page refers to a value that its dictionary lacks")
	}
	p.left, r.left = n, r.left-int64(n)
	return p, nil
}
