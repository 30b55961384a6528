package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/transduce/transduce/internal/engine/errs"
)

// Distinct fails if putting one of files in place would replace the output of another, one that its run has written already, or a folder.
//
// Only a file system knows which names it takes for the same. So Distinct makes a hidden
// folder beside the targets, which inherits the rules for names, and creates each name
// in that. Hard links are distinct, since each is replaced on its own.
func Distinct(files []*File) (err error) {
	for _, f := range files {
		if err := f.written.check(f); err != nil {
			return err
		}
	}
	if len(files) < 2 {
		return nil
	}
	hidden := hiddenName()
	trial := func(f *File) (folder, path string) {
		folder, name := filepath.Split(f.dest.target)
		return folder + hidden, folder + hidden + string(filepath.Separator) + name
	}
	var made []string
	defer errs.CloseInto(&err, func() error {
		return errs.CloseAll(len(made), func(i int) error { return os.Remove(made[len(made)-1-i]) })
	})
	for i, f := range files {
		if f.dest.target == "" {
			if other := replacing(files, f.dest.old); other != nil {
				return f.sameAs(other.path)
			}
			continue
		}
		folder, path := trial(f)
		if err := os.Mkdir(folder, 0o700); err == nil {
			made = append(made, folder)
		} else if !errors.Is(err, fs.ErrExist) {
			return f.named(err)
		}
		if err := os.Mkdir(path, 0o700); err == nil {
			made = append(made, path)
			continue
		} else if !errors.Is(err, fs.ErrExist) {
			return f.named(err)
		}
		taken, _ := os.Stat(path)
		for _, other := range files[:i] {
			_, path := trial(other)
			if info, err := os.Stat(path); err == nil && os.SameFile(info, taken) {
				return f.sameAs(other.path)
			}
		}
		return f.sameAs("another spelling of that name") // on a file system that numbers each spelling anew
	}
	return nil
}

// replacing returns one of files that would replace the given file, or nil.
func replacing(files []*File, info fs.FileInfo) *File {
	if i := slices.IndexFunc(files, func(f *File) bool { return f.dest.target != "" && os.SameFile(f.dest.old, info) }); i >= 0 {
		return files[i]
	}
	return nil
}

func (f *File) sameAs(other string) error {
	return f.named(fmt.Errorf("this run also writes %s, which is the same file, so one output would be lost; "+
		"give each a file of its own, as with rf.Route, or give their elements one key", other))
}
