package input

import (
	"bufio"
	"context"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/file/magic"
	"github.com/transduce/transduce/internal/remedy"
)

// A Form is what a Stream makes of the stored bytes.
type Form int

const (
	// Binary is decompressed.
	Binary Form = iota
	// Decoded is also decoded to UTF-8, and has no byte order mark.
	Decoded
	// Text is Decoded, and refuses a magic.Format.
	Text
)

// A Stream is an input, read from front to back through some layers.
type Stream struct {
	io.Reader
	// MayBeLive is set if its size is not known, so that to read ahead could mean to wait for its writer.
	MayBeLive bool
	closers   []func() error // the innermost first
}

// Close closes every layer. It is idempotent.
func (s *Stream) Close() error {
	closers := s.closers
	s.closers = nil
	return errs.CloseAll(len(closers), func(i int) error { return closers[len(closers)-1-i]() })
}

// OpenStream opens s. Reads fail once ctx is done, so whatever passes over input sees a cancellation within one buffer.
func (s Spec) OpenStream(ctx context.Context, form Form) (*Stream, error) {
	if s.Claim != nil {
		if err := s.Claim(); err != nil {
			return nil, err
		}
	}
	f, err := s.Open(ctx)
	if err != nil {
		return nil, err
	}
	return s.streamOf(ctx, f, form, f.Close)
}

// streamOf returns the Stream of f, which s has opened. That ends by calling closers, as a failure does.
func (s Spec) streamOf(ctx context.Context, f *File, form Form, closers ...func() error) (_ *Stream, err error) {
	stream := &Stream{MayBeLive: f.Size < 0, closers: closers}
	if errs.CloseOnPanic(func() { err = s.addLayers(ctx, stream, f, form) }, stream.Close); err != nil {
		return nil, errs.WithClose(err, stream.Close())
	}
	return stream, nil
}

func (s Spec) addLayers(ctx context.Context, stream *Stream, f *File, form Form) (err error) {
	add := func(layer io.ReadCloser) { stream.Reader, stream.closers = layer, append(stream.closers, layer.Close) }
	if s.Claim != nil || stream.MayBeLive {
		cancel.DeliverBuffered(ctx)
	}
	reading, stopReading := context.WithCancel(ctx)
	stop := func() error {
		stopReading()
		return nil
	}
	defer func() { stream.closers = append(stream.closers, stop) }() // so it is called first
	stored, err := f.stream(reading)
	if err != nil {
		return err
	}
	add(stored)
	if stream.Reader = checked(ctx.Err, stored); s.Excerpt {
		return nil
	}
	stream.Reader = bufio.NewReaderSize(newMeter(s.Progress, f.Size).watch(stream.Reader), 64<<10)
	if s.Decompress != nil {
		expanded, err := s.Decompress(stream.Reader)
		if err != nil {
			return err
		}
		add(&decompressed{ReadCloser: expanded})
	}
	if f.remote != nil && (s.Decompress != nil || stream.MayBeLive) {
		add(f.remote.InBackground(stream.Reader))
	}
	if form == Text {
		if stream.Reader, err = refuseBinary(stream.Reader); err != nil {
			return err
		}
	}
	if form != Binary {
		var unmarked transform.Transformer = transform.Nop
		if s.Encoding != nil {
			unmarked = s.Encoding.NewDecoder()
		}
		stream.Reader = transform.NewReader(stream.Reader, &bomOverride{unicode.BOMOverride(unmarked), unmarked})
	}
	stream.Reader = checked(func() error { return cancel.Err(ctx) }, stream.Reader) // since a little gzip can hold much text
	return nil
}

// bomOverride wraps [unicode.BOMOverride], which waits for three bytes even if the first
// rules out a byte order mark. That would hold back a short first line of a live stream.
type bomOverride struct {
	transform.Transformer
	unmarked transform.Transformer // nil once the choice is made
}

func (b *bomOverride) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if b.unmarked != nil {
		switch string(src) {
		case "", "\xef", "\xef\xbb", "\xfe", "\xff": // which a mark may begin with
		default:
			if length, utf16 := magic.ByteOrderMark(src); length == 0 && !utf16 {
				b.Transformer = b.unmarked
			}
			b.unmarked = nil
		}
	}
	return b.Transformer.Transform(dst, src, atEOF)
}

// refuseBinary returns all of r, unless that is a magic.Format. It reads no further than
// it must to tell, so that it does not wait on a live stream.
func refuseBinary(r io.Reader) (io.Reader, error) {
	var head []byte
	format, undecided := magic.Recognise(head)
	for one := make([]byte, 1); undecided; format, undecided = magic.Recognise(head) {
		if _, err := io.ReadFull(r, one); err != nil {
			r = readFunc(func([]byte) (int, error) { return 0, err })
			break
		}
		head = append(head, one[0])
	}
	if format != nil {
		return nil, remedy.Errorf("the input is %s, not text; %v", format.What, format.Remedy)
	}
	return io.MultiReader(strings.NewReader(string(head)), r), nil
}

// checked returns r, which fails before a read if check does.
func checked(check func() error, r io.Reader) io.Reader {
	return readFunc(func(p []byte) (int, error) {
		if err := check(); err != nil {
			return 0, err
		}
		return r.Read(p)
	})
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }
