//go:build linux

package mmapvec_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/mmapvec"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func count[T any](src rf.Reducible[T]) error { return testkit.Err(rf.Reduce(src, rf.Count[T]())) }

func TestWhatCannotBeMapped(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	testkit.NoError(t, syscall.Mkfifo(pipe, 0o600))
	zipped := testkit.File(t, "a.txt", testkit.Gzip("a\n"))
	for path, says := range map[string][]string{
		t.TempDir():         {"directory"},
		pipe:                {"pipe", "source.Lines"},
		"/proc/self/status": {"size of 0", "source.Lines"},
		zipped:              {"gzip", "source.Lines"},
		testkit.File(t, "a.txt", "\xff\xfea\x00"): {"UTF-16", "source.Lines"},
	} {
		testkit.Says(t, testkit.Err(mmapvec.Open(path)), append(says, path)...)
		testkit.Says(t, count(mmapvec.Lines(path)), says...)
		testkit.Says(t, testkit.Err(xf.Fold(t.Context(), mmapvec.Lines(path), xf.Identity[string](), rf.Count[string]())), says...)
	}
	testkit.Equal(t, testkit.Holding(zipped), 0)
	testkit.Is(t, testkit.Err(mmapvec.Open("no/such/file")), fs.ErrNotExist)

	// The advice holds: this file reports no size, and is read all the same.
	status := source.Lines(source.File("/proc/self/status"))
	if testkit.Must(xf.Fold(t.Context(), status, xf.Identity[string](), rf.Count[string]())) == 0 {
		t.Error("got no lines from a file under /proc, want some")
	}
}

func TestCutFileGivesErrTruncated(t *testing.T) {
	for _, sep := range []string{"\n", "\x00"} {
		content := strings.Repeat("0123456789"+sep, 20_000)
		for _, size := range []int{0, 4096, 100_001, len(content) - 5, len(content) - 1} {
			v, path := open(t, content, mmapvec.Separator(sep))
			testkit.NoError(t, os.Truncate(path, int64(size)))
			for i := v.Len() - 1; i >= 0; i -= 41 {
				if line, err := v.At(i); err != nil || (i+1)*11 > size {
					testkit.Is(t, err, mmapvec.ErrTruncated)
				} else {
					testkit.Equal(t, line, "0123456789")
				}
			}
			right := xf.Tap(func(line string) { testkit.Equal(t, line, "0123456789") })
			for _, err := range []error{
				testkit.Err(xf.Into(v, right)),
				testkit.Err(testkit.Pull[string](source.FromPush(xf.Eduction(v, right)).Pull())),
				testkit.Err(xf.Fold(t.Context(), v, right, rf.Count[string](), xf.Parts(5))),
				count(v.Backward()),
				testkit.Err(v.Search(func(string) bool { return false })),
			} {
				testkit.Is(t, err, mmapvec.ErrTruncated)
			}
		}
	}
}

func TestCutDuringARun(t *testing.T) {
	content := strings.Repeat("0123456789\n", 100_000)
	path := testkit.File(t, "a.txt", "")
	for _, size := range []int64{0, 500_003, int64(len(content)) - 3} {
		for _, parts := range []int{1, 8} {
			testkit.Rewrite(t, path, content)
			cut := sync.OnceValue(func() error { return os.Truncate(path, size) })
			_, err := xf.Fold(t.Context(), mmapvec.Lines(path), xf.Check(func(line string) error {
				if line != "0123456789" {
					return errors.New("wrong bytes: " + strconv.Quote(line))
				}
				return cut()
			}), rf.Count[string](), xf.Parts(parts), xf.Workers(2))
			testkit.Is(t, err, mmapvec.ErrTruncated)
		}
	}
}

func TestOverwrittenFileIsAnError(t *testing.T) {
	const same = "a line that both files begin with\n"
	for _, tc := range []struct {
		reason, old, new string
		seenByAt         bool
	}{
		{"the first bytes differ", strings.Repeat("old\n", 5000), strings.Repeat("new\n", 6000), true},
		{"the line ends have moved", strings.Repeat(same, 20) + strings.Repeat("old\n", 5000), strings.Repeat(same, 20) + strings.Repeat("longer\n", 5000), true},
		{"only the system can tell", strings.Repeat(same, 20) + strings.Repeat("old\n", 5000), strings.Repeat(same, 20) + strings.Repeat("new\n", 5000), false},
	} {
		for name, read := range map[string]func(v *mmapvec.Vec) error{
			"At":   func(v *mmapvec.Vec) error { return testkit.Err(v.At(4000)) },
			"loop": func(v *mmapvec.Vec) error { return count(v) },
			"Fold": func(v *mmapvec.Vec) error {
				return testkit.Err(xf.Fold(t.Context(), v, xf.Identity[string](), rf.Count[string](), xf.Parts(3)))
			},
			"Backward": func(v *mmapvec.Vec) error { return testkit.Err(rf.Reduce(v.Backward(), rf.First[mmapvec.Line]())) },
			"Search":   func(v *mmapvec.Vec) error { return testkit.Err(v.Search(func(string) bool { return false })) },
		} {
			if name == "At" && !tc.seenByAt {
				continue
			}
			t.Log(tc.reason, name)
			v, path := open(t, tc.old)
			testkit.Rewrite(t, path, tc.new)
			testkit.Says(t, read(v), path, "was changed")
			testkit.Says(t, testkit.Err(v.At(0)), "was changed") // since it is known by now
		}
	}

	path := testkit.File(t, "a.txt", strings.Repeat("old\n", 50_000))
	rewrite := sync.OnceValue(func() error { return os.WriteFile(path, []byte(strings.Repeat("new\n", 50_000)), 0) })
	testkit.Says(t, mmapvec.Lines(path).Reduce(func(string) error { return rewrite() }), "was changed")
}

