package input

import (
	"context"
	"io"
	"iter"
	"os"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/magic"
)

// An Opener opens a cursor, under the context that source.NewContext describes.
type Opener[T any] = func(context.Context) (sources.Cursor[T], error)

// A TextFormat is the ways in which the records of a text can be found. [TextSource] chooses among them.
type TextFormat[T any] struct {
	// Place gives a failure the name of the input, unless it has a position.
	Place func(error) error
	// Whole reads all of a text.
	Whole func(ctx context.Context, text *Stream) (sources.Cursor[T], error)
	// ByOffset reads the top of a plain text. It returns the number of its parts, which is 0 if it cannot tell, and the way to open each.
	ByOffset func(plain *Plain, top View) (parts int, open func(ctx context.Context, text View, part int) (sources.Cursor[T], error), err error)
	// ByBlock reads a text from front to back, and yields a part for each block in which a record begins.
	ByBlock func(text *Reader, yield func(*Block, Opener[T]) bool) error
}

// textPart returns the source that reads what open gives.
//
//go:noinline
func textPart[T any](format *TextFormat[T], open Opener[T]) sources.Source[T] {
	return sources.Opened(sources.StopOnUntil(sources.UnderContext(func(ctx context.Context) (sources.Cursor[T], error) {
		c, err := open(ctx)
		return c, format.Place(err)
	})))
}

// wholeText returns the source that reads all of the stream that open gives.
//
//go:noinline
func wholeText[T any](format *TextFormat[T], open func(context.Context) (*Stream, error)) sources.Source[T] {
	return textPart(format, func(ctx context.Context) (sources.Cursor[T], error) {
		text, err := open(ctx)
		if err != nil {
			return sources.Cursor[T]{}, err
		}
		return sources.Over(placed(format.Place, text.Close), func() (sources.Cursor[T], error) {
			c, err := format.Whole(ctx, text)
			return c, format.Place(err)
		})
	})
}

//go:noinline
func placed(place func(error) error, release func() error) func() error {
	return func() error { return place(release()) }
}

// TextSource returns the records that format finds in s. It does not split if format has only Whole.
//
//go:noinline
func TextSource[T any](s *Spec, format *TextFormat[T]) sources.Source[T] {
	s.Early.WillRead(false)
	src := wholeText(format, func(ctx context.Context) (*Stream, error) { return s.OpenStream(ctx, Text) })
	if s.Claim != nil || format.ByOffset == nil {
		return src
	}
	whole := sources.OnePart(src.Push)
	src.Exclusive, src.Split = s.Exclusive, func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
		if s.checkPath() != nil {
			return whole, nil
		}
		return Split(req, s.Open, format.Place, func(ctx context.Context, f *File) (iter.Seq[sources.Part[T]], error) {
			if parts, err := offsetParts(ctx, s, f, req, format); parts != nil || err != nil {
				return parts, err
			} else if req.Standalone {
				return whole, nil
			} else if blocks := s.blocksFor(f, req); blocks != nil {
				return blockParts(ctx, s, f, blocks, format), nil
			}
			rest := wholeText(format, func(ctx context.Context) (*Stream, error) { return s.streamOf(ctx, f, Text) })
			return func(yield func(sources.Part[T]) bool) { yield(sources.Part[T]{Push: rest.Push, MayWait: true}) }, nil
		})
	}
	return src
}

// Split opens an input, and returns the parts that split makes of it. Under a fold they share the open file,
// and the last to end closes it.
//
//go:noinline
func Split[T any](req sources.Request, open func(context.Context) (*File, error), place func(error) error,
	split func(context.Context, *File) (iter.Seq[sources.Part[T]], error),
) (parts iter.Seq[sources.Part[T]], err error) {
	ctx, end := req.Scope.Context()
	var f *File
	release := func() error {
		defer end()
		if f == nil {
			return nil
		}
		return place(f.Close())
	}
	errs.CloseOnPanic(func() {
		if f, err = open(ctx); err == nil {
			parts, err = split(ctx, f)
		}
	}, release)
	if err != nil || req.Standalone {
		return parts, errs.WithClose(req.Scope.CauseOf(place(err)), release())
	}
	return sources.Holding(req.Shared.Hold(release), parts), nil
}

// Plain is an uncompressed UTF-8 text that can be read at any offset.
type Plain struct {
	// Start and Size are where the text begins, after any byte order mark, and where it ends.
	Start, Size int64

	req   sources.Request
	meter *meter
}

// plain returns f as a Plain, or nil if it is not one or is better read in blocks. To find its parts by offset, a
// table is read twice, so a fold does that only where it is cheap, or where the user has asked for a number of parts.
func (s *Spec) plain(top View, req sources.Request) (*Plain, error) {
	f := top.file
	suits := f.cheap || req.Standalone || req.MaxParts > 0 && f.remote == nil
	if !suits || f.at == nil || f.Size == 0 || s.Decompress != nil || s.Encoding != nil || f.snapshot == nil && os.SameFile(f.info, f.info) {
		return nil, nil // the last is a file under /sys, whose size is not that of its content
	}
	head := make([]byte, min(magic.HeadBytes, f.Size))
	if n, err := top.ReadAt(head, 0); n < len(head) {
		return nil, err
	}
	mark, utf16 := magic.ByteOrderMark(head)
	if binary, _ := magic.Recognise(head); utf16 || binary != nil {
		return nil, nil
	}
	return &Plain{Start: int64(mark), Size: f.Size, req: req, meter: newMeter(s.Progress, f.Size)}, nil
}

// Advance reports n more bytes of progress.
func (p *Plain) Advance(n int64) { p.meter.add(n) }

// Metered returns r, with its reads reported as progress.
func (p *Plain) Metered(r io.Reader) io.Reader { return p.meter.watch(r) }

// Cuts returns the offsets that cut the text from start into shares of the same
// size, with no regard to lines: one more offset than there are shares.
func (p *Plain) Cuts(start int64) []int64 {
	count := PartCount(p.Size-start, p.req)
	cuts := make([]int64, count+1)
	for i := range cuts {
		cuts[i] = start + int64(sources.PartStart(uint64(p.Size-start), count, i))
	}
	return cuts
}

// offsetParts returns the parts that each find their own place in f, or nil.
func offsetParts[T any](ctx context.Context, s *Spec, f *File, req sources.Request, format *TextFormat[T]) (iter.Seq[sources.Part[T]], error) {
	plain, err := s.plain(View{ctx, f}, req)
	if plain == nil {
		return nil, err
	}
	n, open, err := format.ByOffset(plain, View{ctx, f})
	if n == 0 || err != nil {
		return nil, err
	}
	return sources.NumberedParts(n, func(i int) sources.Pusher[T] {
		return textPart(format, func(ctx context.Context) (sources.Cursor[T], error) {
			f, release, err := s.ForPart(ctx, f, req)
			if err != nil {
				return sources.Cursor[T]{}, err
			}
			return sources.Over(placed(format.Place, release), func() (sources.Cursor[T], error) { return open(ctx, View{ctx, f}, i) })
		}).Push
	}), nil
}
