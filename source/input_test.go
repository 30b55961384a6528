package source_test

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	_ "time/tzdata"

	"golang.org/x/text/encoding/charmap"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestOpenAt(t *testing.T) {
	begun := strings.NewReader("..stored")
	testkit.Must(begun.Seek(2, io.SeekStart))
	path := testkit.File(t, "in", "stored")
	for _, in := range []source.Input{
		source.File(path), source.Text("stored"), source.Reader(begun), source.FS(fstest.MapFS{"in": {Data: []byte("stored")}}, "in"),
	} {
		f, size, err := in.OpenAt()
		testkit.NoError(t, err)
		testkit.NoError(t, errors.Join(iotest.TestReader(io.NewSectionReader(f, 0, size), []byte("stored")), f.Close()))
	}
	testkit.Equal(t, testkit.Holding(path), 0)

	var ledger testkit.Ledger
	stream := source.Opener("pipe", func() (io.ReadCloser, error) {
		return struct {
			io.Reader
			io.Closer
		}{begun, testkit.Closer(ledger.Open())}, nil
	})
	for _, in := range []source.Input{stream, source.Reader(iotest.HalfReader(begun))} {
		_, _, err := in.OpenAt()
		testkit.Says(t, err, in.Name(), "is a stream", "source.File")
	}
	folder := testkit.Must(os.Open(t.TempDir()))
	for _, in := range []source.Input{source.File(folder.Name()), source.Reader(folder), source.FS(fstest.MapFS{"in/a": {}}, "in")} {
		_, _, err := in.OpenAt()
		testkit.Says(t, err, in.Name(), "is a folder")
	}
	testkit.NoError(t, folder.Close())
	testkit.Equal(t, ledger.Count(), 0)
	_, _, err := source.File(path + "x").OpenAt()
	testkit.Is(t, err, fs.ErrNotExist)
	_, _, err = source.File(testkit.File(t, "in.gz", testkit.Gzip("stored"))).OpenAt()
	testkit.Says(t, err, "in.gz", "is compressed", "decompress it")
}

func TestFormatsThatAreNotTextAreNamed(t *testing.T) {
	bz2 := string(testkit.Must(os.ReadFile("testdata/app-3.log.bz2")))
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	testkit.Must(io.WriteString(testkit.Must(w.Create("in.txt")), "zip\n"))
	testkit.NoError(t, w.Close())
	for content, says := range map[string][]string{
		bz2: {"bzip2", ".bz2"}, archive.String(): {"zip", "source.FS"}, "\x28\xb5\x2f\xfd\n": {"zstd", "Decompress"},
		"\xfd7zXZ\x00\x00": {"xz", "Decompress"}, "PAR1\x15\x04": {"Parquet"},
	} {
		path := testkit.File(t, "in", content)
		for _, in := range []source.Input{source.File(path), source.File(path).Encoding(charmap.Windows1252), source.Text(testkit.Gzip(content)).Gzip()} {
			testkit.Says(t, testkit.Err(xf.Fold(t.Context(), linesOf(in), xf.Identity[string](), rf.Count[string]())), says...)
		}
	}
	gives(t, linesOf(source.File(testkit.File(t, "in.BZ2", bz2))), "bzip2")
	gives(t, linesOf(source.FS(testkit.Must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))), "in.txt")), "zip")
	gives(t, linesOf(source.Text("PAR1\nBZh9\nPK")), "PAR1", "BZh9", "PK")
	gives(t, linesOf(source.Text("PK")), "PK")

	var ledger testkit.Ledger
	gives(t, linesOf(source.File(testkit.File(t, "in.gz", bz2)).Decompress(func(r io.Reader) (io.ReadCloser, error) {
		return struct {
			io.Reader
			io.Closer
		}{bzip2.NewReader(r), testkit.Closer(ledger.Open())}, nil
	})), "bzip2")
	testkit.Equal(t, ledger.Count(), 0)
}

func TestZerosAfterGzipArePadding(t *testing.T) {
	zeros := strings.Repeat("\x00", 5000)
	gives(t, linesOf(source.Text(testkit.Gzip("a\n")+zeros+testkit.Gzip("b\n")+zeros).Gzip()), "a", "b")
	testkit.Says(t, testkit.Err(source.Collect(linesOf(source.Text(testkit.Gzip("a\n")+zeros+"other text").Gzip()))), "gzip")
}

func TestBrokenInputs(t *testing.T) {
	_, err := source.Collect(source.Lines(source.File("no/such/file")))
	at(t, err, 0, "")
	testkit.Is(t, err, fs.ErrNotExist)

	zipped := testkit.Gzip("a\nb\n")
	testkit.Says(t, testkit.Err(source.Collect(source.Lines(source.File(testkit.File(t, "a.txt", zipped))))), "Gzip()")
	for size := range len(zipped) {
		testkit.Is(t, testkit.Err(source.Collect(source.Lines(source.Text(zipped[:size]).Gzip()))), io.ErrUnexpectedEOF, "compressed data is cut short")
	}

	cut := source.Reader(io.MultiReader(strings.NewReader("whole\nbro"), iotest.ErrReader(testkit.ErrBoom)))
	got, err := testkit.Pull[string](source.Lines(cut).Pull())
	testkit.Equal(t, got, []string{"whole"})
	testkit.Is(t, err, testkit.ErrBoom, "reader:2:")
	testkit.Is(t, testkit.Err(source.Collect(source.Lines(cut))), source.ErrConsumed)
}

func TestFilesCloseOnEveryExit(t *testing.T) {
	path := testkit.File(t, "a.txt", "1\n2\n3\n")
	for _, run := range ways(source.JSONLines[int](source.File(path))) {
		testkit.EveryExit(t, func() int { return testkit.Holding(path) }, run)
	}
}

func TestProgressCountsStoredBytes(t *testing.T) {
	content := "\uFEFF" + strings.Repeat("line\n", 50_000)
	for name, stored := range map[string]string{"a.txt": content, "a.gz": testkit.Gzip(content)} {
		var last []int64
		in := source.File(testkit.File(t, name, stored)).Progress(func(read, total int64) { last = []int64{read, total} })
		for _, run := range ways(source.Lines(in)) {
			last = nil
			testkit.NoError(t, run(func() error { return nil }))
			testkit.Equal(t, last, []int64{int64(len(stored)), int64(len(stored))})
		}
	}
}

func TestARunOfNULsIsNotCalledUTF16(t *testing.T) {
	for _, content := range []string{"\x00\x001\n2\n", strings.Repeat("\x00", 5000) + "1\n2\n", "1\n2\x00\x00\x00\x00"} {
		_, err := source.Collect(source.JSONLines[int](source.Text(content)))
		testkit.Says(t, err, "run of NUL bytes", "remove them")
		testkit.Equal(t, strings.Contains(err.Error(), "UTF-16"), false)
		gives(t, source.JSONLines[int](source.Text(strings.ReplaceAll(content, "\x00", ""))), 1, 2)
	}
}
