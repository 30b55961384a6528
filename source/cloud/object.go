package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/transduce/transduce/source"
)

const (
	// headBytes is what the first request asks for. It is the first range of a source.Remote.
	headBytes = 256 << 10
	// smallBytes is the size up to which the first request asks for all of a listed object.
	smallBytes = 2 << 20
)

var errChanged = errors.New("the object changed while it was being read; run again once it has been written")

// An object is one version of what a bucket or a URL holds.
type object struct {
	name string
	// get makes one request. A length of -1, which goes with the offset 0, asks for no range.
	get     func(ctx context.Context, offset, length int64) (*response, error)
	listed  *listed // may be nil
	reached bool    // the server has answered before

	// The first response sets these.
	size    int64
	version string
	ranged  bool // a request may begin at any offset
}

func remote(o object) source.Input {
	in := source.Remote(o.name, func(ctx context.Context) (source.RemoteFile, error) {
		o := o
		return o.open(ctx)
	})
	if c := codecs[ending(o.name)]; c.decompress != nil {
		return in.Decompress(c.decompress)
	}
	return in
}

// open learns about o from a request for its first bytes. That costs no more than a HEAD, which a signed URL would refuse.
func (o *object) open(ctx context.Context) (f source.RemoteFile, err error) {
	length := int64(headBytes)
	if o.listed != nil && o.listed.size <= smallBytes {
		length = max(length, o.listed.size)
	}
	first := o.newBody(ctx, 0, -1)
	r, err := o.firstResponse(first.ctx, length)
	if first.response = r; err == nil {
		err = o.learn(r)
	}
	if err != nil {
		_ = first.Close() // which never fails
		return f, err
	}
	if o.ranged {
		first.end = o.size
	}
	gzipped := strings.Contains(r.encoding, "gzip")
	if gzipped || r.decoded || r.size < 0 || r.end > length || !o.ranged && r.size > headBytes {
		take := park(ctx, first)
		return source.RemoteFile{Size: -1, Read: func(context.Context, int64, int64) (io.ReadCloser, error) {
			if !take() {
				return nil, context.Canceled
			} else if gzipped || r.decoded {
				return decodeContent(first, gzipped, o.name)
			}
			return first, nil
		}}, nil
	}
	if r.end > headBytes {
		return o.fromOpenBody(ctx, first), nil
	}
	return o.fromHead(first)
}

// firstResponse returns a response that begins at offset 0. It has all of the object unless another could go on from its end.
func (o *object) firstResponse(ctx context.Context, length int64) (r *response, err error) {
	ask := func(length int64) {
		if r != nil {
			r.close()
		}
		err = retry(ctx, o.reached, func(wait time.Duration) (err error) {
			r, err = o.request(ctx, 0, length, wait)
			return err
		})
	}
	if o.listed != nil && o.listed.size == 0 {
		length = -1
	}
	if ask(length); statusOf(err) == http.StatusRequestedRangeNotSatisfiable { // as for an empty object
		ask(-1)
	}
	if err == nil && r.justModified && !r.isWhole() {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
		ask(length)
	}
	if err == nil && !r.canResume() && !r.isWhole() {
		ask(-1)
	}
	return r, err
}

func (o *object) learn(r *response) error {
	o.size, o.version, o.ranged = r.size, r.version, r.canResume()
	switch l := o.listed; {
	case r.offset != 0 || !o.ranged && !r.isWhole():
		return errWrongRange
	case r.encoding == "br" || r.encoding == "deflate" || r.encoding == "compress":
		return fmt.Errorf("the object has the Content-Encoding %s, which cannot be read; store it plain or with gzip", r.encoding)
	case l != nil && !r.decoded && (r.size >= 0 && r.size != l.size || len(l.md5) > 0 && len(r.md5) > 0 && !bytes.Equal(l.md5, r.md5)):
		return errChanged
	}
	return nil
}

// fromHead reads the short first response at once, which frees its connection.
func (o *object) fromHead(first *body) (source.RemoteFile, error) {
	defer func() { _ = first.Close() }() // which never fails
	head := make([]byte, first.response.end)
	first.end = int64(len(head))
	_, err := io.ReadFull(first, head)
	if err == nil {
		_, err = io.Copy(io.Discard, first) // for a failure that came with the last byte
	}
	return source.RemoteFile{Size: o.size, Read: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		held := head[min(offset, int64(len(head))):min(offset+length, int64(len(head)))]
		rest := o.newBody(ctx, offset+int64(len(held)), offset+length)
		return readCloser{io.MultiReader(bytes.NewReader(held), rest), rest}, nil
	}}, err
}

// fromOpenBody leaves the first response unread until its bytes are wanted, so that they count against the run's memory.
func (o *object) fromOpenBody(ctx context.Context, first *body) source.RemoteFile {
	take := park(ctx, first)
	return source.RemoteFile{Size: o.size, Read: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		if offset == 0 && take() {
			first.end = length
			return first, nil
		}
		return o.newBody(ctx, offset, offset+length), nil
	}}
}

// park closes b when ctx ends, unless the func that it returns has been called. That reports whether its caller now owns b.
func park(ctx context.Context, b *body) (take func() bool) {
	return context.AfterFunc(ctx, func() { _ = b.Close() })
}

type readCloser struct {
	io.Reader
	io.Closer
}
