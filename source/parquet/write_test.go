package parquet_test

import (
	"encoding/hex"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
)

// hasBounds checks the min and max of the only column, in hex, with values in both orders and with a dictionary.
func hasBounds[T any](t *testing.T, least, greatest string, values ...T) {
	t.Helper()
	reversed := slices.Clone(values)
	slices.Reverse(reversed)
	for _, rows := range [][]T{values, reversed, slices.Repeat(values, 100)} {
		_, meta := cutFooter(must(written(rows...)))
		stats := meta.RowGroups[0].Columns[0].MetaData.Statistics
		equal(t, []string{hex.EncodeToString(stats.MinValue), hex.EncodeToString(stats.MaxValue)}, []string{least, greatest})
	}
}

func TestBoundsOfIntegers(t *testing.T) {
	hasBounds(t, "01000000", "ffffffff", []struct{ V uint32 }{{256}, {1 << 31}, {1}, {math.MaxUint32}, {math.MaxInt32}}...)
	hasBounds(t, "0100000000000000", "ffffffffffffffff", []struct{ V uint64 }{{256}, {1 << 63}, {1}, {math.MaxUint64}, {math.MaxInt64}}...)
	hasBounds(t, "00000080", "00010000", []struct{ V int32 }{{-1}, {256}, {math.MinInt32}, {1}}...)
}

func TestBoundsOfDecimalsWith38Digits(t *testing.T) {
	type row struct {
		V string `parquet:",decimal(0:38)"`
	}
	most := strings.Repeat("9", 38)
	hasBounds(t, "b4c4b357a5793b85f675ddc000000001", "4b3b4ca85a86c47a098a223fffffffff", row{"0"}, row{most}, row{"-1"}, row{"-" + most}, row{"1"})
	// These differ only after their first byte, and some only in their lower half.
	hasBounds(t, "0000000000000000000000000000007f", "00000000000000010000000000000000", row{"128"}, row{"18446744073709551616"}, row{"127"}, row{"256"})
	hasBounds(t, "fffffffffffffffffffffffffffffeff", "ffffffffffffffffffffffffffffffff", row{"-128"}, row{"-1"}, row{"-257"}, row{"-129"})
}

// A shortWriter leaves out the last byte of one call, with no error.
type shortWriter struct{ calls, short int }

func (w *shortWriter) Write(data []byte) (int, error) {
	if w.calls++; w.calls == w.short {
		return len(data) - 1, nil
	}
	return len(data), nil
}

func TestEveryShortWriteFails(t *testing.T) {
	var whole shortWriter
	must(rf.Reduce(source.Slice(samples), parquet.Write[everything](&whole)))
	if whole.calls < 3 {
		t.Fatalf("got %d writes, want some for the start, the columns and the footer", whole.calls)
	}
	for call := range whole.calls {
		if _, err := rf.Reduce(source.Slice(samples), parquet.Write[everything](&shortWriter{short: call + 1})); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("write %d of %d was short, and the run gave %v", call+1, whole.calls, err)
		}
	}
}
