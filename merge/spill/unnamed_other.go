//go:build !windows

package spill

import (
	"errors"
	"os"
)

// createUnnamed returns a new file that only this user can read, and that is gone once it is closed.
func createUnnamed(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "transduce-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
