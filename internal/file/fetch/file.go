package fetch

import (
	"context"
	"errors"
	"io"
	"sync"
)

// A File is a file on a slow link, as one run reads it. It is safe for concurrent use.
type File struct {
	size      int64 // -1 for a stream
	read      ReadFunc
	ctx       context.Context
	cancel    func()
	scheduler *Scheduler
	requests  sync.WaitGroup

	// The Scheduler guards these.
	sections map[*Section]bool // that have not been closed
	early    *Section          // that was asked for before the file's turn
	cache    []cached          // what ReadAt has fetched last
}

type cached struct {
	offset int64
	data   []byte
}

// A ReadFunc makes one request.
type ReadFunc = func(ctx context.Context, offset, length int64) (io.ReadCloser, error)

// New returns the file whose bytes read gives, to requests that end when ctx does. It must be closed, which calls cancel to end ctx.
func New(ctx context.Context, cancel func(), s *Scheduler, size int64, read ReadFunc) *File {
	return &File{size: size, read: read, ctx: ctx, cancel: cancel, scheduler: s, sections: map[*Section]bool{}}
}

// Close ends every request, and waits for that. Nothing may be reading a section.
func (f *File) Close() error {
	f.cancel()
	f.scheduler.mu.Lock()
	for sec := range f.sections {
		sec.drop()
	}
	f.scheduler.fetchAhead()
	f.scheduler.mu.Unlock()
	f.requests.Wait()
	return nil
}

// open makes a request. Its body is closed when ctx ends, in case a read of it takes no notice of that.
func (f *File) open(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r, err := f.read(ctx, offset, length)
	if err != nil {
		return nil, err
	} else if r == nil {
		return nil, errors.New("the Read of a source.RemoteFile returned neither a body nor an error")
	}
	b := &body{Reader: r, ctx: ctx, close: sync.OnceValue(r.Close)}
	b.stop = context.AfterFunc(ctx, func() { _ = b.close() })
	return b, nil
}

type body struct {
	io.Reader
	ctx   context.Context
	close func() error
	stop  func() bool
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && b.ctx.Err() != nil {
		err = b.ctx.Err() // which may look like any failure, or like the end
	}
	return n, err
}

func (b *body) Close() error {
	b.stop()
	if err := b.close(); b.ctx.Err() == nil {
		return err
	}
	return nil
}

// smallBytes is the size up to which a file is fetched whole before its turn, whatever parts of it will be read.
const smallBytes = 1 << 20

// FetchEarly begins to fetch f before its turn, as an entry of q. If it will be read at offsets, that is its end, where
// formats keep their index.
func (f *File) FetchEarly(q *Queue, rank int, atOffsets bool) {
	if span := (Span{0, f.size}); f.size > 0 {
		if atOffsets && f.size > smallBytes {
			span.From = f.size - leastBytes
		}
		f.early = f.Expect(q, rank, []Span{span})[0]
	}
}

// takeEarly returns the section of FetchEarly, and its start, if nobody has taken it.
func (f *File) takeEarly() (sec *Section, start int64) {
	f.scheduler.mu.Lock()
	defer f.scheduler.mu.Unlock()
	if sec, f.early = f.early, nil; sec != nil {
		start = sec.ranges[0].start
	}
	return sec, start
}

// Stream returns all of f, from front to back.
func (f *File) Stream(ctx context.Context) (io.ReadCloser, error) {
	if f.size < 0 {
		return f.open(ctx, 0, -1)
	}
	sec, start := f.takeEarly()
	if sec == nil || start > 0 {
		sec = f.Expect(nil, 0, []Span{{0, f.size}})[0]
	}
	return struct {
		io.Reader
		io.Closer
	}{sec.Open(ctx)[0], sec}, nil
}

// CacheEarly waits for what FetchEarly has asked for, and keeps it for ReadAt and for later sections.
func (f *File) CacheEarly() error {
	sec, start := f.takeEarly()
	if sec == nil {
		return nil
	} else if f.size-start > smallBytes {
		return sec.Close()
	}
	return f.cacheSection(sec, cached{start, make([]byte, f.size-start)})
}

func (f *File) cacheSection(sec *Section, into cached) error {
	defer func() { _ = sec.Close() }() // which never fails
	if _, err := io.ReadFull(sec.Open(f.ctx)[0], into.data); err != nil {
		return err
	}
	const mostCached = 4
	f.scheduler.mu.Lock()
	defer f.scheduler.mu.Unlock()
	f.cache = append(f.cache[max(len(f.cache)+1-mostCached, 0):], into)
	return nil
}

// fromCache returns the bytes of span, or nil if they are not all at hand.
func (f *File) fromCache(span Span) []byte {
	for _, c := range f.cache {
		if c.offset <= span.From && span.To <= c.offset+int64(len(c.data)) {
			return c.data[span.From-c.offset : span.To-c.offset]
		}
	}
	return nil
}

// ReadAt is for reads that could not be foreseen, such as those of an index. A small one fetches the bytes around it too.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errors.New("negative offset")
	} else if offset >= f.size {
		return 0, io.EOF
	}
	span := Span{offset, offset + min(int64(len(p)), f.size-offset)}
	f.scheduler.mu.Lock()
	isCached := f.fromCache(span) != nil
	f.scheduler.mu.Unlock()
	if !isCached && len(p) < leastBytes {
		from := max(min(offset, f.size-leastBytes), 0)
		around := cached{from, make([]byte, min(leastBytes, f.size))}
		if err := f.cacheSection(f.Expect(nil, 0, []Span{{from, from + int64(len(around.data))}})[0], around); err != nil {
			return 0, err
		}
	}
	sec := f.Expect(nil, 0, []Span{span})[0]
	defer func() { _ = sec.Close() }() // which never fails
	if n, err = io.ReadFull(sec.Open(f.ctx)[0], p[:span.To-offset]); err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}
