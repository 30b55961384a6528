package parquet_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func says(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(err), phrase) {
			t.Errorf("got error %v, want one that says %q", err, phrase)
		}
	}
}

func panics(t *testing.T, f func(), phrases ...string) {
	t.Helper()
	defer func() { t.Helper(); says(t, fmt.Errorf("%v", recover()), phrases...) }()
	f()
}

func equal[T any](t *testing.T, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func duckdb(t *testing.T, query string) string {
	t.Helper()
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	out, err := exec.Command("duckdb", "-csv", "-c", query).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", query, err, out)
	}
	return string(out)
}

func written[T any](all ...T) (string, error) {
	var out strings.Builder
	_, err := rf.Reduce(source.Slice(all), parquet.Write[T](&out))
	return out.String(), err
}

// saved returns the path of a new file with the given contents.
func saved(t *testing.T, contents string) string {
	path := filepath.Join(t.TempDir(), "data.parquet")
	must(0, os.WriteFile(path, []byte(contents), 0o666))
	return path
}

func read[T any](in source.Input) (rows []T, _ error) {
	for row, err := range parquet.Structs[T](in).All() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func holds[T any](t *testing.T, in source.Input, want ...T) {
	t.Helper()
	got, err := read[T](in)
	if err != nil {
		t.Error(err)
		return
	}
	equal(t, got, want)
}

// cutFooter returns what precedes the footer of a file, and that footer.
func cutFooter(file string) (pages string, meta *format.FileMetaData) {
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32([]byte(file[end:])))
	meta = new(format.FileMetaData)
	return file[:start], must(meta, thrift.Unmarshal(new(thrift.CompactProtocol), []byte(file[start:end]), meta))
}

func joinFooter(pages string, meta *format.FileMetaData) string {
	footer := must(thrift.Marshal(new(thrift.CompactProtocol), meta))
	return pages + string(binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))) + "PAR1"
}

// withFooter returns a file with its footer changed.
func withFooter(file string, change func(*format.FileMetaData)) string {
	pages, meta := cutFooter(file)
	change(meta)
	return joinFooter(pages, meta)
}
