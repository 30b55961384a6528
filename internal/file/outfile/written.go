package outfile

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

// Written is the files that a run has put in place. There are some before it ends if it has groups, chunks or windows,
// which each commit on their own. The zero value has none, and it is safe for concurrent use.
type Written struct {
	renaming sync.Mutex // makes one step of a check and its rename
	mu       sync.Mutex
	// The time tells a file from a later one that has got its number, after it was removed.
	byTime map[int64][]writtenFile
}

type writtenFile struct {
	path string
	info fs.FileInfo
}

// check fails if f would replace one of w, or a folder.
func (w *Written) check(f *File) error {
	info, err := os.Stat(f.dest.target)
	if err != nil {
		return nil // there is nothing to replace
	} else if info.IsDir() {
		return f.named(errors.New("it has become a folder during the run, as when another file is written inside it; give the file another name"))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, earlier := range w.byTime[info.ModTime().UnixNano()] {
		if os.SameFile(info, earlier.info) {
			return f.sameAs(earlier.path + " for an earlier group, chunk or window")
		}
	}
	return nil
}

// rename puts f in place and adds it to w, unless it would replace one of w.
func (w *Written) rename(f *File) error {
	w.renaming.Lock()
	defer w.renaming.Unlock()
	if err := w.check(f); err != nil {
		return err
	}
	if err := os.Rename(f.dest.hidden.name, f.dest.target); err != nil {
		return f.named(err)
	}
	// On Windows, SameFile looks a file up by its name when it is first called.
	if info, err := os.Stat(f.dest.target); err == nil && os.SameFile(info, info) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.byTime == nil {
			w.byTime = map[int64][]writtenFile{}
		}
		at := info.ModTime().UnixNano()
		w.byTime[at] = append(w.byTime[at], writtenFile{f.path, info})
	}
	return nil
}
