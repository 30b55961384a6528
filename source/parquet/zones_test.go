package parquet_test

import (
	"testing"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/source/table"
)

func TestEqualTimesInTextAreOneKey(t *testing.T) {
	type text struct{ At, Stamp string }
	type row struct {
		At    time.Time
		Stamp stamp
	}
	var texts []text
	for _, offset := range []string{"+05:30", "Z", "+00:00", "+05:30"} {
		texts = append(texts, text{"2026-03-01T00:00:00" + offset, "2026-03-01T00:00:00" + offset})
	}
	rows, counts := parquet.Structs[row](source.Text(must(written(texts...)))), rf.Frequencies[row]()
	first := counts.Start()
	must(rf.Reduce(rows, rf.Each(first.Step)))
	second := must(counts.Resume(must(first.MarshalBinary())))
	must(rf.Reduce(rows, rf.Each(second.Step)))
	midnight := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	if got := must(second.Result()); len(got) != 2 || got[row{midnight, stamp{midnight}}] != 4 {
		t.Errorf("got %v, want two groups of 4", got)
	}
}

func TestATimeInTextIsIdenticalToThatOfATable(t *testing.T) {
	for _, text := range []string{"2026-03-01T00:00:00+05:30", "2026-03-01T00:00:00+00:00"} {
		got := must(read[struct{ At time.Time }](source.Text(must(written(struct{ At string }{text})))))
		if want := must(table.NewRow([]string{"at"}, []string{text}).Time("at")); !map[time.Time]bool{want: true}[got[0].At] {
			t.Errorf("%s is another key of a Go map than the same time from a table", text)
		}
	}
}
