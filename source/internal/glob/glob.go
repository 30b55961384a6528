// Package glob finds the files, or the keys of a bucket, that match a pattern.
//
// Each name in a pattern is matched by [filepath.Match]. It differs from [filepath.Glob] in that
// ** is recursive, wildcards pass over hidden names and the markers of Spark, folders are left out, and I/O errors are reported.
package glob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"
)

// Files returns the paths of the files that match pattern, sorted. If there are none, it fails
// with [fs.ErrNotExist].
func Files(pattern string) ([]string, error) {
	var s search
	if err := s.start(pattern); err != nil {
		return nil, err
	}
	if len(s.files) == 0 {
		return nil, s.noMatch(pattern)
	}
	sort.Strings(s.files)               // unlike slices.Sort, this is already compiled
	return slices.Compact(s.files), nil // since two ** can reach a file in more than one way
}

// A search holds what has matched so far.
type search struct {
	files     []string
	sawFolder bool // which matched the whole pattern
}

func (s *search) noMatch(pattern string) error {
	hint := ""
	if s.sawFolder {
		hint = "; it matches only folders, so add /* for the files in them"
	} else if strings.Contains(pattern, "[") {
		hint = "; brackets are special in a pattern, so write [[] for a [ that is part of a name"
	}
	return fmt.Errorf("no file matches this pattern: %w%s", fs.ErrNotExist, hint)
}

// start searches from the folder that pattern names before its first special character.
func (s *search) start(pattern string) error {
	special := `*?[\`
	if filepath.Separator == '\\' {
		special = `*?[`
	}
	volume := len(filepath.VolumeName(pattern))
	first := strings.IndexAny(pattern[volume:], special)
	if first < 0 {
		info, err := os.Lstat(pattern)
		if err != nil {
			return unlessAbsent(err)
		}
		return s.add(pattern, info.Mode())
	}
	dir, _ := filepath.Split(pattern[:volume+first])
	names := splitNames(filepath.ToSlash(pattern[len(dir):]))
	dir, err := clean(dir)
	if err != nil {
		return unlessAbsent(err)
	}
	if err := s.match(dir, names); err != nil {
		return err
	}
	return refuseTables(dir, s.files)
}

// splitNames cuts a pattern into names, of which the last is that of a file.
func splitNames(pattern string) []string {
	names := strings.Split(pattern, "/")
	if names[len(names)-1] == "**" {
		return append(names, "*")
	}
	return names
}

// clean is [filepath.Clean] that names the same folder even where .. follows a symbolic link.
func clean(dir string) (string, error) {
	cleaned := filepath.Clean(dir)
	if !strings.Contains(dir, "..") {
		return cleaned, nil
	}
	meant, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(cleaned); err == nil && os.SameFile(info, meant) {
		return cleaned, nil
	}
	return filepath.EvalSymlinks(dir)
}

// match adds what the rest of a pattern, cut into names, matches in dir.
func (s *search) match(dir string, names []string) error {
	if names[0] == "**" {
		return walk(dir, func(below string) error { return s.match(below, names[1:]) })
	}
	return eachMatch(dir, names[0], func(path string, mode fs.FileMode) error {
		if len(names) == 1 {
			return s.add(path, mode)
		}
		if ok, err := isFolder(path, mode); !ok {
			return err
		}
		return s.match(path, names[1:])
	})
}

// add takes a path that matches the whole pattern. A broken link counts as a file, so that reading it fails.
func (s *search) add(path string, mode fs.FileMode) error {
	folder, err := isFolder(path, mode)
	if folder {
		s.sawFolder = true
	} else {
		s.files = append(s.files, path)
	}
	return err
}

// eachMatch calls visit with each entry of dir whose name matches pattern.
func eachMatch(dir, pattern string, visit func(path string, mode fs.FileMode) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return unlessAbsent(err)
	}
	for _, entry := range entries {
		ok, err := filepath.Match(pattern, entry.Name())
		if ok && !hides(pattern, entry.Name()) {
			err = visit(filepath.Join(dir, entry.Name()), entry.Type())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isFolder reports whether path, whose own mode is given, is a folder or leads to one.
func isFolder(path string, mode fs.FileMode) (bool, error) {
	if mode&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a junction on Windows is irregular
		return mode.IsDir(), nil
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir(), unlessAbsent(err)
}

// unlessAbsent returns err, or nil if it says only that a path leads to nothing.
func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return nil
	}
	return err
}
