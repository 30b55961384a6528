package rf_test

import (
	"archive/zip"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestOneFileNamedTwiceFailsBeforeAnyIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.NoError(t, os.MkdirAll("sub/deep", 0o700))
	if err := errors.Join(os.Symlink("out", "link"), os.Symlink(".", "here"), os.Symlink("sub/deep", "down")); err != nil {
		t.Skip(err)
	}
	spellings := []string{"out", "./out", "sub/../out", "link", "here/out", testkit.Must(filepath.Abs("out"))}
	if filepath.Separator == '/' {
		spellings = append(spellings, "down/../../out")
	}
	testkit.Rewrite(t, "other", "old")
	for range 2 { // without the file, and then with it
		before := names(t, ".")
		for _, spelling := range spellings {
			for _, r := range []counter{
				pair(jsonTo("other"), pair(jsonTo("out"), jsonTo(spelling))),
				routes(jsonTo("other"), jsonTo("out"), jsonTo(spelling)),
				rf.ToFile(spelling, func(io.Writer) counter { return jsonTo("out") }),
			} {
				testkit.Says(t, runOn(r, 0, 1, 2), "writing "+spelling, "also writes out", "same file")
				testkit.Equal(t, names(t, "."), before)
				testkit.Equal(t, content("other"), "old")
			}
		}
		testkit.Rewrite(t, "out", "old")
	}
}

// Point TMPDIR at a file system of the other kind to take the other branch.
func TestNamesAreAsDistinctAsTheFileSystemMakesThem(t *testing.T) {
	long := strings.Repeat("x", 254)
	for _, two := range [][2]string{{"US", "us"}, {"caf\u00e9", "cafe\u0301"}, {long + "a", long + "b"}} {
		a := testkit.File(t, two[0], "old")
		b := filepath.Join(filepath.Dir(a), two[1])
		_, absent := os.Stat(b)
		testkit.NoError(t, os.Remove(a))
		if err := runOn(routes(jsonTo(a), jsonTo(b)), 0, 1); absent == nil {
			testkit.Says(t, err, "same file")
			testkit.Equal(t, names(t, filepath.Dir(a)), nil)
		} else {
			testkit.NoError(t, err)
			testkit.Equal(t, content(a)+content(b), "0\n1\n")
			testkit.Equal(t, len(names(t, filepath.Dir(a))), 2)
		}
	}
}

func TestWritesThatLoseNothingMayShareAFile(t *testing.T) {
	path := testkit.File(t, "out", "old")
	first, second := jsonTo(path).Start(), jsonTo(path).Start()
	testkit.NoError(t, errors.Join(first.Step(1), second.Step(2), testkit.Err(first.Result()), testkit.Err(second.Result())))
	testkit.Equal(t, content(path), "2\n")

	testkit.NoError(t, runOn(pair(jsonTo(os.DevNull), jsonTo(os.DevNull)), 1))

	if err := os.Link(path, path+"2"); err != nil {
		t.Skip(err)
	}
	testkit.NoError(t, runOn(routes(jsonTo(path), jsonTo(path+"2")), 0, 1))
	testkit.Equal(t, content(path)+content(path+"2"), "0\n1\n")
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	path := testkit.File(t, "out", "old")
	testkit.NoError(t, os.Chmod(path, 0o444))
	testkit.Is(t, runOn(jsonTo(path), 1), fs.ErrPermission, path, "make it writable")
	testkit.Equal(t, content(path), "old")
	testkit.NoError(t, os.Chmod(path, 0o644))
	testkit.NoError(t, runOn(jsonTo(path), 1))
	testkit.Equal(t, content(path), "1\n")
}

func TestAChangeOfFolderDuringTheRunMovesNothing(t *testing.T) {
	start, elsewhere := t.TempDir(), t.TempDir()
	for _, outcome := range []error{nil, testkit.ErrBoom} {
		t.Chdir(start)
		leave := rf.Each(func(int) error { t.Chdir(elsewhere); return outcome })
		testkit.Same(t, runOn(pair(pair(jsonTo("a"), jsonTo("b")), leave), 1), outcome)
		testkit.Equal(t, names(t, start), []string{"a", "b"})
		testkit.Equal(t, names(t, elsewhere), nil)
	}
}

func TestPlainTextIsRefusedUnderACompressedName(t *testing.T) {
	for _, ending := range []string{".bz2", ".zst", ".xz", ".lz4", ".zip", ".XZ"} {
		path := testkit.File(t, "x.jsonl"+ending, "old")
		for _, n := range []int{1, 100, 100_000} {
			testkit.Says(t, testkit.Err(rf.Reduce(source.Range(0, n), jsonTo(path))), path, "not in that format", ".gz", "rf.ToCompressedFile")
			testkit.Equal(t, content(path), "old")
			testkit.Equal(t, len(names(t, filepath.Dir(path))), 1)
		}
	}
	testkit.Says(t, runOn(jsonTo(filepath.Join(t.TempDir(), "empty.bz2"))), "not in that format")
}

