package parquet_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// flipEachBit reads a file with each of its bits flipped in turn, and calls check unless that is an error. No read may allocate much.
func flipEachBit[T any](t *testing.T, file string, check func(at int, got []T)) {
	t.Helper()
	for bit := range 8 * len(file) {
		damaged, before := []byte(file), allocated()
		damaged[bit/8] ^= 1 << (bit % 8)
		got, err := read[T](source.Reader(bytes.NewReader(damaged)))
		if used := allocated() - before; used > 32<<20 {
			t.Errorf("bit %d of byte %d: allocated %d MiB, and then got %v", bit%8, bit/8, used>>20, err)
		} else if err == nil {
			check(bit/8, got)
		}
	}
}

func TestNoFlippedBitInOurPagesChangesARow(t *testing.T) {
	type row struct {
		List []int
		City string
		Paid *bool
	}
	want := []row{{[]int{5, 6, 7}, "Oslo", new(true)}, {nil, "Oslo", nil}}
	for range 20 { // for a dictionary
		want = append(want, want[0])
	}
	for _, want := range [][]row{want[:1], want} {
		file := must(written(want...))
		pages, _ := cutFooter(file)
		flipEachBit(t, file, func(at int, got []row) {
			if at < len(pages) && !cmp.Equal(got, want) { // a footer has no checksum, and may become another valid one
				t.Errorf("byte %d: got %v", at, got)
			}
		})
	}
}

func TestNoFlippedBitInAnyEncodingAllocatesMuch(t *testing.T) {
	type row struct {
		Delta  int32   `parquet:",delta"`
		Prefix string  `parquet:",delta"`
		Length string  // which parquet-go writes with deltas of lengths
		Split  float64 `parquet:",split"`
		Dict   string  `parquet:",dict"`
		List   []bool  `parquet:",list"`
	}
	type untagged struct {
		Delta                int32
		Prefix, Length, Dict string
		Split                float64
		List                 []bool
	}
	rows := []row{{1, "abc", "x", 0.5, "k", []bool{true}}, {-9, "abd", "yy", 2, "k", []bool{false, true}}, {70, "b", "", 3, "l", []bool{true}}}
	for i, codec := range []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Zstd, &pq.Brotli, &pq.Lz4Raw} {
		t.Run(codec.String(), func(t *testing.T) {
			var file strings.Builder
			must(0, pq.Write(&file, rows, pq.Compression(codec), pq.DataPageVersion(1+i%2), pq.DataPageStatistics(false)))
			bare := withoutChecksums(file.String())
			equal(t, fmt.Sprint(must(read[untagged](source.Text(bare)))), "[{1 abc x k 0.5 [true]} {-9 abd yy k 2 [false true]} {70 b  l 3 [true]}]")
			pages, _ := cutFooter(bare)
			flipEachBit(t, bare, func(at int, got []untagged) {
				if at < len(pages) && len(got) != len(rows) {
					t.Errorf("byte %d: got %v", at, got)
				}
			})
		})
	}
}

// withPages returns a file with the header of each page changed.
func withPages(file string, change func(*format.PageHeader)) string {
	pages, meta := cutFooter(file)
	out := []byte("PAR1")
	for _, group := range meta.RowGroups {
		for i := range group.Columns {
			chunk := &group.Columns[i].MetaData
			if chunk.DictionaryPageOffset > 0 {
				chunk.DataPageOffset = chunk.DictionaryPageOffset
			}
			rest := []byte(pages[chunk.DataPageOffset:][:chunk.TotalCompressedSize])
			chunk.DataPageOffset, chunk.DictionaryPageOffset = int64(len(out)), 0
			for len(rest) > 0 {
				var h format.PageHeader
				r := new(thrift.CompactProtocol).NewReaderFromBytes(rest)
				must(0, thrift.NewDecoder(r).Decode(&h))
				data := rest[r.BytesRead():][:h.CompressedPageSize]
				rest = rest[r.BytesRead()+len(data):]
				change(&h)
				out = append(append(out, must(thrift.Marshal(new(thrift.CompactProtocol), &h))...), data...)
			}
			chunk.TotalCompressedSize = int64(len(out)) - chunk.DataPageOffset
		}
	}
	return joinFooter(string(out), meta)
}

// withoutChecksums returns a file as most programs write it, in which damage reaches the decoders.
func withoutChecksums(file string) string {
	return withPages(file, func(h *format.PageHeader) { h.CRC = 0 })
}

func TestCountsAndSizesThatDisagreeAreErrors(t *testing.T) {
	type row struct{ List []int }
	type flat struct{ N int }
	lists, numbers := must(written(row{[]int{5, 6, 7}})), must(written(flat{1}, flat{2}, flat{3}))
	rows := func(file string, n int64) string {
		return withFooter(file, func(m *format.FileMetaData) { m.RowGroups[0].NumRows = n })
	}
	huge := withPages(lists, func(h *format.PageHeader) { h.UncompressedPageSize = 1<<30 + 1 })
	for file, want := range map[string]string{
		withPages(lists, func(h *format.PageHeader) { h.DataPageHeader.V.NumValues = 1 }): "its pages lack 2 of the 3 values",
		withPages(lists, func(h *format.PageHeader) { h.DataPageHeader.V.NumValues = 4 }): "more than the 3 values",
		withPages(lists, func(h *format.PageHeader) { h.CRC++ }):                          "wrong checksum",
		rows(lists, 0): "more rows than its row group declares",
		rows(lists, 2): "fewer rows than its row group declares",
		huge:           "larger than the footer declares",
		withFooter(huge, func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.TotalUncompressedSize = 2 << 30 }): "over the limit of 1 GiB",
		withFooter(lists, func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.Codec = format.LZO }):             "LZO",
		lists[:len(lists)-1]: "cut short",
		withFooter(lists, func(m *format.FileMetaData) { m.Schema = append(slices.Repeat(m.Schema[:1], 1001), m.Schema...) }): "1000 levels deep",
	} {
		_, err := read[row](source.Text(file))
		says(t, err, want)
	}
	_, err := read[flat](source.Text(rows(numbers, 2)))
	says(t, err, `column "N"`, "more rows than its row group declares")
	_, err = read[flat](source.Text(rows(numbers, 4)))
	says(t, err, `text:4: column "N"`, "fewer rows than its row group declares")
}

