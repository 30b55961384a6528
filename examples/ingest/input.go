package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/transduce/transduce/source"
)

// input returns what an argument names: standard input, a URL or a file.
func input(ctx context.Context, name string) source.Input {
	if name == "-" {
		return stdin(ctx)
	}
	if u, err := url.Parse(name); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		return download(ctx, u)
	}
	return source.File(name)
}

// stdin goes through a pipe, because a read of os.Stdin cannot be interrupted.
func stdin(ctx context.Context) source.Input {
	return source.Opener("stdin", func() (io.ReadCloser, error) {
		r, w := io.Pipe()
		context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
		go func() {
			_, err := io.Copy(w, os.Stdin)
			w.CloseWithError(err)
		}()
		return r, nil
	})
}

// download returns the body at u. Reading it fails if it is cut short, unless
// the server has given neither a length nor chunks.
func download(ctx context.Context, u *url.URL) source.Input {
	name := u.Scheme + "://" + u.Host + u.Path // a user or a query may hold a secret
	zipped := strings.EqualFold(path.Ext(u.Path), ".gz")
	in := source.Opener(name, func() (io.ReadCloser, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
		if err != nil {
			return nil, err
		}
		if zipped {
			request.Header.Set("Accept-Encoding", "identity") // or net/http may unzip it first
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err.(*url.Error).Err // without the whole URL
		}
		if response.StatusCode != http.StatusOK {
			_ = response.Body.Close() // it is not read
			return nil, fmt.Errorf("the server answered %s", response.Status)
		}
		return body{response.Body, response.ContentLength}, nil
	})
	if zipped {
		return in.Gzip()
	}
	return in
}

// body tells Progress its size.
type body struct {
	io.ReadCloser
	size int64
}

func (b body) Size() int64 { return b.size }
