//go:build unix && !linux

package outfile

import "os"

// Access control lists are copied only on Linux.

func readACL(string) ([]byte, error) { return nil, nil }

func writeACL(*os.File, []byte) error { return nil }
