package rf

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/run"
)

// ToFile runs the reducer that write returns, such as table.Write, into the file at
// path: all of its output, or nothing. The file is compressed if its name ends in
// .gz, and for no other ending. ToFile cannot combine.
//
// Output goes to a hidden file in the same folder. Only when the whole run has its
// result is that synced and renamed onto path, so path may also be the run's input.
// After a failure, a panic or a cancellation, the old file is as it was and the hidden
// one is gone. A file that is replaced keeps its permissions, but not its owner or its
// hard links. A symbolic link is followed. A pipe, a device or /dev/stdout is written
// directly. It commits when [Using] does.
func ToFile[T, R any](path string, write func(io.Writer) Reducer[T, R]) Reducer[T, R] {
	const fn = "rf.ToFile"
	arg.Func(write != nil, fn)
	arg.Check(path != "", fn, "empty path")
	naming := func(err error) error {
		if err == nil {
			return nil
		}
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return using(fn, func() (r Reducer[T, R], _ func(bool) error, _ error) {
		out, err := createOutput(path)
		if err != nil {
			return r, nil, naming(err)
		}
		end := func(ok bool) error { return naming(out.end(ok)) }
		errs.CloseOnPanic(func() {
			r = adapt(write(out.buf).valid(fn), same[run.Inlet[T]], func(result R, err error) (R, error) {
				if err != nil {
					return result, err
				}
				return result, naming(out.finish())
			})
		}, func() error { return end(false) })
		return r, end, nil
	})
}

// An output is one run of ToFile.
type output struct {
	file   *os.File // nil for standard output or error, which stay open
	target string   // what file is renamed to; "" if it is written directly
	// Writes go through buf, and for gzip then through zip and zipped. A buffer keeps
	// its first error, so a reducer that ignores one cannot hide it.
	buf, zipped *bufio.Writer
	zip         *gzip.Writer
}

func createOutput(path string) (*output, error) {
	out := new(output)
	old, err := os.Stat(path)
	standard := standardStream(path, old)
	switch {
	case standard != nil:
	case err == nil && !old.Mode().IsRegular():
		out.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	case err == nil || errors.Is(err, fs.ErrNotExist):
		err = out.createBeside(followLinks(path), old)
	}
	if err != nil {
		return nil, err
	}
	out.buf = bufio.NewWriter(cmp.Or(standard, out.file))
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		out.zipped, out.zip = out.buf, gzip.NewWriter(out.buf)
		out.buf = bufio.NewWriter(out.zip)
	}
	return out, nil
}

// standardStream returns the stream that path is a link to, as /dev/stdout is, or nil. If that
// is redirected to a file, replacing the file would lose all else that is written there.
func standardStream(path string, info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) && followLinks(path) != path {
			return stream
		}
	}
	return nil
}

// followLinks returns the path that a symbolic link leads to, whether or not there is
// a file yet.
func followLinks(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(next) {
			folder, _ := filepath.Split(path) // Join would drop a .. without following links
			next = folder + next
		}
		path = next
	}
}

// createBeside creates the hidden file for target, which has old if it exists.
func (o *output) createBeside(target string, old fs.FileInfo) (err error) {
	mode := fs.FileMode(0o666) // less the umask
	if old != nil {
		mode = old.Mode().Perm()
	}
	folder, _ := filepath.Split(target)
	o.target = target
	o.file, err = os.OpenFile(fmt.Sprintf("%s.transduce-%016x.tmp", folder, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && old != nil {
		_ = o.file.Chmod(mode) // which undoes the umask, on the file systems that have modes
	}
	return err
}

// finish does all that can fail for want of space.
func (o *output) finish() error {
	err := o.buf.Flush()
	if err == nil && o.zip != nil {
		err = cmp.Or(o.zip.Close(), o.zipped.Flush())
	}
	if o.file == nil {
		return err
	} else if err == nil && o.target != "" {
		err = o.file.Sync()
	}
	return cmp.Or(err, o.file.Close())
}

func (o *output) end(ok bool) error {
	_ = o.file.Close() // finish has closed one that matters
	if o.target == "" {
		return nil
	}
	if !ok {
		return os.Remove(o.file.Name())
	}
	if err := os.Rename(o.file.Name(), o.target); err != nil {
		return errors.Join(err, os.Remove(o.file.Name()))
	}
	// The new name is not safe from a crash until its folder is synced. Windows and some
	// file systems cannot do that, and the file is in place by now, so it is no failure.
	folder, _ := filepath.Split(o.target)
	if dir, err := os.Open(folder + "."); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}