func TestAFileThatIsReplacedDuringAFoldIsAnError(t *testing.T) {
	type row struct{ N int64 }
	// These have the same size and the same footer, so only the file system can tell them apart.
	var files [2]string
	for i, middle := range [][]row{{{2}, {3}}, {{3}, {2}}} {
		var file strings.Builder
		group := append(append([]row{{1}}, middle...), row{4})
		must(0, pq.Write(&file, append(group, group...), pq.MaxRowsPerRowGroup(4)))
		files[i] = withoutChecksums(file.String())
	}
	equal(t, len(files[1]), len(files[0]))
	earlier := time.Now().Add(-time.Hour)
	for name, replace := range map[string]func(path string){
		"in place": func(path string) { must(0, os.WriteFile(path, []byte(files[1]), 0o666)) },
		"by renaming, with the same time": func(path string) {
			other := saved(t, files[1])
			must(0, os.Chtimes(other, earlier, earlier))
			must(0, os.Rename(other, path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := saved(t, files[0])
			must(0, os.Chtimes(path, earlier, earlier))
			rows := parquet.Structs[row](source.File(path))
			parts := must(rows.(rf.Splitter[row]).Split(0))
			replaced := source.WithSplit(rows, func(int) ([]source.Source[row], error) {
				must(rf.Reduce(parts[0], rf.Count[row]()))
				replace(path)
				return []source.Source[row]{source.FromPush(parts[1])}, nil
			})
			_, err := xf.Fold(t.Context(), replaced, xf.Identity[row](), rf.Count[row]())
			says(t, err, "data.parquet", "while it was being read")
		})
	}

	path := saved(t, files[0])
	must(0, os.Chtimes(path, earlier, earlier))
	_, err := rf.Reduce(parquet.Structs[row](source.File(path)), rf.Each(func(row) error { return os.WriteFile(path, []byte(files[1]), 0o666) }))
	says(t, err, "was changed while it was being read")

	folder := fstest.MapFS{"a": {Data: []byte(must(written(row{1})))}}
	parts := must(parquet.Structs[row](source.FS(folder, "a")).(rf.Splitter[row]).Split(0))
	folder["a"].Data = []byte(must(written(row{2}, row{3})))
	_, err = rf.Reduce(parts[0], rf.Count[row]())
	says(t, err, "was replaced while it was being read")
}

func TestTwoColumnsOfOneNameAreRefused(t *testing.T) {
	type tagged struct {
		V int `parquet:"A"`
	}
	file := withFooter(must(written(struct{ A, B, C int }{1, 2, 3})), func(m *format.FileMetaData) { m.Schema[2].Name = "A" })
	_, err := read[tagged](source.Text(file))
	says(t, err, `more than one column is called "A"`, "DuckDB's COPY")
	holds(t, source.Text(file), struct{ C int }{3})

	mended := filepath.Join(t.TempDir(), "mended.parquet")
	duckdb(t, fmt.Sprintf("COPY (FROM '%s') TO '%s'", saved(t, file), mended))
	holds(t, source.File(mended), tagged{1})
}

func TestAFolderFromSpark(t *testing.T) {
	type row struct{ N int }
	dir := t.TempDir()
	must(0, os.CopyFS(dir, fstest.MapFS{
		"_SUCCESS": {}, ".part-00000.snappy.parquet.crc": {Data: []byte("crc")},
		"part-00000.snappy.parquet": {Data: []byte(must(written(row{1})))}, "part-00001.snappy.parquet": {Data: []byte(must(written(row{2})))},
	}))
	pattern := filepath.Join(dir, "**", "*.parquet")
	_, err := read[row](source.File(dir))
	says(t, err, "it is a folder", "source.Files")
	equal(t, must(xf.Fold(t.Context(), source.Files(pattern, parquet.Structs[row]), xf.Identity[row](), rf.Collect[row]())), []row{{1}, {2}})

	equal(t, must(source.Collect(source.Files(filepath.Join(dir, "*"), parquet.Structs[row]))), []row{{1}, {2}})
	_, err = read[row](source.File(filepath.Join(dir, "_SUCCESS")))
	says(t, err, "_SUCCESS: it is empty", "*.parquet")

	bucket := os.DirFS(filepath.Dir(dir))
	_, err = read[row](source.FS(bucket, filepath.Base(dir)))
	says(t, err, "it is a folder", "fs.Glob and source.Concat")
	var files []source.Source[row]
	for _, name := range must(fs.Glob(bucket, filepath.Base(dir)+"/*.parquet")) {
		files = append(files, parquet.Structs[row](source.FS(bucket, name)))
	}
	equal(t, must(source.Collect(source.Concat(files...))), []row{{1}, {2}})
}

func TestEncryptionIsNamed(t *testing.T) {
	type row struct{ N int }
	file := must(written(row{1}))
	for _, encrypted := range []string{
		strings.ReplaceAll(file, "PAR1", "PARE"),
		withFooter(file, func(m *format.FileMetaData) {
			m.RowGroups[0].Columns[0].CryptoMetadata.Value = new(format.EncryptionWithFooterKey)
		}),
	} {
		_, err := read[row](source.Text(encrypted))
		says(t, err, "it is encrypted")
	}
}
