package spill_test

import (
	"fmt"
	"log"
	"os"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// By city, and then from the most sold to the least.
func ExampleSortBy() {
	rows := table.Rows(source.Text("city,sold\nOslo,9\nLima,5\nOslo,10\n")) // or source.File(path)
	key := func(row table.Row) (lo.Tuple2[string, spill.Descending[int64]], error) {
		sold, err := row.Int("sold")
		return lo.T2(row.Get("city"), spill.Desc(sold)), err
	}
	sorted := spill.SortBy(rows, key, spill.Memory(64<<20), spill.Dir(os.TempDir()))
	if _, err := rf.Reduce(sorted, table.Write(os.Stdout)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// city,sold
	// Lima,5
	// Oslo,10
	// Oslo,9
}

func ExampleDistinctBy() {
	initial := func(word string) (byte, error) { return word[0], nil }
	fmt.Println(rf.Reduce(spill.DistinctBy(source.Of("pear", "fig", "plum"), initial), rf.Join(" ")))
	// Output: fig pear <nil>
}

func ExampleGroupBy() {
	length := func(word string) (int, error) { return len(word), nil }
	for group, err := range spill.GroupBy(source.Of("pear", "fig", "plum"), length, rf.Join("+")).All() {
		fmt.Println(group.Key, group.Value, err)
	}
	// Output:
	// 3 fig <nil>
	// 4 pear+plum <nil>
}

// Reconciling two exports that are in no order, on a key of two columns.
func ExampleJoin() {
	type payment struct {
		Account string
		Number  int
		Cents   int
	}
	ledger := table.Structs[payment](source.Text("account,number,cents\nB,1,70\nA,2,250\nA,1,100\n"))
	bank := table.Structs[payment](source.Text("Cents;Number;Account\n20;2;B\n100;1;A\n75;1;B\n"))

	key := func(p payment) (lo.Tuple2[string, int], error) { return lo.T2(p.Account, p.Number), nil }
	differences := xf.Keep(func(p merge.Pair[payment, payment]) (string, bool) {
		switch {
		case !p.HasRight:
			return fmt.Sprint(p.Left, " is not at the bank"), true
		case !p.HasLeft:
			return fmt.Sprint(p.Right, " is not in the ledger"), true
		}
		return fmt.Sprint(p.Left, " differs by ", p.Right.Cents-p.Left.Cents), p.Left != p.Right
	})
	report, err := xf.Transduce(spill.Join(merge.Full, ledger, bank, key, key), differences, rf.Join("\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
	// Output:
	// {A 2 250} is not at the bank
	// {B 1 70} differs by 5
	// {B 2 20} is not in the ledger
}
