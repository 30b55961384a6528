//go:build !unix

package outfile

import (
	"errors"
	"io/fs"
	"os"
)

func isDescriptor(string) bool { return false }

func openDescriptor(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func mayWrite(string) bool { return true }

func copyPermissions(file *os.File, _ string, old fs.FileInfo) {
	_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
}
