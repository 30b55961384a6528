package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/transduce/transduce/internal/engine/errs"
)

// A destination takes the bytes for a path, in a hidden file or else directly.
type destination struct {
	old fs.FileInfo // of what was at the path; nil if nothing was

	hidden  *hiddenFile
	target  string // what hidden is renamed to; "" if there is none
	folders heldFolders

	direct   *os.File
	borrowed bool // direct is standard output or error, which stay open
}

// open returns the destination for path, and makes its missing folders.
func open(path string) (d *destination, err error) {
	if _, err := os.Stat(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err // such as a loop of links, which followLinks must not enter
	}
	for range 3 { // since another process whose run has failed may remove a folder that is still empty
		var folders heldFolders
		if folders, err = holdFolders(absolute(followLinks(path))); err == nil {
			d, err = openInFolder(path)
		}
		if err == nil {
			d.folders = folders
			return d, nil
		} else if err = errs.WithClose(err, folders.release(false)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return nil, err
}

func openInFolder(path string) (*destination, error) {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		old = nil
	} else if err != nil {
		return nil, err
	}
	d := &destination{old: old}
	target := followLinks(path)
	if stream := standardStream(old); stream != nil && (target != path || isDescriptor(path)) {
		d.direct, d.borrowed = stream, true
		return d, nil
	}
	switch {
	case old != nil && !old.Mode().IsRegular():
		d.direct, err = os.OpenFile(path, os.O_WRONLY, 0)
	case isDescriptor(target):
		d.direct, err = openDescriptor(target)
	case old != nil && (old.Mode()&0o222 == 0 || !mayWrite(target)):
		// A rename asks only the folder for permission, and root is refused nothing.
		err = fmt.Errorf("%w: the file is read-only; make it writable, or remove it first", fs.ErrPermission)
	default:
		d.target = absolute(target)
		d.hidden, err = createHidden(d.target, old)
	}
	return d, err
}

func (d *destination) Write(p []byte) (int, error) {
	if d.hidden != nil {
		return d.hidden.Write(p)
	}
	return d.direct.Write(p)
}

// finish ends the writing.
func (d *destination) finish() error {
	if d.hidden != nil {
		return d.hidden.finish()
	} else if d.borrowed {
		return nil
	}
	return d.direct.Close()
}

// discard leaves nothing of d, whether or not it has finished.
func (d *destination) discard() (err error) {
	if d.hidden != nil {
		err = d.hidden.remove()
	} else {
		_ = d.finish() // which may be the second time
	}
	return errs.WithClose(err, d.folders.release(false))
}

// standardStream returns the stream that writes to the given file, or nil. Replacing that
// file would lose all else that is written there.
func standardStream(info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// followLinks returns the path that a symbolic link leads to, whether or not there is
// a file yet. It stops at the name of a descriptor.
func followLinks(path string) string {
	for !isDescriptor(path) {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			folder, _ := filepath.Split(path) // Join would drop a .. without following links
			next = folder + next
		}
		path = next
	}
	return path
}

// absolute returns a name for path that a change of working folder does not affect. It
// returns path itself if the folders above the working one are closed to this process.
func absolute(path string) string {
	if runtime.GOOS == "windows" { // where .. does not follow links
		if long, err := filepath.EvalSymlinks(path); err == nil {
			path = long // in place of a short name such as REPORT~1.CSV
		}
		if full, err := filepath.Abs(path); err == nil {
			return full
		}
	} else if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		if _, err := os.Stat(dir); err == nil {
			return dir + "/" + path
		}
	}
	return path
}
