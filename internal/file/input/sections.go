package input

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/transduce/transduce/internal/file/fetch"
)

// Sections is the ranges of a File that a run will read, section by section.
type Sections struct {
	Spans [][]fetch.Span
	meter *meter
}

// NewSections returns the Sections of f, which s has opened. It fails if a span is not inside f. Bytes that are in
// no section count as progress at once.
func (s *Spec) NewSections(f *File, spans [][]fetch.Span) (*Sections, error) {
	skipped := f.Size
	for i, section := range spans {
		for _, span := range section {
			if span.From < 0 || span.To < span.From || span.To > f.Size {
				return nil, fmt.Errorf("section %d needs the bytes from %d to %d, but there are only %d; the input is cut short or damaged", i, span.From, span.To, f.Size)
			}
			skipped -= span.To - span.From
		}
	}
	sections := &Sections{spans, newMeter(s.Progress, f.Size)}
	sections.meter.add(max(skipped, 0))
	return sections, nil
}

// View returns f, for reads that fail once ctx is done.
func (f *File) View(ctx context.Context) View { return View{ctx, f} }

// Expect says that the sections from one index up to another will be read from f. It returns the func that opens one of those.
func (s *Sections) Expect(f *File, from, to int) func(ctx context.Context, i int) *Section {
	var remote []*fetch.Section
	if f.remote != nil {
		remote = f.remote.Expect(nil, 0, s.Spans[from:to]...)
	}
	return func(ctx context.Context, i int) *Section {
		spans := s.Spans[i]
		section := &Section{Ranges: make([]io.Reader, len(spans)), meter: s.meter}
		if remote != nil {
			section.remote, remote[i-from] = remote[i-from], nil
			section.Ranges = section.remote.Open(ctx)
		}
		for j, span := range spans {
			r := section.Ranges[j]
			if remote == nil {
				r = f.View(ctx).Section(span.From, span.To)
			}
			section.unread += span.To - span.From
			section.Ranges[j] = bufio.NewReaderSize(section.watch(checked(ctx.Err, r)), int(min(span.To-span.From, 64<<10)))
		}
		return section
	}
}

// A Section is one of Sections, open.
type Section struct {
	Ranges []io.Reader

	remote *fetch.Section
	meter  *meter
	mu     sync.Mutex // since a format may read its ranges at the same time
	unread int64
	err    error
}

//go:noinline
func (s *Section) watch(r io.Reader) io.Reader {
	return readFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		s.meter.add(int64(n))
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.unread -= int64(n); err != io.EOF && s.err == nil {
			s.err = err
		}
		return n, err
	})
}

// End is for a section whose format has come to its end. It returns the first failure of a read, which the format
// may have taken for that end.
func (s *Section) End() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.meter.add(s.unread)
	}
	return s.err
}

// Close gives up what has not been read.
func (s *Section) Close() error {
	if s.remote == nil {
		return nil
	}
	return s.remote.Close()
}
