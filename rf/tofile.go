package rf

import (
	"io"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/outfile"
)

// ToFile runs the reducer that write returns, such as table.Write, into the file at
// path: all of its output, or nothing. Under xf.Fold it opens the file once, and the
// reducer must be one that Fold takes.
//
// Missing folders are made. Output goes to a hidden file in the same folder. Only when the whole run has its
// result is that synced and renamed onto path, so path may also be the run's input.
// After a failure, a panic or a cancellation, the old file is as it was, and the hidden one is gone, as are the
// new folders that nothing else is in. The end of a [Using] inside ToFile may still write, and any later write
// fails. A run that names one file twice fails before it replaces any. Where each group, chunk or window
// commits its own file, the run fails rather than replace that of an earlier one, for which it keeps about 400 bytes of each.
//
// If the name ends in .gz, the output is compressed with gzip, and is refused if it is gzip
// already. If it ends in .bz2, .lz4, .xz, .zip or .zst, the output must be in
// that format: see [ToCompressedFile].
//
// A read-only file is refused. A file that is replaced keeps its mode, its group and on Linux its access
// control list. It keeps its owner if root replaces it. Its other hard links keep the old content. If the group cannot be kept, the mode is narrowed so
// that nobody gains access. A symbolic link is followed. A pipe, a device, or a descriptor such as
// /dev/stdout or /dev/fd/3 is written directly.
func ToFile[T, R any](path string, write func(io.Writer) Reducer[T, R]) Reducer[T, R] {
	return toFile("rf.ToFile", path, nil, write)
}

// ToCompressedFile is [ToFile] through any compressor, whatever the name of the file: zstd, say, or a gzip
// that uses all cores. Each run calls compress with the file, and closes the result, which must not close the file.
func ToCompressedFile[T, R any](path string, compress func(io.Writer) (io.WriteCloser, error),
	write func(io.Writer) Reducer[T, R],
) Reducer[T, R] {
	arg.Func(compress != nil, "rf.ToCompressedFile")
	return toFile("rf.ToCompressedFile", path, compress, write)
}

func toFile[T, R any](fn, path string, compress outfile.Compressor, write func(io.Writer) Reducer[T, R]) Reducer[T, R] {
	arg.Func(write != nil, fn)
	arg.Check(path != "", fn, "empty path")
	return renamed(stages.Call(fn, path), using(fn, func(env reducers.Env, held *reducers.Resource) (r Reducer[T, R], err error) {
		f, err := outfile.Create(path, compress, cancel.PerRun[outfile.Written](env.Scope))
		if err != nil {
			return r, err
		}
		held.File = file{f}
		return write(f.Writer()), nil
	}))
}

// file is the reducers.File of a ToFile.
type file struct{ *outfile.File }

func (file) Distinct(files []reducers.File) error {
	all := make([]*outfile.File, len(files))
	for i, f := range files {
		all[i] = f.(file).File
	}
	return outfile.Distinct(all)
}
