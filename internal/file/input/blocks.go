package input

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Block is some of the text of an input that is read from front to back. It leads to the
// blocks after it, and is freed once nothing refers to it or to an earlier one.
type Block struct {
	Offset int64 // in the text
	Data   []byte
	// Err is set in the last block. It is what ended the text, be it io.EOF or a failure.
	Err error

	next atomic.Pointer[Block]
	text *blockReader
}

// End returns the offset after b.
func (b *Block) End() int64 { return b.Offset + int64(len(b.Data)) }

// Next returns the block after b, or nil. It reads that if nobody has, and may be called concurrently.
func (b *Block) Next() *Block {
	if b.Err == nil && b.next.Load() == nil {
		b.text.readAfter(b)
	}
	return b.next.Load()
}

// Section returns a reader of the text between two offsets, from b on. The second may lie beyond its end.
func (b *Block) Section(from, to int64) io.Reader { return io.LimitReader(b.From(from), to-from) }

// From returns a reader of the text from an offset, in b or after it.
func (b *Block) From(offset int64) *Reader { return &Reader{b, offset} }

// A Reader reads from block to block.
type Reader struct {
	block *Block
	at    int64
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.at >= r.block.End() {
		if r.block.Err != nil {
			return 0, r.block.Err
		}
		r.block = r.block.Next()
	}
	n := copy(p, r.block.Data[r.at-r.block.Offset:])
	r.at += int64(n)
	return n, nil
}

// Rest returns a block that begins with unused, which are the last bytes that r has given, and goes on as r would.
func (r *Reader) Rest(unused []byte) *Block {
	b := r.block
	rest := &Block{Offset: r.at - int64(len(unused)), Data: slices.Concat(unused, b.Data[r.at-b.Offset:]), Err: b.Err, text: b.text}
	rest.next.Store(b.Next())
	return rest
}

type blockReader struct {
	mu              sync.Mutex
	text            io.ReadCloser // nil once closed
	firstSize, size int           // of the blocks
	// inUse has the blocks in which parts begin, oldest first. Fresh memory costs a tenth of the time of
	// inflating, so a block's is used again once its part and all earlier ones have ended.
	inUse []*blockUse
}

type blockUse struct {
	data  []byte
	ended atomic.Bool
}

// use notes that a part begins in b.
func (r *blockReader) use(b *Block) *blockUse {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inUse = append(r.inUse, &blockUse{data: b.Data})
	return r.inUse[len(r.inUse)-1]
}

func (r *blockReader) buffer(size int) []byte {
	for len(r.inUse) > 0 && r.inUse[0].ended.Load() {
		data := r.inUse[0].data
		if r.inUse[0], r.inUse = nil, r.inUse[1:]; cap(data) >= size {
			return data[:0]
		}
	}
	return make([]byte, 0, size)
}

// crashed is the error of a read that panicked, as a user's decompressor may.
type crashed struct{ pool.Outcome }

func (*crashed) Error() string { return "the read panicked" }

func (r *blockReader) readAfter(b *Block) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b.next.Load() != nil {
		return
	}
	size := r.size
	if b.End() == 0 {
		size = r.firstSize
	}
	next := &Block{Offset: b.End(), text: r}
	pool.Catch(func() error {
		if r.text == nil {
			return errs.ErrAbandoned
		}
		next.Data = r.buffer(size)
		for empty := 0; len(next.Data) < size; {
			n, err := r.text.Read(next.Data[len(next.Data):size])
			if next.Data = next.Data[:len(next.Data)+n]; err != nil {
				return err
			} else if n > 0 {
				empty = 0
			} else if empty++; empty == 100 { // the patience of package bufio
				return io.ErrNoProgress
			}
		}
		return nil
	}, func(outcome pool.Outcome) {
		if outcome.Crashed() {
			next.Err = &crashed{outcome}
		} else {
			next.Err = outcome.Get()
		}
		b.next.Store(next)
	})
}

func (r *blockReader) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := r.text
	r.text = nil
	return text.Close()
}

// blockParts returns the parts that format finds in the text of f, which it reads as they are asked for. Each begins
// in a block of its own, which depends on the bytes alone. The failure to read or to close the text is a last part.
//
//go:noinline
func blockParts[T any](ctx context.Context, s *Spec, f *File, blocks *blockReader, format *TextFormat[T]) iter.Seq[sources.Part[T]] {
	return func(yield func(sources.Part[T]) bool) {
		wanted := true
		yieldPart := func(push sources.Pusher[T]) bool {
			wanted = wanted && yield(sources.Part[T]{Push: func(scope *cancel.Scope, in stages.Consumer[T]) error {
				err := push(scope, in)
				if crash, ok := errors.AsType[*crashed](err); ok {
					return crash.Get()
				}
				return err
			}})
			return wanted
		}
		err := blocks.read(ctx, s, f, func(text *Reader) error {
			return format.ByBlock(text, func(first *Block, open Opener[T]) bool {
				use, push := blocks.use(first), textPart(format, open).Push
				return yieldPart(func(scope *cancel.Scope, in stages.Consumer[T]) error {
					defer use.ended.Store(true)
					return push(scope, in)
				})
			})
		})
		if err != nil {
			yieldPart(func(scope *cancel.Scope, _ stages.Consumer[T]) error { return scope.CauseOf(format.Place(err)) })
		}
	}
}

func (r *blockReader) read(ctx context.Context, s *Spec, f *File, read func(*Reader) error) (err error) {
	text, err := s.streamOf(ctx, f, Text)
	if err != nil {
		return err
	}
	r.text = text
	defer errs.CloseInto(&err, r.close)
	return read((&Block{text: r}).From(0))
}
