package recipes_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-json"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// decodeJSON decodes each line that is not blank. Borrowed lines are safe here,
// because this Unmarshal copies its input. For the same reason, a kept string may
// keep a copy of its whole line alive.
//
// Unlike source.JSONLines, it refuses neither invalid UTF-8 nor a line of null.
func decodeJSON[T any]() xf.Transducer[[]byte, T] {
	return xf.Comp(
		xf.Filter(func(line []byte) bool { return len(bytes.TrimSpace(line)) > 0 }),
		xf.TryMap(func(line []byte) (v T, err error) {
			err = json.Unmarshal(line, &v)
			return v, err
		}))
}

type sale struct {
	City  string `json:"city"`
	Cents int    `json:"cents"`
}

var centsByCity = rf.GroupBy(func(s sale) string { return s.City }, rf.SumBy(func(s sale) int { return s.Cents }))

func Example_fastJSONLines() {
	in := source.Text(`{"city":"Oslo","cents":250}
{"city":"Lima","cents":100}

{"city":"Oslo","cents":50}
`)
	totals, err := xf.Fold(context.Background(), source.BorrowedLines(in), decodeJSON[sale](), centsByCity)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(totals)
	// Output: map[Lima:100 Oslo:300]
}

// salesFile writes n sales, and returns them with their file and its size.
func salesFile(t testing.TB, n int) (sales []sale, in source.Input, size int) {
	var text []byte
	for i := range n {
		s := sale{fmt.Sprint("city", i%400), i % 9973}
		sales = append(sales, s)
		text = fmt.Appendf(text, `{"id":%d,"day":"2026-01-31","city":%q,"item":"tea","cents":%d,"rate":0.25,"paid":true}`+"\n", i, s.City, s.Cents)
	}
	path := filepath.Join(t.TempDir(), "sales.jsonl")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return sales, source.File(path), len(text)
}

func TestDecodedValuesOutliveTheirBorrowedLines(t *testing.T) {
	want, in, _ := salesFile(t, 20_000)
	got, err := xf.Into(source.BorrowedLines(in), decodeJSON[sale]())
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d sales and the error %v, want %d and none", len(got), err, len(want))
	}
	for i, s := range got {
		if s != want[i] {
			t.Fatalf("line %d: got %v, want %v", i+1, s, want[i])
		}
	}
}

func BenchmarkJSONLines(b *testing.B) {
	_, in, size := salesFile(b, 200_000)
	b.Run("JSONLines", func(b *testing.B) { total(b, size, source.JSONLines[sale](in), xf.Chain[sale]()) })
	b.Run("goccy", func(b *testing.B) { total(b, size, source.BorrowedLines(in), decodeJSON[sale]()) })
}

func total[T any](b *testing.B, size int, src source.Source[T], t xf.Transducer[T, sale]) {
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		if totals, err := xf.Fold(b.Context(), src, t, centsByCity); err != nil || len(totals) != 400 {
			b.Fatalf("got %d cities and the error %v, want 400 and none", len(totals), err)
		}
	}
}
