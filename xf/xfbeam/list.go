package xfbeam

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/transduce/transduce/source"
)

// list returns the files that match glob, of which there must be one. It leaves out and refuses what source.Files does.
func list(ctx context.Context, glob string) (files []file, err error) {
	var paths []string
	if strings.Contains(glob, "://") {
		err = withSystem(ctx, glob, func(system filesystem.Interface) (err error) {
			paths, err = listRemote(ctx, system, glob)
			return err
		})
	} else if _, err = filepath.Match(glob, ""); err == nil {
		names := source.Files(glob, func(in source.Input) source.Source[string] { return source.Of(in.Name()) })
		if paths, err = source.Collect(names); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, &source.Error{Name: glob, Err: err}
	}
	for number, path := range paths {
		files = append(files, file{number, []byte(path)})
	}
	return files, nil
}

func listRemote(ctx context.Context, system filesystem.Interface, glob string) ([]string, error) {
	patterns := strings.Split(glob, "/")
	if slices.Contains(patterns, "**") && patterns[0] != "gs:" {
		return nil, errors.New("this file system of Beam would take ** for exactly one folder; write a * for each level of folders")
	}
	paths, err := system.List(ctx, glob)
	if err != nil {
		return nil, err
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return isHidden(path, patterns) }); len(paths) == 0 {
		return nil, fmt.Errorf("no file matches this pattern: %w", fs.ErrNotExist)
	}
	slices.Sort(paths)
	return paths, refuseTables(ctx, system, patterns, paths)
}

// hiddenName matches a name that begins with a dot, and the unfinished output, markers and summaries of Spark and Hadoop.
var hiddenName = regexp.MustCompile(`^\.|^_(temporary|SUCCESS|(common_|spark_)?metadata|(started_|committed_|committed_vacuum)\d+)$|(_\$folder\$|\._COPYING_)$`)

// isHidden reports whether path has a hidden name that, of the names in its pattern, only one with a leading * or ? matches.
func isHidden(path string, patterns []string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return hiddenName.MatchString(name) && !slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, name)
			return matches && strings.IndexAny(pattern, "*?") != 0
		})
	})
}

// tableLogs are the files by which a folder is a table whose log says which of its files count.
var tableLogs = []struct{ kind, folder, files string }{
	{"a Delta", "/_delta_log/", "*"}, {"a Hudi", "/.hoodie/", "*"}, {"an Iceberg", "/metadata/", "*[0-9]*.metadata.json"},
}

// refuseTables fails if one of paths, which are sorted, is in such a table. It looks for logs at each level of
// the pattern and not in each folder, so that the number of requests does not grow with the files.
func refuseTables(ctx context.Context, system filesystem.Interface, patterns, paths []string) error {
	const bucketLevel = 3 // as in "s3:", "" and "bucket"
	levels := slices.Clone(patterns[:len(patterns)-1])
	if strings.Contains(patterns[len(levels)], "**") { // which also matches folders
		levels = append(levels, "**")
	}
	for n := bucketLevel; n <= len(levels); n++ {
		for _, log := range tableLogs {
			// The right to list a folder need not extend to those above it, so a failure only means that no log is known.
			found, _ := system.List(ctx, strings.Join(levels[:n], "/")+log.folder+log.files)
			for _, path := range found {
				table, _, _ := strings.Cut(path, log.folder)
				if i, _ := slices.BinarySearch(paths, table+"/"); i < len(paths) && strings.HasPrefix(paths[i], table+"/") && !strings.Contains(paths[i], log.folder) {
					return fmt.Errorf("%s is %s table, whose files also hold rows that were updated or deleted, and only its log tells which; "+
						"export it to plain Parquet with a program that reads such tables, such as Spark or DuckDB", table, log.kind)
				}
			}
		}
	}
	return ctx.Err()
}
