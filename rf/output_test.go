package rf_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestUsingIsOKOnlyIfTheWholeRunIs(t *testing.T) {
	var ends string
	using := func(name string, r rf.Reducer[int, int], endErr error) rf.Reducer[int, int] {
		return rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
			return r, func(ok bool) error { ends += fmt.Sprint(name, ":", ok, " "); return endErr }, nil
		})
	}
	count, empty := rf.Count[int](), xf.Before(xf.Filter(func(int) bool { return false }), rf.Max[int]())
	both := func(a, b rf.Reducer[int, int]) rf.Reducer[int, int] {
		return rf.Finish(rf.Both(a, b), func(lo.Tuple2[int, int]) int { return 1 })
	}
	failing := rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) { return count, nil, io.EOF })
	for _, tc := range []struct {
		reason string
		r      rf.Reducer[int, int]
		want   string
		err    error
	}{
		{"success", both(using("a", count, nil), using("b", rf.First[int](), nil)), "a:true b:true ", nil},
		{"a later sibling has no result", both(using("a", count, nil), empty), "a:false ", rf.ErrEmpty},
		{"the first cannot commit", both(using("a", count, io.EOF), using("b", count, nil)), "a:true b:false ", io.EOF},
		{"the inner one cannot commit", using("out", using("in", count, io.EOF), nil), "in:true out:false ", io.EOF},
		{"the second cannot open", both(using("a", count, nil), failing), "a:false ", io.EOF},
		{"it was never flushed", rf.OrElse(both(empty, using("a", count, nil)), 0), "a:false ", rf.ErrEmpty},
		{"its result is made up", rf.OrElse(using("a", empty, nil), 0), "a:false ", nil},
		{"a later group has no result", rf.Finish(rf.Route(odd, func(odd bool) rf.Reducer[int, int] {
			return map[bool]rf.Reducer[int, int]{true: using("a", count, nil), false: empty}[odd]
		}), func(map[bool]int) int { return 1 }), "a:false ", rf.ErrEmpty},
	} {
		ends = ""
		if _, err := rf.Reduce(source.Slice(digits), tc.r); ends != tc.want || !errors.Is(err, tc.err) {
			t.Errorf("%s: got %q and %v, want %q and %v", tc.reason, ends, err, tc.want, tc.err)
		}
	}
	testkit.Same(t, testkit.Err(rf.Reduce(source.Of[int](), failing)), io.EOF)
	testkit.Same(t, testkit.Err(xf.Fold(t.Context(), source.Of(1), xf.Identity[int](), failing)), io.EOF)
}

func TestUsingEndsOnEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		held := rf.Using(func() (r rf.Reducer[int, int], _ func(bool) error, _ error) {
			if err := trip(); err != nil && err != rf.ErrStop {
				return r, nil, err
			}
			release := ledger.Open()
			return rf.Each(func(int) error { return trip() }), func(bool) error { return release() }, nil
		})
		return testkit.Err(rf.Reduce(source.Slice(digits), rf.Both(held, rf.Route(mod3, func(int) rf.Reducer[int, int] { return held }))))
	})
}

func names(t *testing.T, dir string) (all []string) {
	for _, entry := range testkit.Must(os.ReadDir(dir)) {
		all = append(all, entry.Name())
	}
	return all
}

func TestToFileLeavesTheOldFileUnlessTheRunSucceeds(t *testing.T) {
	path := testkit.File(t, "out.jsonl", "old")
	save := rf.ToFile(path, rf.WriteJSONLines[int])
	ctx, cancel := context.WithCancel(t.Context())
	for _, end := range []func() error{
		func() error { return testkit.ErrBoom },
		func() error { panic(testkit.ErrBoom) },
		func() error { cancel(); return nil },
	} {
		var err error
		late := xf.Check(func(v int) error {
			if v == 9999 {
				return end()
			}
			return nil
		})
		if panicked := testkit.Panic(func() { _, err = xf.TransduceContext(ctx, source.Range(0, 10_000), late, save) }); err == nil && panicked == nil {
			t.Fatal("the run succeeded")
		}
		testkit.Equal(t, string(testkit.Must(os.ReadFile(path))), "old")
		testkit.Equal(t, names(t, filepath.Dir(path)), []string{"out.jsonl"})
	}
	testkit.Is(t, testkit.Panic(func() {
		_, _ = rf.Reduce(source.Of(1), rf.ToFile(path, func(io.Writer) rf.Reducer[int, int] { panic(testkit.ErrBoom) }))
	}), testkit.ErrBoom)
	testkit.Equal(t, names(t, filepath.Dir(path)), []string{"out.jsonl"})
	testkit.Equal(t, testkit.Holding(filepath.Dir(path)), 0)
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(1), rf.ToFile(filepath.Join(path+"x", "y"), rf.WriteJSONLines[int]))), fs.ErrNotExist, "out.jsonlx")
}

func TestToFileReplacesItsOwnInputThroughALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	path := testkit.File(t, "data.gz", testkit.Gzip("1\n2\n"))
	link := filepath.Join(filepath.Dir(path), "link.gz")
	testkit.NoError(t, errors.Join(os.Chmod(path, 0o660), os.Symlink("data.gz", link)))
	numbers := source.JSONLines[int](source.File(path))
	testkit.Must(xf.Transduce(numbers, xf.Map(func(v int) int { return -v }), rf.ToFile(link, rf.WriteJSONLines[int])))
	testkit.Equal(t, testkit.Must(rf.Reduce(numbers, rf.Collect[int]())), []int{-1, -2})
	testkit.Equal(t, testkit.Must(os.Lstat(path)).Mode(), 0o660)
	testkit.Equal(t, testkit.Must(os.Readlink(link)), "data.gz")
}

func TestAFullDiskIsAnErrorEvenIfTheWriterIgnoresIt(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	careless := rf.ToFile("/dev/full", func(w io.Writer) rf.Reducer[int, int] {
		return rf.Each(func(v int) error { _, _ = fmt.Fprintln(w, v); return nil })
	})
	testkit.Is(t, testkit.Err(rf.Reduce(source.Range(0, 10_000), careless)), syscall.ENOSPC, "/dev/full")
}

func TestToFileDoesNotReplaceRedirectedOutput(t *testing.T) {
	path := testkit.File(t, "log", "old\n")
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	os.Stdout = testkit.Must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	link := filepath.Join(t.TempDir(), "stdout")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	testkit.Must(rf.Reduce(source.Of(1), rf.ToFile(link, rf.WriteJSONLines[int])))
	testkit.Must(fmt.Println("after"))
	testkit.NoError(t, os.Stdout.Close())
	testkit.Equal(t, string(testkit.Must(os.ReadFile(path))), "old\n1\nafter\n")
}
