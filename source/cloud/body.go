package cloud

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net/http"
	"sync"
	"time"
)

var errWrongRange = errors.New("the server sent other bytes than the range that was asked for")

// A response is the answer to one request.
type response struct {
	body io.ReadCloser
	// The body has the bytes from offset to end, of an object that has size. The last two are -1 if they are not known.
	offset, end, size int64
	partial           bool   // the server says that it has sent a range
	version           string // differs after any change; empty if the server gives nothing that does
	justModified      bool   // there will be a version in a second
	md5               []byte // may be nil
	encoding          string // the Content-Encoding that has yet to be undone, in lower case
	decoded           bool   // one was undone on the way, so offsets and sizes are not those of the store

	watch watchdog
}

func (r *response) canResume() bool { return r.version != "" && r.size >= 0 && !r.decoded }
func (r *response) isWhole() bool {
	return !r.partial || r.offset == 0 && r.end == r.size && !r.decoded
}

// setContentRange takes the headers Content-Range, which may be empty, and Content-Length, which may be -1.
func (r *response) setContentRange(header string, length int64) error {
	if r.end, r.size, r.partial = length, length, header != ""; !r.partial {
		return nil
	}
	r.size = -1 // which stays for a *
	n, _ := fmt.Sscanf(header, "bytes %d-%d/%d", &r.offset, &r.end, &r.size)
	if r.end++; n < 2 || r.offset < 0 || r.end <= r.offset && r.size != 0 || r.size > 0 && r.end > r.size {
		return fmt.Errorf("the server sent the malformed Content-Range %q", header)
	} else if r.size == 0 {
		r.end = 0
	}
	return nil
}

// request is get that waits a limited time.
func (o *object) request(ctx context.Context, offset, length int64, wait time.Duration) (r *response, err error) {
	ctx, watch := newWatchdog(ctx)
	if err = watch.during(wait, func() (err error) {
		r, err = o.get(ctx, offset, length)
		return err
	}); err != nil {
		watch.cancel(nil)
		return nil, err
	}
	r.watch = watch
	return r, nil
}

// read waits a limited time. It gives io.EOF with the last byte at the latest, and never before it.
func (r *response) read(p []byte, wait time.Duration) (n int, err error) {
	if r.end >= 0 {
		p = p[:min(int64(len(p)), r.end-r.offset)]
	}
	err = r.watch.during(wait, func() (err error) {
		if len(p) > 0 {
			n, err = r.body.Read(p)
		}
		if r.offset += int64(n); err == nil && r.offset == r.end {
			// A driver compares its checksum at the end, and only then is the connection used again.
			if _, err = r.body.Read(make([]byte, 1)); err == nil {
				err = io.EOF
			}
		} else if err == io.EOF && r.offset < r.end {
			err = io.ErrUnexpectedEOF
		}
		return err
	})
	return n, err
}

func (r *response) close() {
	_ = r.body.Close() // which can only repeat the failure of a read
	r.watch.cancel(nil)
}

// A body is a range of an object, from as many requests as that takes.
type body struct {
	object *object
	ctx    context.Context
	cancel func()

	mu          sync.Mutex // guards the rest, since Close may be called during a Read
	offset, end int64      // the end is -1 until it is known
	response    *response  // may be nil
	given       maphash.Hash
	err         error
}

func (o *object) newBody(ctx context.Context, offset, end int64) *body {
	b := &body{object: o, offset: offset, end: end}
	b.ctx, b.cancel = context.WithCancel(ctx)
	return b
}

func (b *body) Read(p []byte) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.end >= 0 {
		p = p[:min(int64(len(p)), b.end-b.offset)]
	}
	for n == 0 && len(p) > 0 && b.err == nil && b.offset != b.end {
		b.err = retry(b.ctx, true, func(wait time.Duration) (err error) {
			n, err = b.try(p, wait)
			return err
		})
	}
	if b.err == nil && b.offset == b.end {
		return n, io.EOF
	}
	return n, b.err
}

// try reads once. If it gives some bytes, any error is one that another try would not mend.
func (b *body) try(p []byte, wait time.Duration) (n int, err error) {
	if b.response == nil {
		if err := b.resume(wait); err != nil {
			b.drop()
			return 0, err
		}
	}
	n, err = b.response.read(p, wait)
	if b.offset += int64(n); !b.object.ranged {
		_, _ = b.given.Write(p[:n]) // which never fails
	}
	if err != nil {
		b.drop()
	}
	if err == io.EOF && !b.object.ranged {
		b.end = b.offset
	}
	if err == io.EOF || n > 0 && isTransient(err, true) {
		return n, nil
	}
	return n, err
}

// resume gets a response whose next byte is that of b.
func (b *body) resume(wait time.Duration) (err error) {
	o, offset, length := b.object, int64(0), int64(-1)
	if o.ranged {
		offset, length = b.offset, b.end-b.offset
	}
	b.response, err = o.request(b.ctx, offset, length, wait)
	r := b.response
	switch {
	case statusOf(err) == http.StatusRequestedRangeNotSatisfiable:
		return errChanged
	case err != nil:
		return err
	case o.version != "" && r.version != o.version || o.size >= 0 && r.size >= 0 && r.size != o.size:
		return errChanged
	case r.offset > offset || o.ranged && (r.decoded || r.end >= 0 && r.end <= offset) || !o.ranged && !r.isWhole():
		return errWrongRange
	}
	if o.ranged && r.end < 0 {
		r.end = o.size
	}
	return b.skip(wait)
}

// skip passes over what the response has before b's offset. With no version to go by, those bytes must be the ones that b has given.
func (b *body) skip(wait time.Duration) error {
	r := b.response
	if r.offset == b.offset {
		return nil
	}
	var skipped maphash.Hash
	skipped.SetSeed(b.given.Seed())
	for buf := make([]byte, 32<<10); r.offset < b.offset; {
		n, err := r.read(buf[:min(int64(len(buf)), b.offset-r.offset)], wait)
		if _, _ = skipped.Write(buf[:n]); err == io.EOF && r.offset < b.offset {
			return errChanged
		} else if err != nil && err != io.EOF {
			return err
		}
	}
	if !b.object.ranged && skipped.Sum64() != b.given.Sum64() {
		return errChanged
	}
	return nil
}

func (b *body) drop() {
	if b.response != nil {
		b.response.close()
		b.response = nil
	}
}

func (b *body) Close() error {
	b.cancel()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.drop()
	return nil
}