func TestCompressedBytesAreKeptUnderTheirName(t *testing.T) {
	for name, data := range map[string]string{
		"log.bz2":       content("../source/testdata/app-3.log.bz2"),
		"empty.bz2":     "BZh9\x17rE8P\x90\x00\x00\x00\x00",
		"frame.zst":     "\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00",
		"skippable.zst": "\x50\x2a\x4d\x18\x00\x00\x00\x00",
		"empty.zst":     "",
		"header.xz":     "\xfd7zXZ\x00\x00\x04\xe6\xd6\xb4\x46",
		"header.lz4":    "\x04\x22\x4d\x18\x64\x40\xa7",
	} {
		path := filepath.Join(t.TempDir(), name)
		testkit.Must(rf.Reduce(source.Slice([]byte(data)), rf.ToFile(path, func(w io.Writer) rf.Reducer[byte, int] {
			return rf.Each(func(c byte) error {
				return errors.Join(testkit.Err(w.Write([]byte{c})), w.(interface{ Flush() error }).Flush())
			})
		})))
		testkit.Equal(t, content(path), data)
	}
}

func TestAWriterThatAUsingClosesIsTheRemedy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.zip")
	testkit.NoError(t, runOn(rf.ToFile(path, func(w io.Writer) counter {
		archive := zip.NewWriter(w)
		return ending(rf.WriteJSONLines[int](testkit.Must(archive.Create("n"))), func(bool) error { return archive.Close() })
	}), 1, 2))
	archive := testkit.Must(zip.OpenReader(path))
	testkit.Equal(t, string(testkit.Must(fs.ReadFile(archive, "n"))), "1\n2\n")
	testkit.NoError(t, archive.Close())
}

func TestOutputIsNotCompressedTwice(t *testing.T) {
	path := testkit.File(t, "out.gz", "old")
	gzipping := func(w io.Writer) counter {
		z := gzip.NewWriter(w)
		return ending(rf.WriteJSONLines[int](z), func(bool) error { return z.Close() })
	}
	compress := func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) }
	for _, r := range []counter{rf.ToFile(path, gzipping), rf.ToCompressedFile(path, compress, gzipping)} {
		for _, n := range []int{0, 2, 100_000} {
			testkit.Says(t, testkit.Err(rf.Reduce(source.Range(0, n), r)), path, "compressed twice", "plain bytes", "rf.ToCompressedFile")
			testkit.Equal(t, content(path), "old")
		}
	}
	for _, remedy := range []counter{jsonTo(path), rf.ToCompressedFile(path, compress, rf.WriteJSONLines[int])} {
		testkit.NoError(t, runOn(remedy, 1, 2))
		testkit.Equal(t, testkit.Must(source.Collect(source.JSONLines[int](source.File(path)))), []int{1, 2})
	}
}

func TestAGroupDoesNotReplaceTheFileOfAnEarlierOne(t *testing.T) {
	t.Chdir(t.TempDir())
	values, tens := source.Of(1, 2, 11, 12), func(v int) int { return v / 10 }
	at := func(v int) time.Time { return time.Unix(int64(v), 0) }
	groups := func(r counter) xf.Pullable[int, lo.Entry[int, int]] { return xf.GroupAdjacent(tens, r) }
	for name, run := range map[string]func(r counter) error{
		"GroupAdjacent": func(r counter) error { return testkit.Err(xf.Into(values, groups(r))) },
		"pulled":        func(r counter) error { return testkit.Err(testkit.Pull(source.Through(values, groups(r)).Pull())) },
		"in a loop": func(r counter) error {
			return testkit.Panic(func() { _ = slices.Collect(groups(r).MustSeq(values.MustSeq())) })
		},
		"by hand": func(r counter) error {
			acc := rf.Chunked(2, r, rf.Sum[int]()).Start()
			return cmp.Or(values.Reduce(acc.Step), testkit.Err(acc.Result()))
		},
		"Chunked": func(r counter) error { return testkit.Err(rf.Reduce(values, rf.Chunked(2, r, rf.Sum[int]()))) },
		"folded": func(r counter) error {
			return testkit.Err(xf.Fold(t.Context(), values, xf.Identity[int](), rf.Chunked(2, r, rf.Sum[int]()), xf.Parts(2), xf.Workers(1)))
		},
		"spill": func(r counter) error {
			return testkit.Err(source.Collect(spill.GroupBy(values, func(v int) (int, error) { return tens(v), nil }, r)))
		},
		"Sessions": func(r counter) error { return testkit.Err(xf.Into(values, xf.Sessions(tens, at, time.Second*2, r))) },
		"TimeWindows": func(r counter) error {
			return testkit.Err(xf.Into(values, xf.TimeWindows(at, 10*time.Second, 10*time.Second, r)))
		},
		"and the run": func(r counter) error {
			return testkit.Err(rf.Reduce(source.Of(1, 2), pair(r, rf.Chunked(2, r, rf.Sum[int]()))))
		},
	} {
		t.Log(name)
		for range 2 { // a later run may replace it
			testkit.Says(t, run(jsonTo("out")), "writing out", "an earlier group", "rf.Route")
			testkit.Equal(t, content("out"), "1\n2\n")
			testkit.Equal(t, names(t, "."), []string{"out"})
		}
	}

	byTens := rf.Route(tens, func(k int) counter { return jsonTo(strconv.Itoa(k)) })
	testkit.Must(xf.Into(values, xf.GroupAdjacent(tens, byTens)))
	testkit.Equal(t, []string{content("0"), content("1")}, []string{"1\n2\n", "11\n12\n"})

	// A file that has been taken away is not lost.
	taken := ""
	testkit.Must(rf.Reduce(values, rf.Chunked(2, jsonTo("part"), rf.Each(func(int) error {
		taken += content("part")
		return os.Remove("part")
	}))))
	testkit.Equal(t, taken, "1\n2\n11\n12\n")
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
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(1), rf.ToFile(filepath.Join(path, "y"), rf.WriteJSONLines[int]))), syscall.ENOTDIR, "out.jsonl")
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
