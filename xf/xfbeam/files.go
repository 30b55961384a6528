package xfbeam

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local" // for paths with no scheme

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A file is one unit of work. Its Number is its place in order of name.
type file struct {
	Number int
	Path   []byte // since a name need not be UTF-8, as a string in Beam must
}

// withSystem calls use with the file system that has path.
func withSystem(ctx context.Context, path string, use func(filesystem.Interface) error) (err error) {
	system, err := filesystem.New(ctx, path)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := system.Close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	return use(system)
}

// spread returns files as a PCollection that a runner may share among its workers.
func spread(s beam.Scope, files []file) beam.PCollection {
	return beam.Reshuffle(s, beam.CreateList(s, files))
}

// A reading is the way from the bytes of a file to the elements that are reduced.
type reading[A, B any] struct {
	read  func(source.Input) source.Source[A]
	stage xf.Transducer[A, B]
}

// push calls step with each element that comes of f. It reports whether step or a stage has stopped the
// run. A stop that begins inside the source ends only its file, as under source.Files.
func (r reading[A, B]) push(ctx context.Context, f file, step func(B) error) (stopped bool, err error) {
	path, stopped := string(f.Path), true
	end := source.New(func() (source.Cursor[A], error) { // is opened only if nothing has stopped
		stopped = false
		return source.Of[A]().Pull(), nil
	})
	err = withSystem(ctx, path, func(system filesystem.Interface) error {
		in := source.FS(opener(func(path string) (io.ReadCloser, error) { return system.OpenRead(ctx, path) }), path)
		_, err := xf.TransduceContext(ctx, source.Concat(r.read(in), end), r.stage, rf.Each(step))
		return err
	})
	return stopped && err == nil, err
}

// An opener is as much of an fs.FS as source.FS needs.
type opener func(path string) (io.ReadCloser, error)

func (open opener) Open(path string) (fs.File, error) {
	r, err := open(path)
	if err != nil {
		return nil, err
	}
	if f, ok := r.(fs.File); ok {
		return f, nil // so that a local file can still be read at any offset, as Parquet needs
	}
	return stream{r}, nil
}

type stream struct{ io.ReadCloser }

func (stream) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
