package xfbeam

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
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
	scheme, rest, _ := strings.Cut(glob, "://")
	if slices.Contains(strings.Split(rest, "/"), "**") && scheme != "gs" {
		return nil, errors.New("this file system of Beam would take ** for exactly one folder; write a * for each level of folders")
	}
	pattern := rest
	if _, key, ok := strings.Cut(rest, "/"); ok && scheme != "memfs" { // which has no buckets
		pattern = key
	}
	bucket, listed := strings.TrimSuffix(glob, pattern), false
	keys, err := source.MatchKeys(pattern, func(prefix string, _ bool) (keys []string, err error) {
		// Only gs lists at any depth. The log of a table is at most one level below its files.
		globs := []string{prefix + "**"}
		if scheme != "gs" {
			globs = []string{prefix + "*"}
			for range strings.Count(pattern, "/") + 1 - strings.Count(prefix, "/") {
				globs = append(globs, globs[len(globs)-1]+"/*")
			}
		}
		for _, glob := range globs {
			paths, err := system.List(ctx, bucket+glob)
			if err != nil && listed && ctx.Err() == nil {
				// The right to list a folder need not extend to those above it, and Beam does not tell a refusal from other failures.
				return nil, fmt.Errorf("%w: %w", fs.ErrPermission, err)
			} else if err != nil {
				return nil, err
			}
			for _, path := range paths {
				keys = append(keys, strings.TrimPrefix(path, bucket))
			}
		}
		listed = true
		return keys, nil
	})
	for i, key := range keys {
		keys[i] = bucket + key
	}
	return keys, err
}
