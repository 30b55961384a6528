package rf_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// below lists all that is below dir.
func below(dir string) (paths []string) {
	testkit.Must(0, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths[1:]
}

// refusing fails at one value.
func refusing(bad int) counter {
	return rf.Each(func(v int) error { return map[int]error{bad: testkit.ErrBoom}[v] })
}

func TestNewFoldersStayOnlyIfTheRunSucceeds(t *testing.T) {
	type stage = xf.Pullable[int, int]
	for name, drive := range map[string]func(context.Context, stage, counter) (int, error){
		"serially": func(ctx context.Context, s stage, r counter) (int, error) {
			return xf.TransduceContext(ctx, source.Range(0, 4), s, r)
		},
		"folded": func(ctx context.Context, s stage, r counter) (int, error) {
			return xf.Fold(ctx, source.Range(0, 4), xf.Identity[int](), rf.InOrder(xf.Before(s, r)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			run := func(ctx context.Context, trip func() error) (err error) {
				dir, returned := t.TempDir(), false
				testkit.NoError(t, os.Mkdir(dir+"/old", 0o700))
				defer func() {
					if got := below(dir); (!returned || err != nil) != (len(got) == 1) || got[0] != "old" {
						t.Errorf("after %v, there is %v", err, got)
					}
				}()
				files := routes(jsonTo(dir+"/old/a/b/0"), jsonTo(dir+"/old/a/c/1"), jsonTo(dir+"/old/a/2"), jsonTo(dir+"/old/a/b/3"))
				_, err = drive(ctx, xf.TryMap(func(v int) (int, error) {
					if v == 0 {
						return v, nil
					}
					return v, trip()
				}), files)
				returned = true
				return err
			}
			testkit.EveryExit(t, func() int { return 0 }, func(trip func() error) error { return run(t.Context(), trip) })
			ctx, cancel := context.WithCancel(t.Context())
			testkit.Is(t, run(ctx, func() error { cancel(); return nil }), context.Canceled)
		})
	}
}

func TestAFileThatBecomesAFolderFailsBeforeAnyRename(t *testing.T) {
	dir := t.TempDir()
	_, err := rf.Reduce(source.Of("c/first", "c/x", "c/x/y"), rf.Route(func(path string) string { return path }, func(path string) rf.Reducer[string, int] {
		return rf.ToFile(filepath.Join(dir, path), rf.WriteJSONLines[string])
	}))
	testkit.Says(t, err, filepath.Join(dir, "c", "x")+": it has become a folder")
	testkit.Equal(t, len(below(dir)), 0)
}

func TestAFileThatCannotBeginLeavesNoFolder(t *testing.T) {
	dir := t.TempDir()
	refuse := func(io.Writer) (io.WriteCloser, error) { return nil, testkit.ErrBoom }
	for _, r := range []counter{
		rf.ToCompressedFile(dir+"/a/b/out", refuse, rf.WriteJSONLines[int]),
		jsonTo(fmt.Sprintf("%s/a/%0300d/out", dir, 0)),
		jsonTo(dir + "/a/b/"),
		pair(jsonTo(dir+"/a/out"), jsonTo(dir+"/a/b/../out")),
	} {
		testkit.Says(t, runOn(r, 1), "writing "+dir)
		testkit.Equal(t, below(dir), nil)
	}
}

func TestANewFolderStaysIfSomethingElseIsInIt(t *testing.T) {
	dir := t.TempDir()
	intrude := rf.Each(func(int) error { testkit.Rewrite(t, dir+"/a/other", ""); return testkit.ErrBoom })
	testkit.Same(t, runOn(pair(jsonTo(dir+"/a/b/out"), intrude), 1), testkit.ErrBoom)
	testkit.Equal(t, below(dir), []string{"a", "a/other"})

	// To the next run, that folder was there before.
	testkit.NoError(t, os.Remove(dir+"/a/other"))
	testkit.Same(t, runOn(pair(jsonTo(dir+"/a/b/out"), refusing(1)), 1), testkit.ErrBoom)
	testkit.Equal(t, below(dir), []string{"a"})
}

func TestTheLastRunToFailRemovesASharedFolder(t *testing.T) {
	for _, second := range []string{"a/b/2", "a/c/2", "link/b/2", "a/b/../2", "x/../a/b/2"} {
		t.Chdir(t.TempDir())
		if err := os.Symlink("a", "link"); err != nil {
			t.Skip(err)
		}
		maker, sharer := pair(jsonTo("a/b/1"), refusing(1)).Start(), pair(jsonTo(second), refusing(1)).Start()
		for _, run := range []*rf.Accumulator[int, int]{maker, sharer} {
			testkit.Is(t, errors.Join(run.Step(1), testkit.Err(run.Result())), testkit.ErrBoom)
		}
		testkit.Equal(t, below("."), []string{"link"})
	}
}

func TestConcurrentRunsShareNewFolders(t *testing.T) {
	for _, succeeds := range []int{-1, 3} {
		dir := t.TempDir()
		var runs sync.WaitGroup
		for i := range 8 {
			runs.Go(func() {
				for round := range 20 {
					bad, want := 1, testkit.ErrBoom
					if i == succeeds && round == 10 {
						bad, want = 0, nil
					}
					if err := runOn(pair(jsonTo(fmt.Sprint(dir, "/a/", i%2, "/", i)), refusing(bad)), 1); err != want {
						t.Errorf("got %v, want %v", err, want)
					}
				}
			})
		}
		runs.Wait()
		testkit.Equal(t, below(dir), map[int][]string{3: {"a", "a/1", "a/1/3"}}[succeeds])
	}
}

func TestAChunkThatHasCommittedKeepsItsFolders(t *testing.T) {
	dir := t.TempDir()
	files := routes(jsonTo(dir+"/a/0/out"), pair(jsonTo(dir+"/a/1/out"), refusing(1)))
	testkit.Is(t, runOn(rf.Chunked(1, files, rf.Sum[int]()), 0, 1), testkit.ErrBoom)
	testkit.Equal(t, below(dir), []string{"a", "a/0", "a/0/out"})
}

func TestANewFolderHasTheUsualMode(t *testing.T) {
	dir := t.TempDir()
	testkit.NoError(t, errors.Join(os.Mkdir(dir+"/usual", 0o777), runOn(jsonTo(filepath.Join(dir, "new", "out")), 1)))
	testkit.Equal(t, testkit.Must(os.Stat(dir+"/new")).Mode(), testkit.Must(os.Stat(dir+"/usual")).Mode())
}
