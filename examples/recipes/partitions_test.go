package recipes_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

type visit struct {
	Customer string
	Page     string
}

// partition writes a file for each customer. It sorts the visits on disk, and so holds one writer at a time.
//
// Each file is put in place when its group ends. A failure of the input leaves none, since all of that is read first. After
// a later failure the earlier files stay. For all or nothing, write to a new folder and rename that afterwards.
func partition(visits source.Source[visit], folder string, opts ...spill.Option) (files int, err error) {
	customer := func(v visit) string { return v.Customer }
	// Route sees one key in each group, and is here to name the file after it.
	toFile := rf.Route(customer, func(customer string) rf.Reducer[visit, int] {
		path := filepath.Join(folder, "customer="+url.PathEscape(customer), "visits.csv.gz")
		return rf.ToFile(path, func(w io.Writer) rf.Reducer[visit, int] { return table.WriteStructs[visit](w) })
	})
	groups := spill.GroupBy(visits, func(v visit) (string, error) { return customer(v), nil }, toFile, opts...)
	return rf.Reduce(groups, rf.Count[lo.Entry[string, map[string]int]]())
}

// More partitions than fit in memory.
func Example_partitions() {
	folder := lo.Must(os.MkdirTemp("", "lake"))
	defer func() { _ = os.RemoveAll(folder) }()

	fmt.Println(partition(table.Structs[visit](source.Text("customer,page\nbo,/\nann,/shop\nbo,/cart\n")), folder))
	for _, name := range lo.Must(fs.Glob(os.DirFS(folder), "*/*")) {
		fmt.Println(name, lo.Must(source.Collect(table.Structs[visit](source.File(filepath.Join(folder, name))))))
	}
	// Output:
	// 2 <nil>
	// customer=ann/visits.csv.gz [{ann /shop}]
	// customer=bo/visits.csv.gz [{bo /} {bo /cart}]
}

func TestPartitionsThatSpillKeepTheOrderOfTheirRows(t *testing.T) {
	const customers = 20
	folder, visits := t.TempDir(), lo.Times(60_000, func(i int) visit { return visit{fmt.Sprint(i % customers), fmt.Sprintf("/%040d", i)} })
	testkit.Equal(t, testkit.Must(partition(source.Slice(visits), folder, spill.Memory(1<<20))), customers)
	for customer, want := range lo.GroupBy(visits, func(v visit) string { return v.Customer }) {
		path := filepath.Join(folder, "customer="+customer, "visits.csv.gz")
		testkit.Equal(t, testkit.Must(source.Collect(table.Structs[visit](source.File(path)))), want)
	}
}

func TestPartitionsCommitOneByOne(t *testing.T) {
	for last, want := range map[string][]string{
		"too,many,fields":               nil,
		strings.Repeat("z", 300) + ",/": {"customer=ann"}, // too long for the name of a folder
	} {
		folder := t.TempDir()
		if _, err := partition(table.Structs[visit](source.Text("customer,page\nann,/\n"+last+"\n")), folder); err == nil {
			t.Fatalf("the row %q did not fail the run", last)
		}
		testkit.Equal(t, testkit.Must(fs.Glob(os.DirFS(folder), "*")), want)
	}
}
