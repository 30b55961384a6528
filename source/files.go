package source

import (
	"fmt"
	"iter"
	"path/filepath"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/source/internal/glob"
)

// Files returns the elements of each file whose path matches pattern, in order of path. Each
// run looks for the files anew, and calls read with the [File] of each. If none matches, the run
// fails with [io/fs.ErrNotExist]. It also fails if a folder that must be searched cannot be read.
// A stop that begins inside a file ends only that file.
//
// Each name in pattern is matched as by [filepath.Match], and a folder is never taken for a file. A
// name that is just ** stands for any number of folders, or none. It follows symbolic links, but
// enters no folder twice. As in a shell, a * or ? at the start of a name does not match a hidden
// folder or file, such as one that rf.ToFile is writing. Nor does it match what Spark and Hadoop leave
// beside their data, such as _temporary and _SUCCESS. A wildcard that finds files of a Delta, Iceberg or
// Hudi table fails the run, since only the table's log says which of them count.
//
// One file is open at a time. xf.Fold reads several at once, compressed or not, with a few open for each
// worker. It panics if pattern is malformed.
func Files[T any](pattern string, read func(Input) Source[T]) Source[T] {
	const fn = "source.Files"
	arg.Func(read != nil, fn)
	_, err := filepath.Match(pattern, "")
	arg.Check(err == nil, fn, fmt.Sprintf("the pattern %q is malformed", pattern))
	return wrap(stages.Call(fn, pattern), builtEachRun(func() (all sources.Source[T], err error) {
		paths, err := glob.Files(pattern)
		inputs := make([]sources.Source[T], len(paths))
		for i, path := range paths {
			file := unwrap(fn, read(File(path)))
			split := func(req sources.Request) (iter.Seq[sources.Part[T]], error) { return sources.PartsOf(file, req) }
			inputs[i] = sources.Source[T]{Open: file.Open, Push: file.Push, Split: split} // with a file of its own, none is Exclusive
		}
		return concat(inputs), inFile(pattern, err)
	}))
}

// MatchKeys returns the keys of a store that match pattern, sorted, by the rules of [Files]. Names are separated by /. The
// markers of folders, dir/ and dir_$folder$, never match.
//
// It calls list for the keys that begin with a prefix, in any order. Unless recursive is set, list may give just a/b/ for all
// the keys in a folder a/b/ below the prefix. The first prefix is the fixed start of pattern. Later calls look for the log of
// a table, and there [io/fs.ErrPermission] counts as no keys.
func MatchKeys(pattern string, list func(prefix string, recursive bool) ([]string, error)) ([]string, error) {
	arg.Func(list != nil, "source.MatchKeys")
	return glob.Keys(pattern, list)
}

// builtEachRun returns the source that find gives, which is called as each run starts.
func builtEachRun[T any](find func() (sources.Source[T], error)) sources.Source[T] {
	return sources.Source[T]{
		Open: func(scope *cancel.Scope) (sources.Cursor[T], error) {
			all, err := find()
			if err != nil {
				return sources.Cursor[T]{}, err
			}
			return all.Open(scope)
		},
		Push: func(scope *cancel.Scope, in stages.Consumer[T]) error {
			all, err := find()
			if err != nil {
				return err
			}
			return all.Push(scope, in)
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
