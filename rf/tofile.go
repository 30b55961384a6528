package rf

import (
	"io"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/outfile"
	"github.com/transduce/transduce/internal/reducers"
)

// ToFile runs the reducer that write returns, such as table.Write, into the file at
// path: all of its output, or nothing. ToFile cannot combine.
//
// Output goes to a hidden file in the same folder. Only when the whole run has its
// result is that synced and renamed onto path, so path may also be the run's input.
// After a failure, a panic or a cancellation, the old file is as it was and the hidden
// one is gone. The end of a [Using] inside ToFile may still write, and any later write
// fails. A run that names one file twice fails before it replaces any.
//
// If the name ends in .gz, whatever is written is compressed with gzip, even if it is
// compressed already. If it ends in .bz2, .lz4, .xz, .zip or .zst, the output must be in
// that format: write through a compressor, and close it in the end of a [Using].
//
// A read-only file is refused. A file that is replaced keeps its mode, its group and on
// Linux its access control list, but not its owner or its hard links. If the group cannot
// be kept, the mode is narrowed so that nobody gains by that. A symbolic link is followed.
// A pipe, a device, or a descriptor such as /dev/stdout or /dev/fd/3 is written directly.
func ToFile[T, R any](path string, write func(io.Writer) Reducer[T, R]) Reducer[T, R] {
	const fn = "rf.ToFile"
	arg.Func(write != nil, fn)
	arg.Check(path != "", fn, "empty path")
	return using(fn, func(held *reducers.Resource) (r Reducer[T, R], err error) {
		if held.File, err = outfile.Create(path, nil); err != nil {
			return r, err
		}
		return write(held.File.Writer()), nil
	})
}