func TestAppendedBytesAreNotSeen(t *testing.T) {
	v, path := open(t, "a\nb")
	f := testkit.Must(os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0))
	testkit.NoError(t, errors.Join(testkit.Err(f.WriteString("c\nd\n")), f.Close()))
	reads(t, v, []string{"a", "b"}, 2)
	testkit.Equal(t, testkit.Must(v.At(1)), "b")
}

func TestUsersOwnPanicPasses(t *testing.T) {
	v, _ := open(t, "a\n")
	testkit.Is(t, testkit.Panic(func() { _, _ = v.Search(func(string) bool { panic(testkit.ErrBoom) }) }), testkit.ErrBoom)
	testkit.NoError(t, v.Reduce(func(string) error {
		testkit.Equal(t, debug.SetPanicOnFault(false), false)
		return nil
	}))
}

func TestClose(t *testing.T) {
	v, path := open(t, "a\nb\nc\n")
	view := testkit.Must(v.Sub(0, 2))
	testkit.NoError(t, view.Close())
	testkit.Equal(t, testkit.Must(view.At(0)), "a")

	steps := 0
	testkit.Is(t, v.Reduce(func(string) error { steps++; return v.Close() }), mmapvec.ErrClosed)
	testkit.Equal(t, []int{steps, testkit.Holding(path)}, []int{1, 0})
	for _, err := range []error{
		testkit.Err(v.At(0)), testkit.Err(view.At(0)), testkit.Err(v.Sub(0, 0)), testkit.Err(v.Split(2)),
		testkit.Err(v.Search(func(string) bool { return true })), count(view), count(v.Numbered()), count(v.Backward()),
	} {
		testkit.Is(t, err, mmapvec.ErrClosed)
	}
}

func TestCloseDuringReads(t *testing.T) {
	for range 50 {
		v, path := open(t, strings.Repeat("0123456789\n", 1000))
		errs := make([]error, 4)
		var started, done sync.WaitGroup
		started.Add(len(errs))
		for i := range errs {
			done.Go(func() {
				for started.Done(); errs[i] == nil; {
					errs[i] = errors.Join(testkit.Err(v.At(999)), count(v))
				}
			})
		}
		started.Wait()
		testkit.NoError(t, v.Close())
		done.Wait()
		for _, err := range errs {
			testkit.Is(t, err, mmapvec.ErrClosed)
			testkit.Equal(t, errors.Is(err, mmapvec.ErrTruncated), false)
		}
		testkit.Equal(t, testkit.Holding(path), 0)
	}
}

func TestDroppedVecIsUnmapped(t *testing.T) {
	path := testkit.File(t, "a.txt", strings.Repeat("line\n", 100_000))
	c := testkit.Must(mmapvec.Open(path)).Pull()
	runtime.GC() // the cursor alone keeps it
	if testkit.Holding(path) == 0 {
		t.Fatal("the open file is not seen to be held")
	}
	testkit.Equal(t, len(testkit.Must(testkit.Pull[string](c))), 100_000)
	for tries := 0; testkit.Holding(path) > 0; tries++ {
		if tries == 1000 {
			t.Fatal("it is still mapped")
		}
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
}

func TestOffsetsPast4GiB(t *testing.T) {
	const lines = 70
	gap := int64(testkit.Size(60<<20, 60<<10)) // which in full makes 4.1 GiB of holes
	path := testkit.File(t, "sparse.txt", "")
	f := testkit.Must(os.OpenFile(path, os.O_WRONLY, 0))
	for i := range int64(lines) {
		testkit.Must(f.WriteAt([]byte("\n"), (i+1)*gap))
	}
	testkit.NoError(t, errors.Join(testkit.Err(f.WriteAt([]byte("far\naway"), lines*gap+1)), f.Close()))

	v, err := mmapvec.Open(path)
	if strconv.IntSize == 32 && lines*gap > 4<<30 {
		testkit.Says(t, err, "too large for the address space", "source.Lines")
		return
	}
	testkit.NoError(t, err)
	defer func() { testkit.NoError(t, v.Close()) }()
	testkit.Equal(t, v.Len(), lines+2)
	testkit.Equal(t, testkit.Must(v.At(lines+1)), "away")
	reads(t, testkit.Must(v.Sub(lines, lines+2)), []string{"far", "away"}, 2)
}
