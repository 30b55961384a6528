package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
)

// A destination is the open file that takes the bytes for a path.
type destination struct {
	file     *os.File
	borrowed bool        // file is standard output or error, which stay open
	target   string      // what file is renamed to; "" if it is written directly
	old      fs.FileInfo // of what was at the path; nil if nothing was
}

func open(path string) (*destination, error) {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		old = nil
	} else if err != nil {
		return nil, err
	}
	d := &destination{old: old}
	target := followLinks(path)
	if d.file = standardStream(old); d.file != nil && (target != path || isDescriptor(path)) {
		d.borrowed = true
		return d, nil
	}
	switch {
	case old != nil && !old.Mode().IsRegular():
		d.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	case isDescriptor(target):
		d.file, err = openDescriptor(target)
	case old != nil && (old.Mode()&0o222 == 0 || !mayWrite(target)):
		// A rename asks only the folder for permission, and root is refused nothing.
		err = fmt.Errorf("%w: the file is read-only; make it writable, or remove it first", fs.ErrPermission)
	default:
		err = d.createBeside(absolute(target))
	}
	return d, err
}

func (d *destination) close() error {
	if d.borrowed {
		return nil
	}
	return d.file.Close()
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

func hiddenName() string { return fmt.Sprintf(".transduce-%016x.tmp", rand.Uint64()) }

// createBeside creates the hidden file for target.
func (d *destination) createBeside(target string) (err error) {
	mode := fs.FileMode(0o666) // less the umask
	if d.old != nil {
		mode = 0o600 // since whoever opened it before it had its permissions could go on reading
	}
	folder, _ := filepath.Split(target)
	d.target = target
	d.file, err = os.OpenFile(folder+hiddenName(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && d.old != nil {
		copyPermissions(d.file, target, d.old)
	}
	return err
}
