package mmapvec

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// Lines returns the lines of the file at path, which each run maps and unmaps. It builds no index, so it
// suits a single pass, and xf.Fold can read it in parallel. It accepts the same files as [Open].
func Lines(path string, opts ...Option) source.Source[string] {
	return scanned("mmapvec.Lines", path, opts, source.Lines)
}

// BorrowedLines is [Lines] with no allocation for a line, which is valid only
// until the next element, as with source.BorrowedLines.
func BorrowedLines(path string, opts ...Option) source.Source[[]byte] {
	return scanned("mmapvec.BorrowedLines", path, opts, source.BorrowedLines)
}

// scanned returns the lines of the file at path as read gives them.
func scanned[T any](fn, path string, opts []Option, read func(source.Input, ...source.Option) source.Source[T]) source.Source[T] {
	c := newConfig(fn, opts)
	return named(stages.Call(fn, path), read(mapped(path), append(c.stream, source.SkipLines(c.skip))...))
}

func named[T any](name string, src source.Source[T]) source.Source[T] {
	return public.Wrap(name, public.Unwrap(name, src))
}

// mapped returns the input that is read by copying out of a new mapping.
func mapped(path string) source.Input {
	return stages.Pack[source.Input](input.Spec{Name: path, Path: path, Open: func(context.Context) (*input.File, error) {
		m, err := openMapping(path)
		if err != nil {
			return nil, err
		}
		return input.Local(mappedFile{io.NewSectionReader(m, 0, int64(len(m.data))), m.file}, m.Close)
	}})
}

// A mappedFile has the methods that input.Local looks for.
type mappedFile struct {
	*io.SectionReader
	file *os.File
}

func (f mappedFile) Stat() (fs.FileInfo, error) { return f.file.Stat() }

// excerpt returns the lines of v as read gives them.
func excerpt[T any](v *Vec, read func(source.Input, ...source.Option) source.Source[T]) source.Source[T] {
	f, from, to := v.file, v.from, v.to
	in := stages.Pack[source.Input](input.Spec{
		Name: f.path, Excerpt: true, LinesBefore: from,
		Open: func(context.Context) (*input.File, error) {
			start, size, err := f.span(from, to)
			if err != nil {
				return nil, err
			}
			return input.Local(io.NewSectionReader(f, start, size), func() error { return nil })
		},
	})
	// Lines are copied out many at a time, but none is given after a Close.
	return source.Through(read(in, f.stream...), xf.Check(func(T) error { return f.mapping.checkOpen() }))
}

// Split returns at most n views of v with as many lines each, as rf.Splitter
// describes.
func (v *Vec) Split(n int) ([]rf.Reducible[string], error) {
	return v.stream.(rf.Splitter[string]).Split(n)
}

// splitting returns the source read(v), which splits into read of views.
func splitting[T any](v *Vec, read func(*Vec) source.Source[T]) source.Source[T] {
	whole := public.Unwrap("", read(v))
	whole.Exclusive, whole.Split = false, func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
		_, size, err := v.file.span(v.from, v.to)
		if err != nil {
			return nil, &source.Error{Name: v.file.path, Err: err}
		}
		n := max(min(input.PartCount(size, req), v.Len()), 1)
		cut := func(i int) int { return v.from + int(sources.PartStart(uint64(v.Len()), n, i)) }
		return sources.NumberedParts(n, func(i int) sources.Pusher[T] { return public.Unwrap("", read(v.file.vec(cut(i), cut(i+1), true))).Push }), nil
	}
	return public.Wrap(whole.Name, whole)
}

// BorrowedLines returns the lines with no allocation for each, which is valid only until the next element,
// as with source.BorrowedLines. xf.Fold can read it in parallel.
func (v *Vec) BorrowedLines() source.Source[[]byte] {
	return named(v.String()+".BorrowedLines", splitting(v, func(v *Vec) source.Source[[]byte] { return excerpt(v, source.BorrowedLines) }))
}

// A Line is a line with its index in the whole file, counted from 0.
type Line struct {
	Index int
	Text  string
}

// Numbered returns the lines with their indexes in the whole file. For a view, or after [SkipLines], these
// are not the indexes that At takes. xf.Fold can read it in parallel.
func (v *Vec) Numbered() source.Source[Line] {
	return named(v.String()+".Numbered", splitting(v, func(v *Vec) source.Source[Line] {
		return source.Through(v.stream, xf.MapIndexed(func(i int, text string) Line { return Line{v.from + i, text} }))
	}))
}

// Backward is [Vec.Numbered] from the last line to the first. xf.Fold reads it on one core.
func (v *Vec) Backward() source.Source[Line] {
	return named(v.String()+".Backward", source.New(func() (source.Cursor[Line], error) {
		return &backward{vec: v, last: Line{Index: v.to}}, v.file.mapping.checkOpen()
	}))
}

type backward struct {
	vec    *Vec
	last   Line
	failed bool
}

func (b *backward) Next() (_ Line, ok bool, err error) {
	if b.last.Index == b.vec.from {
		return Line{}, false, nil
	}
	b.last.Index--
	b.last.Text, err = b.vec.At(b.last.Index - b.vec.from)
	b.failed = err != nil
	return b.last, err == nil, err
}

func (b *backward) Blame(err error) error {
	return &source.Error{Name: b.vec.file.path, Line: b.last.Index + 1, Record: b.last.Text, Err: err}
}

func (b *backward) Close() error {
	if b.failed {
		return nil
	}
	return b.vec.file.check()
}
