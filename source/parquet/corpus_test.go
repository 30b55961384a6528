package parquet_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// corpus returns the folder of github.com/apache/parquet-testing's files, beside each of which are the rows that pyarrow reads.
func corpus(t *testing.T) string {
	root := os.Getenv("TRANSDUCE_CORPUS")
	if root == "" {
		t.Skip("TRANSDUCE_CORPUS is not set")
	}
	return filepath.Join(root, "parquet-testing")
}

// A schema is the elements of a footer that are still to be made into Go types.
type schema []format.SchemaElement

// field takes an element, and returns its type as the field of a struct.
func (s *schema) field() string {
	if (*s)[0].RepetitionType.V == format.Repeated {
		return "[]" + s.one()
	}
	return s.one()
}

// one takes an element, and returns the type of one occurrence. A map is a list of pairs, as in pyarrow's rows.
func (s *schema) one() string {
	e := (*s)[0]
	*s = (*s)[1:]
	is := func(converted deprecated.ConvertedType) bool {
		return e.ConvertedType.Valid && e.ConvertedType.V == converted
	}
	_, isFloat16 := e.LogicalType.Value.(*format.Float16Type)
	_, isTimestamp := e.LogicalType.Value.(*format.TimestampType)
	switch {
	case is(deprecated.List) || is(deprecated.Map):
		if repeated := (*s)[0]; repeated.NumChildren.V == 1 && repeated.Name != "array" {
			*s = (*s)[1:]
		}
		return "[]" + s.one()
	case e.NumChildren.V > 0:
		var fields strings.Builder
		for i := range e.NumChildren.V {
			name := (*s)[0].Name
			fmt.Fprintf(&fields, "F%d %s `parquet:%q`;", i, s.field(), name)
		}
		return "*struct{" + fields.String() + "}"
	case is(deprecated.UTF8):
		return "*string"
	case is(deprecated.Decimal):
		return "*decimal"
	case isTimestamp || is(deprecated.TimestampMillis) || is(deprecated.TimestampMicros) || is(deprecated.Date) || e.Type.V == format.Int96:
		return "*timestamp"
	case isFloat16 || e.Type.V == format.Float || e.Type.V == format.Double:
		return "*float64"
	case is(deprecated.Uint64):
		return "*uint64"
	case e.Type.V == format.Int32 || e.Type.V == format.Int64:
		return "*int64"
	case e.Type.V == format.Boolean:
		return "*bool"
	}
	return "[]byte"
}

// jsonValues decodes JSON, and keeps every digit of its numbers.
func jsonValues(text []byte) []any {
	decoder, all := json.NewDecoder(bytes.NewReader(text)), []any{}
	for decoder.UseNumber(); ; {
		var v any
		if err := decoder.Decode(&v); err == io.EOF {
			return all
		} else {
			all = append(all, must(v, err))
		}
	}
}

var sameNumber = cmp.Comparer(func(a, b json.Number) bool {
	return a == b || strings.ContainsAny(string(a+b), ".e") && must(a.Float64()) == must(b.Float64())
})

// Each file needs a struct of its own, so this writes and runs a program that has them.
func TestPublicFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a large program")
	}
	paths, dir := must(filepath.Glob(filepath.Join(corpus(t), "*.parquet"))), t.TempDir()
	calls := "package main\nfunc init() {\n"
	for _, path := range paths {
		_, meta := cutFooter(string(must(os.ReadFile(path))))
		calls += fmt.Sprintf("read[%s](%q)\n", strings.TrimPrefix(new(schema(meta.Schema)).one(), "*"), path)
	}
	must(0, os.WriteFile(filepath.Join(dir, "calls.go"), []byte(calls+"}\n"), 0o666))
	must(0, os.CopyFS(dir, os.DirFS("testdata/corpus")))
	cmd := exec.Command("go", "run", "-gcflags=-N -l", filepath.Join(dir, "main.go"), filepath.Join(dir, "calls.go"))
	cmd.Stderr = t.Output()
	got := jsonValues(must(cmd.Output()))[0].(map[string]any)
	if len(got) < 53 {
		t.Errorf("only %d files were read", len(got))
	}
	for _, path := range paths {
		want := jsonValues(must(os.ReadFile(strings.TrimSuffix(path, "parquet") + "jsonl")))
		if filepath.Base(path) == "int96_from_spark.parquet" { // which pyarrow misreads; this is from the notes beside the file
			want[5] = map[string]any{"a": "290000-12-30T23:00:00Z"}
		}
		if diff := cmp.Diff(any(want), got[path], sameNumber); diff != "" {
			t.Errorf("%s (-want +got):\n%.1000s", filepath.Base(path), diff)
		}
	}
}

func TestMapsFromImpala(t *testing.T) {
	type row struct {
		Map  map[string]int   `parquet:"int_map,optional"`
		Maps []map[string]int `parquet:"int_map_array,optional"`
	}
	holds(t, source.File(filepath.Join(corpus(t), "nonnullable.impala.parquet")), row{map[string]int{"k1": -1}, []map[string]int{{}, {"k1": 1}, {}, {}}})
	holds(t, source.File(filepath.Join(corpus(t), "nullable.impala.parquet")),
		row{map[string]int{"k1": 1, "k2": 100}, []map[string]int{{"k1": 1}}},
		row{map[string]int{"k1": 2, "k2": 0}, []map[string]int{{"k3": 0, "k1": 1}, nil, {}}},
		row{map[string]int{}, []map[string]int{nil, nil}}, row{map[string]int{}, []map[string]int{}},
		row{Map: map[string]int{}}, row{}, row{Map: map[string]int{"k1": 0, "k3": 0}})
}

func TestAPublicEncryptedFileIsCalledThat(t *testing.T) {
	_, err := read[struct{ A int }](source.File(filepath.Join(corpus(t), "uniform_encryption.parquet.encrypted")))
	says(t, err, "it is encrypted", "without encryption")
}
