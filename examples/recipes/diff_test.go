package recipes_test

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// byID returns the rows of a snapshot of any size in order of id. It fails if two have one id, since a join would pair each with each.
func byID(in source.Input) source.Source[lo.Entry[string, table.Row]] {
	id := func(row table.Row) (string, error) { return row.Get("id"), nil }
	only := rf.Try(func() table.Row { return table.Row{} }, func(first, row table.Row) (table.Row, error) {
		if first.Len() > 0 {
			return row, &source.Error{Name: row.File(), Line: row.Line(), Err: fmt.Errorf("line %d has this id too", first.Line())}
		}
		return row, nil
	})
	return spill.GroupBy(table.Rows(in, table.Require("id")), id, only)
}

// differences describes how two snapshots differ, apart from when each was exported.
func differences(old, fresh source.Input) ([]string, error) {
	type entry = lo.Entry[string, table.Row]
	id := func(e entry) string { return e.Key }
	return xf.Into(merge.Join(merge.Full, byID(old), byID(fresh), id, id), xf.Keep(func(p merge.Pair[entry, entry]) (string, bool) {
		before, after := p.Left.Value.Without("exported"), p.Right.Value.Without("exported")
		switch {
		case !p.HasLeft:
			return fmt.Sprint("added ", after), true
		case !p.HasRight:
			return fmt.Sprint("removed ", before), true
		}
		return fmt.Sprint("changed ", before, " to ", after), !before.Equal(after)
	}))
}

// The difference of two snapshots that have the same columns, with their rows in any order.
func Example_diff() {
	monday := source.Text("id,city,exported\n3,Pune,Mon\n1,Oslo,Mon\n2,Lima,Mon\n") // or source.File("monday.csv")
	changes, err := differences(monday, source.Text("id,city,exported\n4,Riga,Tue\n2,Cusco,Tue\n1,Oslo,Tue\n"))
	for _, change := range changes {
		fmt.Println(change)
	}
	fmt.Println(err)
	fmt.Println(differences(monday, source.Text("id,city,exported\n1,Oslo,Tue\n1,Bergen,Tue\n")))
	// Output:
	// changed {id:2 city:Lima} to {id:2 city:Cusco}
	// removed {id:3 city:Pune}
	// added {id:4 city:Riga}
	// <nil>
	// [] group 1: text:3: line 2 has this id too
}
