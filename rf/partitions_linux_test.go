package rf_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func limitDescriptors(t *testing.T) {
	var old syscall.Rlimit
	testkit.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old))
	testkit.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: old.Max}))
	t.Cleanup(func() { testkit.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old)) })
}

// crowdOut begins so many files that no later one is kept open.
func crowdOut(t *testing.T) {
	limitDescriptors(t)
	dir := t.TempDir()
	for i := range 256 {
		run := jsonTo(fmt.Sprint(dir, "/", i)).Start()
		t.Cleanup(func() { testkit.NoError(t, run.Close()) })
	}
}

func TestRouteWritesMoreFilesThanThereAreDescriptors(t *testing.T) {
	limitDescriptors(t)
	type row struct {
		ID   int
		Text string
	}
	keys := testkit.Size(2000, 260)
	var rows []row
	want := make([][]row, keys)
	for _, id := range rand.New(rand.NewPCG(1, 2)).Perm(6 * keys) {
		r := row{id, "short"}
		if id%keys%50 == 0 { // so that it is written during the run
			r.Text = strings.Repeat("long", 20_000)
		}
		rows, want[id%keys] = append(rows, r), append(want[id%keys], r)
	}
	for _, name := range []string{"part.csv", "part.csv.gz"} {
		for _, folded := range []bool{false, true} {
			dir := t.TempDir()
			path := func(key int) string { return fmt.Sprint(dir, "/lake/key=", key, "/", name) }
			route := rf.Route(func(r row) int { return r.ID % keys }, func(key int) rf.Reducer[row, int] {
				return rf.ToFile(path(key), func(w io.Writer) rf.Reducer[row, int] { return table.WriteStructs[row](w) })
			})
			run := func(atLast error) error {
				check := xf.TryMap(func(r row) (row, error) { return r, map[int]error{rows[len(rows)-1].ID: atLast}[r.ID] })
				if folded {
					return testkit.Err(xf.Fold(t.Context(), source.Slice(rows), check, rf.InOrder(route)))
				}
				return testkit.Err(xf.Transduce(source.Slice(rows), check, route))
			}
			testkit.Same(t, run(testkit.ErrBoom), testkit.ErrBoom)
			testkit.Equal(t, below(dir), nil)
			testkit.NoError(t, run(nil))
			testkit.Equal(t, len(below(dir)), 1+2*keys)
			testkit.Equal(t, testkit.Holding(dir), 0)
			for key := range keys {
				testkit.Equal(t, testkit.Must(source.Collect(table.Structs[row](source.File(path(key))))), want[key])
			}
		}
	}
}

func TestPermissionsThatForbidReopeningComeLast(t *testing.T) {
	crowdOut(t)
	t.Chdir(t.TempDir())
	testkit.Rewrite(t, "shared", "old")
	if err := errors.Join(os.Chown(".", stranger, -1), os.Chown("shared", 1234, os.Getegid()), os.Chmod("shared", 0o460)); err != nil {
		t.Skip(err)
	}
	defer syscall.Umask(syscall.Umask(0o227))
	testkit.NoError(t, syscall.Seteuid(stranger))
	write := func(name string) error { return testkit.Err(rf.Reduce(source.Range(0, 10_000), jsonTo(name))) }
	testkit.NoError(t, errors.Join(write("shared"), write("new"), syscall.Seteuid(0)))
	for name, mode := range map[string]fs.FileMode{"shared": 0o460, "new": 0o440} {
		testkit.Equal(t, testkit.Must(os.Stat(name)).Mode(), mode)
		testkit.Equal(t, strings.Count(content(name), "\n"), 10_000)
	}
}

func TestNoFileIsReplacedIfAHiddenOneIsLost(t *testing.T) {
	bystander := testkit.File(t, "bystander", "")
	for _, keptOpen := range []bool{true, false} {
		if !keptOpen {
			crowdOut(t)
		}
		for _, inItsPlace := range []func(hidden string) error{
			func(string) error { return nil },
			func(hidden string) error { return os.WriteFile(hidden, []byte("other"), 0o600) },
			func(hidden string) error { return os.Symlink(bystander, hidden) },
			func(hidden string) error { return os.Link(bystander, hidden) },
			func(hidden string) error { return syscall.Mkfifo(hidden, 0o600) },
		} {
			a, b := testkit.File(t, "a", "old"), testkit.File(t, "b", "old")
			replace := rf.Each(func(int) error {
				hidden := testkit.Must(filepath.Glob(filepath.Dir(b) + "/.transduce-*"))[0]
				return errors.Join(os.Remove(hidden), inItsPlace(hidden))
			})
			testkit.Says(t, runOn(pair(pair(jsonTo(a), jsonTo(b)), replace), 1), "writing "+b)
			testkit.Equal(t, content(a)+content(b)+content(bystander), "oldold")
			testkit.Equal(t, append(below(filepath.Dir(a)), below(filepath.Dir(b))...), []string{"a", "b"})
		}
	}
}
