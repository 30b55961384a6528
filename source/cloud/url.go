package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	neturl "net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/transduce/transduce/source"
)

// URL returns what a GET of url gives. Its name and its errors leave out the URL's query, user and password. A nil client
// means [http.DefaultClient], with room for more idle connections than its two.
//
// It is read in ranges if the server honours them, and gives a strong ETag or a Last-Modified by which to notice a change.
// Otherwise it is read as one stream, which rules out a format such as Parquet if there is more than 256 KiB.
func URL(client *http.Client, url string) source.Input {
	u, err := neturl.Parse(url)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return source.Remote("URL", func(context.Context) (source.RemoteFile, error) {
			return source.RemoteFile{}, errors.New("it is malformed, or does not begin with http:// or https://")
		})
	}
	name := (&neturl.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
	return remote(object{name: name, get: func(ctx context.Context, offset, length int64) (*response, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Accept-Encoding", "identity") // so that offsets count the same bytes in every response
		if length >= 0 {
			req.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
		}
		resp, err := orDefault(client).Do(req)
		if e, ok := err.(*neturl.Error); ok {
			e.URL = name
		}
		if err != nil {
			return nil, err
		}
		r, err := fromHTTP(resp)
		if err != nil {
			_ = resp.Body.Close() // whose failure would add nothing
		}
		return r, err
	}})
}

func orDefault(client *http.Client) *http.Client {
	if client != nil {
		return client
	}
	wider := *http.DefaultClient
	if wider.Transport == nil && http.DefaultTransport == standardTransport {
		wider.Transport = widerTransport()
	}
	return &wider
}

var (
	standardTransport = http.DefaultTransport
	// widerTransport can keep a connection for each request that a run makes at once.
	widerTransport = sync.OnceValue(func() http.RoundTripper {
		t, ok := standardTransport.(*http.Transport)
		if !ok {
			return standardTransport
		}
		t = t.Clone()
		t.MaxIdleConnsPerHost = max(t.MaxIdleConnsPerHost, 100)
		return t
	})
)

func fromHTTP(resp *http.Response) (*response, error) {
	h, contentRange := resp.Header, resp.Header.Get("Content-Range") // which some servers send with the wrong status
	switch resp.StatusCode {
	case http.StatusPartialContent:
		if contentRange == "" {
			return nil, errWrongRange
		}
	case http.StatusOK, http.StatusNonAuthoritativeInfo, http.StatusNoContent:
	default:
		seconds, _ := strconv.Atoi(h.Get("Retry-After"))
		return nil, &statusError{resp.StatusCode, min(seconds, 3600)}
	}
	r := &response{body: resp.Body, encoding: strings.ToLower(h.Get("Content-Encoding"))}
	r.decoded = resp.Uncompressed || r.encoding == "" && h.Get("X-Goog-Stored-Content-Encoding") == "gzip"
	// A time in whole seconds tells versions apart only once its second is over.
	modified, noTime := http.ParseTime(h.Get("Last-Modified"))
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now().Truncate(time.Second)
	}
	if tag := h.Get("ETag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		r.version = tag
	} else if r.justModified = noTime == nil && modified.Equal(now); noTime == nil && !r.justModified {
		r.version = tag + modified.String()
	}
	return r, r.setContentRange(contentRange, resp.ContentLength)
}

// A statusError is a response that has no content to read.
type statusError struct{ status, retryAfter int }

func (e *statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status))
}

func (e *statusError) HTTPStatusCode() int { return e.status }

func (e *statusError) Unwrap() error {
	if e.retryAfter <= 0 {
		return nil
	}
	return backoff.RetryAfter(e.retryAfter)
}
