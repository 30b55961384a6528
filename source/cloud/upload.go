package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"gocloud.dev/blob"
)

// mostParts is how many parts an object may have, by driver.
var mostParts = map[string]int64{"s3blob": 10_000, "azureblob": 50_000}

// An upload is an object that is being sent. It must be aborted, which does nothing once it has been committed.
type upload struct {
	io.Writer  // takes the content
	ctx        context.Context
	compressor io.Closer // may be nil
	end        func(ok bool) error
	failed     bool // a write has returned the driver's failure
}

func newUpload(ctx context.Context, to destination, options blob.WriterOptions, c codec) (*upload, error) {
	name, open := driverName(to.bucket), openWriter
	if name == "s3blob" {
		open = openS3
	}
	parts := mostParts[name]
	if parts > 0 {
		options.BufferSize, options.MaxConcurrency = cmp.Or(options.BufferSize, 5<<20), cmp.Or(options.MaxConcurrency, 3)
	}
	w, end, err := open(ctx, to, &options)
	if err != nil {
		return nil, err
	}
	u, size := &upload{ctx: ctx, end: end}, int64(0)
	u.Writer = writerFunc(func(p []byte) (int, error) {
		if size += int64(len(p)); parts > 0 && size > parts*int64(options.BufferSize) {
			return 0, fmt.Errorf("the store takes at most %d parts, and the output is more than that many of %d bytes; "+
				"set a larger BufferSize with cloud.WithWriterOptions", parts, options.BufferSize)
		}
		n, err := w.Write(p)
		u.failed = u.failed || err != nil && ctx.Err() == nil
		return n, err
	})
	if c.compress != nil {
		compressor, err := c.compress(u.Writer)
		if err != nil {
			return nil, errors.Join(err, u.abort())
		}
		u.Writer, u.compressor = compressor, compressor
	}
	return u, nil
}

func (u *upload) commit() error {
	if u.compressor != nil {
		if err := u.compressor.Close(); err != nil {
			return err
		}
	}
	if err := u.ctx.Err(); err != nil {
		return err
	}
	end := u.end
	u.end = nil
	return end(true)
}

func (u *upload) abort() error {
	if u.end == nil {
		return nil
	} else if err := u.end(false); !u.failed {
		return err
	}
	return nil
}

// openWriter is for a driver that discards an object whose context has ended. Bucket.Upload would not do: when its reader
// fails, gcsblob, fileblob and memblob publish what they have.
func openWriter(ctx context.Context, to destination, options *blob.WriterOptions) (io.Writer, func(ok bool) error, error) {
	ctx, cancel := context.WithCancel(ctx)
	w, err := to.bucket.NewWriter(ctx, to.key, options)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	return w, func(ok bool) error {
		defer cancel()
		if ok {
			return w.Close()
		}
		cancel()
		_ = w.Close() // which reports that it was cancelled
		return nil
	}, nil
}

// openS3 stops an upload by failing its reader. The SDK deletes the parts with the upload's own context, so that must not end first.
func openS3(ctx context.Context, to destination, options *blob.WriterOptions) (io.Writer, func(ok bool) error, error) {
	ctx, stop := context.WithCancel(ctx)
	sending, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	r, w := io.Pipe()
	done, watched := make(chan struct{}), make(chan struct{})
	var result error
	go func() {
		defer close(done)
		result = to.bucket.Upload(sending, to.key, r, options)
		r.CloseWithError(result)
	}()
	go func() {
		defer close(watched)
		defer giveUp()
		<-ctx.Done()
		w.CloseWithError(errAborted)
		select {
		case <-done:
		case <-time.After(patience):
		}
	}()
	write := func(p []byte) (int, error) {
		n, err := w.Write(p)
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
		return n, err
	}
	return writerFunc(write), func(ok bool) error {
		if ok {
			_ = w.Close() // which never fails
		} else {
			stop()
		}
		<-done
		gaveUp := errors.Is(result, context.Canceled) && !errors.Is(result, errAborted)
		stop()
		<-watched
		if gaveUp {
			return fmt.Errorf("the store did not answer for %v, so an incomplete upload may be left: %w", patience, result)
		} else if !ok && errors.Is(result, errAborted) {
			return nil
		}
		return result
	}, nil
}

// errAborted is a cancellation, since the SDK reports a failure to delete the parts only in place of one.
var errAborted = fmt.Errorf("the upload was stopped: %w", context.Canceled)
