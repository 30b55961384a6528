package parquet_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

func TestCheckedNamesTheRow(t *testing.T) {
	rows := make([]id, 2000)
	var want []string
	for i := range rows {
		if rows[i].ID = int64(i + 1); i >= 300 && (i+1)%3 == 0 {
			want = append(want, fmt.Sprintf("remote.parquet:%d: %[1]d is refused", i+1))
		}
	}
	in := remote(inGroups(rows[:700], rows[700:]), func(_, _ int64) error { return nil })
	checked := source.Checked(parquet.Where[id](parquet.AtLeast("id", 301))(in), func(r id) error {
		if r.ID%3 == 0 {
			return errors.New(fmt.Sprint(r.ID, " is refused"))
		}
		return nil
	})
	bad := xf.Keep(func(r source.Result[id]) (string, bool) { return fmt.Sprint(r.Err), r.Err != nil })
	equal(t, must(xf.Into(checked, bad)), want)
	equal(t, must(xf.Fold(t.Context(), checked, bad, rf.Collect[string]())), want)
}
