package source

import (
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/internal/sources"
)

// Files returns the elements of each file whose path matches pattern, as
// [filepath.Glob] takes it, in order of name. Each run looks for the files anew, and
// calls read with the [File] of each. If none matches, the run fails with
// [fs.ErrNotExist]. A stop that begins inside a file ends only that file. As in a shell, a
// * or ? at the start of a name does not match a hidden file, such as one that rf.ToFile
// is writing.
//
// One file is open at a time. It splits as [Concat] does, between compressed files
// too, so xf.Fold has one open for each worker. It panics if pattern is malformed.
func Files[T any](pattern string, read func(Input) Source[T]) Source[T] {
	const fn = "source.Files"
	arg.Func(read != nil, fn)
	_, err := filepath.Match(pattern, "")
	arg.Check(err == nil, fn, fmt.Sprintf("the pattern %q is malformed", pattern))
	return wrap(foundLate(func() (all sources.Source[T], err error) {
		paths, err := filepath.Glob(pattern)
		if strings.IndexAny(filepath.Base(pattern), "*?") == 0 {
			paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") })
		}
		if err == nil && len(paths) == 0 {
			err = fmt.Errorf("no file matches this pattern: %w", fs.ErrNotExist)
		}
		slices.Sort(paths)
		inputs := make([]sources.Source[T], len(paths))
		for i, path := range paths {
			file := shapeOf(fn, read(File(path)))
			split := func(req sources.Request) (iter.Seq[sources.Part[T]], error) { return sources.PartsOf(file, req) }
			inputs[i] = sources.Source[T]{Open: file.Open, Push: file.Push, Split: split} // with a file of its own, none is Exclusive
		}
		return concat(inputs), inFile(pattern, err)
	}))
}

// foundLate returns the source that find gives, which is called as each run starts.
func foundLate[T any](find func() (sources.Source[T], error)) sources.Source[T] {
	return sources.Source[T]{
		Open: func(halt *halting.Signal) (sources.Cursor[T], error) {
			all, err := find()
			if err != nil {
				return sources.Cursor[T]{}, err
			}
			return all.Open(halt)
		},
		Push: func(halt *halting.Signal, in run.Inlet[T]) error {
			all, err := find()
			if err != nil {
				return err
			}
			return all.Push(halt, in)
		},
		Split: func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
			all, err := find()
			if err != nil {
				return nil, err
			}
			return all.Split(req)
		},
	}
}
