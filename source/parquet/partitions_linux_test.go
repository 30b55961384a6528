package parquet_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

func TestRouteWritesMoreFilesThanThereAreDescriptors(t *testing.T) {
	keys := 300
	if os.Getenv("TRANSDUCE_LONG") == "1" {
		keys = 2000
	}
	var old syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old))
	must(0, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: old.Max}))
	defer func() { must(0, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old)) }()

	var notes []note
	want := make([][]note, keys)
	for _, id := range rand.New(rand.NewPCG(1, 2)).Perm(5 * keys) {
		n := note{id, fmt.Sprint("note ", id)}
		notes, want[id%keys] = append(notes, n), append(want[id%keys], n)
	}
	path := func(dir string, key int) string { return fmt.Sprint(dir, "/key=", key, "/part.parquet") }
	route := func(dir string) rf.Reducer[note, map[int]int] {
		return rf.Route(func(n note) int { return n.ID % keys }, func(key int) rf.Reducer[note, int] {
			return rf.ToFile(path(dir, key), parquet.Write[note])
		})
	}
	serial, folded := t.TempDir(), t.TempDir()
	_, err := xf.Fold(t.Context(), source.Slice(append(notes, note{0, "\xff"})), xf.Identity[note](), rf.InOrder(route(folded)))
	says(t, err, "UTF-8")
	equal(t, len(must(os.ReadDir(folded))), 0)

	must(rf.Reduce(source.Slice(notes), route(serial)))
	must(xf.Fold(t.Context(), source.Slice(notes), xf.Identity[note](), rf.InOrder(route(folded))))
	for key := range keys {
		equal(t, must(source.Collect(parquet.Structs[note](source.File(path(serial, key))))), want[key])
		equal(t, must(os.ReadFile(path(folded, key))), must(os.ReadFile(path(serial, key))))
	}
}
