package main

import (
	"io"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

var budget = spill.Memory(64 << 20)

// sortBy returns the job that sorts the rows of a file.
func sortBy[K any](key func(table.Row) (K, error)) job {
	return func(path string, out io.Writer) error {
		_, err := rf.Reduce(spill.SortBy(table.Rows(source.File(path)), key, budget), table.Write(out))
		return err
	}
}

func user(row table.Row) (string, error)  { return row.Get("user"), nil }
func amount(row table.Row) (int64, error) { return row.Int("amount") }

// joinOneKey joins one row to every row of a file, which makes one key larger than the budget.
func joinOneKey(path string, out io.Writer) error {
	same := func(table.Row) (int, error) { return 0, nil }
	pairs := spill.Join(merge.Inner, source.Of(table.Row{}), table.Rows(source.File(path)), same, same, budget)
	_, err := xf.Transduce(pairs, xf.Map(func(p merge.Pair[table.Row, table.Row]) table.Row { return p.Right }), table.Write(out))
	return err
}
