//go:build !linux || arm

package outfile

import "os"

// startWriteBack does nothing, since only Linux has a call for it.
func startWriteBack(*os.File, int64, int64) {}
