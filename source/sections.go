package source

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/fetch"
	"github.com/transduce/transduce/internal/file/input"
)

// A ByteRange is some consecutive bytes of an input.
type ByteRange struct{ Offset, Length int64 }

// A Section is some consecutive elements of a format that is read by [Sections].
type Section[T any] struct {
	// Ranges are all the bytes that it will read.
	Ranges []ByteRange
	// Open gets a buffered reader for each of Ranges. It is called at most once. Its cursor is treated as that of [New] is.
	Open func(ranges []io.Reader) (Cursor[T], error)
}

// Sections returns the elements of a format of your own that is read at offsets. Each run calls plan once, with the stored bytes of in,
// their size, and how large a section should be if the format leaves a choice. Serial runs read the sections in order, and xf.Fold
// reads several at once.
//
// The library opens and closes the input, fetches a [Remote] ahead, reports progress, obeys the run's context, and puts the
// input's name on errors. The run fails if the input changes, if it is compressed or a stream, or if a range is not inside it.
func Sections[T any](in Input, plan func(f io.ReaderAt, size, sectionBytes int64) ([]Section[T], error)) Source[T] {
	const fn = "source.Sections"
	arg.Func(plan != nil, fn)
	s := &sectioned[T]{in.spec(fn), plan}
	s.input.Early.WillRead(true)
	whole := sources.Opened(sources.StopOnUntil(sources.UnderContext(s.open)))
	whole.Split, whole.Exclusive = s.split, s.input.Exclusive
	return wrap(stages.Call(fn, in.Name()), whole)
}

// sectioned is the recipe of a Sections.
type sectioned[T any] struct {
	input input.Spec
	plan  func(f io.ReaderAt, size, sectionBytes int64) ([]Section[T], error)
}

func (s *sectioned[T]) inFile(err error) error { return inFile(s.input.Name, err) }

// planned is what plan has found in one run.
type planned[T any] struct {
	*sectioned[T]
	list   []Section[T]
	ranges *input.Sections
}

func (s *sectioned[T]) planFor(ctx context.Context, f *input.File, req sources.Request) (*planned[T], error) {
	list, err := s.plan(f.View(ctx), f.Size, input.PartBytes(f.Size, req))
	if err != nil {
		return nil, s.inFile(err)
	}
	spans := make([][]fetch.Span, len(list))
	for i, section := range list {
		arg.Check(section.Open != nil, "source.Sections", "plan returned a Section with no Open")
		for _, r := range section.Ranges {
			spans[i] = append(spans[i], fetch.Span{From: r.Offset, To: r.Offset + r.Length})
		}
	}
	ranges, err := s.input.NewSections(f, spans)
	return &planned[T]{s, list, ranges}, s.inFile(err)
}

// open opens a serial run.
func (s *sectioned[T]) open(ctx context.Context) (c sources.Cursor[T], _ error) {
	f, err := s.input.OpenAt(ctx)
	if err != nil {
		return c, s.inFile(err)
	}
	return sources.Over(func() error { return s.inFile(f.Close()) }, func() (sources.Cursor[T], error) {
		p, err := s.planFor(ctx, f, sources.Request{})
		if err != nil {
			return c, err
		}
		return p.cursor(ctx, p.ranges.Expect(f, 0, len(p.list)), 0, len(p.list)), nil
	})
}

func (s *sectioned[T]) split(req sources.Request) (iter.Seq[sources.Part[T]], error) {
	return input.Split(req, s.input.OpenAt, s.inFile, func(ctx context.Context, f *input.File) (iter.Seq[sources.Part[T]], error) {
		p, err := s.planFor(ctx, f, req)
		if err != nil {
			return nil, err
		}
		var expected func(context.Context, int) *input.Section
		if !req.Standalone {
			expected = p.ranges.Expect(f, 0, len(p.list))
		}
		n := req.MaxParts
		if n == 0 {
			n = max(input.PartCount(f.Size, req), 64) // since a small section may still hold many elements
		}
		n = max(min(n, len(p.list), sources.PartLimit), 1)
		return sources.NumberedParts(n, func(i int) sources.Pusher[T] {
			from, to := int(sources.PartStart(uint64(len(p.list)), n, i)), int(sources.PartStart(uint64(len(p.list)), n, i+1))
			return sources.Drain(sources.UnderContext(func(ctx context.Context) (sources.Cursor[T], error) {
				f, release, err := s.input.ForPart(ctx, f, req)
				if err != nil {
					return sources.Cursor[T]{}, s.inFile(err)
				}
				return sources.Over(func() error { return s.inFile(release()) }, func() (sources.Cursor[T], error) {
					if req.Standalone {
						return p.cursor(ctx, p.ranges.Expect(f, from, to), from, to), nil
					}
					return p.cursor(ctx, expected, from, to), nil
				})
			}))
		}), nil
	})
}

// cursor returns the elements of the sections from one index up to another, whose ranges open gives.
func (p *planned[T]) cursor(ctx context.Context, open func(context.Context, int) *input.Section, from, to int) sources.Cursor[T] {
	var section *input.Section
	var current Cursor[T]        // of section; nil between two
	var buffer sources.Buffer[T] // is current, or nil
	closeSection := func() (err error) {
		if section == nil {
			return nil
		}
		defer errs.CloseInto(&err, section.Close)
		last := current
		if section, current = nil, nil; last == nil {
			return nil
		}
		return p.inFile(last.Close())
	}
	// advance goes on to the next section, given how the last has ended.
	advance := func(err error) (bool, error) {
		if section != nil && err == nil {
			err = section.End()
		}
		if err != nil {
			return false, p.inFile(err)
		} else if err := cmp.Or(closeSection(), ctx.Err()); err != nil || from == to {
			return false, err
		}
		section = open(ctx, from)
		opened, err := p.list[from].Open(section.Ranges)
		if from++; err != nil {
			return false, p.inFile(err)
		}
		arg.Check(opened != nil, "source.Sections", "Open returned neither a cursor nor an error")
		current = opened
		buffer, _ = any(opened).(sources.Buffer[T])
		return true, nil
	}
	return sources.Cursor[T]{
		OnClose: closeSection,
		Buffered: func() []T {
			if buffer == nil {
				return nil
			}
			return buffer.Buffered()
		},
		Discard: func(n int) {
			if buffer != nil {
				buffer.Discard(n)
			}
		},
		OnBlame: func(err error) error {
			if blamer, ok := any(current).(Blamer); ok && !hasPosition(err) {
				err = cmp.Or(errs.Failure(blamer.Blame(err)), err)
			}
			return p.inFile(err)
		},
		Next: func() (v T, ok bool, err error) {
			for {
				if current != nil {
					if v, ok, err = current.Next(); ok && err == nil {
						return v, true, nil
					}
				}
				if ok, err = advance(err); !ok {
					return v, false, err
				}
			}
		},
	}
}
