//go:build !unix

package outfile

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
)

func isDescriptor(string) bool { return false }

func openDescriptor(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func mayWrite(string) bool { return true }

const reopenFlags = 0

func descriptorLimit() uint64 { return math.MaxUint64 }

// A folderID is the same for every spelling of a folder's path. On Windows, EvalSymlinks gives each name as it is stored.
type folderID string

func identify(folder string) (folderID, error) {
	path, err := filepath.EvalSymlinks(folder)
	return folderID(path), err
}

func sameOwner(_, _ fs.FileInfo) bool { return true }

func permissionsOf(_ string, old fs.FileInfo) func(*os.File) {
	return func(file *os.File) { _ = file.Chmod(old.Mode().Perm()) } // some file systems have no modes
}
