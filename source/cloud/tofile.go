package cloud

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"mime"
	"strings"
	"sync"

	"gocloud.dev/blob"

	"github.com/transduce/transduce/rf"
)

// A WriteOption changes how [ToFile] writes.
type WriteOption struct{ options blob.WriterOptions }

// WithWriterOptions sets the options of the upload, such as ContentType and IfNotExist. BufferSize is the size of a part, and
// MaxConcurrency is how many are sent at once. For S3 and Azure the defaults are 5 MiB and 3. A ContentEncoding of gzip compresses the
// output. It panics if ContentMD5 is set, since the content is not known before the run.
func WithWriterOptions(o blob.WriterOptions) WriteOption {
	const fn = "cloud.WithWriterOptions"
	check(len(o.ContentMD5) == 0, fn, "ContentMD5 is set")
	check(o.BufferSize >= 0 && o.MaxConcurrency >= 0, fn, "negative BufferSize or MaxConcurrency")
	o.Metadata = maps.Clone(o.Metadata)
	return WriteOption{o}
}

// ToFile runs the reducer that write returns, such as table.Write, into the object of b that has key: all of its output, or
// nothing. The object appears only when the whole run has its result. After a failure, a panic or the end of ctx, the old object is as it was, and
// the parts that were sent to S3 are deleted. Several objects of one run appear one after another, as [rf.Using] describes.
// A run that writes one key of b twice fails.
//
// If key ends in .gz or .zst, the output is compressed, and is refused if it is in that format already. If it ends in .bz2, .lz4,
// .xz or .zip, the output must be in that format.
//
// One ToFile of a program at a time uploads while its run goes on, and holds about 40 MiB. Any other, as under rf.Route, holds
// 64 KiB, keeps the rest in a temporary file that they all share, and uploads when its run ends.
//
// S3 takes 10,000 parts, which by default is 48 GiB, and Azure takes 50,000, or 244 GiB. More output fails the run; for that, see [WithWriterOptions].
func ToFile[T, R any](ctx context.Context, b *blob.Bucket, key string, write func(io.Writer) rf.Reducer[T, R], opts ...WriteOption) rf.Reducer[T, R] {
	const fn = "cloud.ToFile"
	check(ctx != nil, fn, "nil context")
	check(b != nil, fn, "nil bucket")
	check(key != "", fn, "empty key")
	check(write != nil, fn, "nil func")
	var options blob.WriterOptions
	for _, opt := range opts {
		options = opt.options
	}
	options.ContentType = cmp.Or(options.ContentType, mime.TypeByExtension(ending(key)), "application/octet-stream")
	return rf.Claim(destination{b, key}, rf.Using(func() (r rf.Reducer[T, R], end func(bool) error, err error) {
		out := &output{ctx: ctx, destination: destination{b, key}, options: options}
		if err := out.begin(); err != nil {
			return r, nil, out.named(err)
		}
		defer func() {
			if end == nil { // write has panicked
				_ = out.end(false)
			}
		}()
		r = write(out.buf)
		return r, out.end, nil
	}))
}

type destination struct {
	bucket *blob.Bucket
	key    string
}

func (d destination) String() string { return d.key }

// streaming is held by the one output that uploads during its run. A driver keeps whole parts in memory, so an upload for
// each key of a Route would have no bound.
var streaming sync.Mutex

// An output is the content of one object on its way.
type output struct {
	ctx context.Context
	destination
	options blob.WriterOptions
	// buf keeps its first error, so a caller that ignores one cannot hide it.
	buf *bufio.Writer

	// The first bytes that leave buf set one of upload and spool.
	upload   *upload
	spool    *spool
	isStream bool // it holds streaming
	complete bool // the run has its result
}

func (o *output) begin() error {
	if err := o.ctx.Err(); err != nil {
		return err
	}
	o.buf = bufio.NewWriterSize(writerFunc(func(p []byte) (int, error) {
		n, err := o.store(p)
		return n, o.named(err)
	}), 64<<10)
	return nil
}

func (o *output) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing %s: %w", o.key, storeError{err})
}

func (o *output) store(p []byte) (n int, err error) {
	if err = o.ctx.Err(); err == nil && o.upload == nil && o.spool == nil {
		err = o.start(p)
	}
	if err != nil {
		return 0, err
	} else if o.spool != nil {
		return o.spool.Write(p)
	}
	return o.upload.Write(p)
}

// start chooses where the content goes, which begins with head.
func (o *output) start(head []byte) (err error) {
	format := o.format()
	switch c := codecs[format]; {
	case c.compress != nil && bytes.HasPrefix(head, []byte(c.signature)):
		return fmt.Errorf("the output is in the format %s already, and would be compressed twice; write plain bytes", format)
	case c.compress == nil && !bytes.HasPrefix(head, []byte(c.signature)):
		return fmt.Errorf("the key ends in %s, but the output is not in that format; end it in .gz or .zst, which are compressed for you", format)
	}
	if o.isStream = !o.complete && streaming.TryLock(); o.isStream || o.complete {
		return o.startUpload()
	}
	o.spool, err = newSpool()
	return err
}

// format returns the ending of the format that the object is stored in.
func (o *output) format() string {
	if strings.EqualFold(o.options.ContentEncoding, "gzip") {
		return ".gz"
	}
	return ending(o.key)
}

func (o *output) startUpload() (err error) {
	o.upload, err = newUpload(o.ctx, o.destination, o.options, codecs[o.format()])
	return err
}

// end publishes the object if ok, and releases all that o holds.
func (o *output) end(ok bool) (err error) {
	defer func() {
		o.buf.Reset(writerFunc(func([]byte) (int, error) { return 0, o.named(fs.ErrClosed) }))
		_, _ = o.buf.WriteByte(0), o.buf.Flush() // which gives it an error to keep
		if o.upload != nil {
			err = errors.Join(err, o.named(o.upload.abort()))
		}
		if o.spool != nil {
			o.spool.close()
		}
		if o.isStream {
			streaming.Unlock()
		}
	}()
	if o.complete = ok; !ok {
		return nil
	} else if err := o.buf.Flush(); err != nil {
		return err
	}
	if o.spool != nil {
		err = o.uploadSpool()
	} else if o.upload == nil {
		err = o.start(nil)
	}
	if err == nil {
		err = o.upload.commit()
	}
	return o.named(err)
}

func (o *output) uploadSpool() error {
	if err := o.startUpload(); err != nil {
		return err
	}
	return o.spool.copyTo(o.upload)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
