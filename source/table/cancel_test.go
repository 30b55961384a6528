package table_test

import (
	"context"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A part skims the rows before it to learn where it starts. One of those is too
// long here, so the part's error tells whether it has skimmed them.
func TestCancelledPartDoesNotSkimToItsStart(t *testing.T) {
	path := testkit.File(t, "rows.csv", "a,b\n1,2\n\""+strings.Repeat("x", 200)+"\",2\n"+strings.Repeat("1,2\n", 200))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// The stage starts after the part has begun, and before the file is opened.
	secondPart := func(onStart func()) error {
		stage := xf.New(func() xf.Machine[table.Row, int] {
			onStart()
			return xf.Machine[table.Row, int]{Step: func(row table.Row) (int, bool, error) { return row.Line(), true, nil }}
		}).Stateless()
		src := source.WithContext(ctx, source.Through(table.Rows(source.File(path), table.MaxRowBytes(50)), stage))
		parts := testkit.Must(src.(rf.Splitter[int]).Split(2))
		testkit.Equal(t, len(parts), 2)
		return parts[1].Reduce(func(int) error { return nil })
	}
	testkit.Says(t, secondPart(func() {}), "rows.csv:3:", "MaxRowBytes")
	testkit.Is(t, secondPart(cancel), context.Canceled)
	testkit.Equal(t, testkit.Holding(path), 0)
}

func TestCancellationIsSeenAmongRecordsThatAreNotRows(t *testing.T) {
	const size = 8 << 20
	for _, top := range []string{"", "a,b\n", "a\n"} {
		for _, filler := range []string{"\n", "#\n", ",\n"} {
			ctx, cancel := context.WithCancel(t.Context())
			var read int64
			in := source.Text(top + strings.Repeat(filler, size/len(filler))).Progress(func(n, _ int64) {
				if read = n; n > 200_000 {
					cancel()
				}
			})
			_, err := xf.TransduceContext(ctx, table.Rows(in, table.Comment("#")), xf.Identity[table.Row](), rf.Count[table.Row]())
			if cancel(); err != context.Canceled || read > 400_000 {
				t.Errorf("%q and then %q: got %v after %d bytes", top, filler, err, read)
			}
		}
	}
}
