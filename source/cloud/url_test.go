package cloud_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
)

type serve func(w http.ResponseWriter, r *http.Request, content string)

func withTag(w http.ResponseWriter, r *http.Request, content string) {
	w.Header().Set("ETag", fmt.Sprintf("%q", content[max(len(content)-20, 0):]))
	http.ServeContent(w, r, "", longAgo, strings.NewReader(content))
}

// servers are the ways in which servers differ.
var servers = map[string]serve{
	"with an ETag": withTag,
	"with no version": func(w http.ResponseWriter, r *http.Request, content string) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	},
	"with a weak ETag": func(w http.ResponseWriter, r *http.Request, content string) {
		w.Header().Set("ETag", `W/"1"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	},
	"ignores Range": func(w http.ResponseWriter, r *http.Request, content string) {
		r.Header.Del("Range")
		withTag(w, r, content)
	},
	"ignores the end of Range": func(w http.ResponseWriter, r *http.Request, content string) {
		if start, _, ok := strings.Cut(r.Header.Get("Range"), "-"); ok {
			r.Header.Set("Range", start+"-")
		}
		withTag(w, r, content)
	},
	"sends less than Range": func(w http.ResponseWriter, r *http.Request, content string) {
		var start, end int
		if n, _ := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &start, &end); n == 2 {
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", start, min(end, start+150_000)))
		}
		withTag(w, r, content)
	},
	"tells no length": func(w http.ResponseWriter, _ *http.Request, content string) { _, _ = io.WriteString(w, content) },
	"encodes": func(w http.ResponseWriter, _ *http.Request, content string) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, gzipped(content))
	},
}

func TestEachKindOfServer(t *testing.T) {
	old := numbered(1 << 20)
	for name, serve := range servers {
		t.Run(name, func(t *testing.T) {
			// The first two responses are cut. From the second, the server has next.
			read := func(first, next string) (string, error) {
				var n atomic.Int64
				s := newServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					switch n := n.Add(1); {
					case r.Method != http.MethodGet:
						w.WriteHeader(http.StatusForbidden)
					case n == 1 || n == 2 && r.Header.Get("Range") == "" && strings.HasPrefix(name, "with "):
						serve(&cutWriter{w, 100_000}, r, first)
					case n == 2:
						serve(&cutWriter{w, 120_000}, r, next)
					default:
						serve(w, r, next)
					}
				}))
				return readAll(cloud.URL(nil, s.URL+"/a.csv"))
			}
			for _, content := range []string{"", "a\n", old[:200_000], old} {
				equal(t, must(read(content, content)) == content, true)
			}
			says(t, errorOf(read(old, strings.ToUpper(old))), "changed")
			says(t, errorOf(read(old, old[:50_000])), "changed")
		})
	}
}

func TestAServerThatIgnoresRangeGetsOneRequest(t *testing.T) {
	content := numbered(2 << 20)
	for _, name := range []string{"ignores Range", "ignores the end of Range", "tells no length", "encodes"} {
		s := newServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { servers[name](w, r, content) }))
		reads(t, cloud.URL(s.Client(), s.URL+"/a.csv"), content)
		equal(t, len(s.takeRequests()), 1)
		if name != "ignores the end of Range" {
			reads(t, cloud.URL(s.Client(), s.URL+"/arrives-plain.csv.gz?signature=1"), content)
		}
	}
}

func TestAWrongRangeIsRefused(t *testing.T) {
	s := newServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Range", "bytes=0-262143")
		withTag(w, r, numbered(1<<20))
	}))
	says(t, errorOf(readAll(cloud.URL(nil, s.URL))), "other bytes")
}

func TestConnectionsAreReused(t *testing.T) {
	const atOnce = 8
	var arrived atomic.Int64
	full := [2]chan struct{}{make(chan struct{}), make(chan struct{})}
	s := newServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := arrived.Add(1)
		if n%atOnce == 0 {
			close(full[(n-1)/atOnce])
		}
		<-full[(n-1)/atOnce]
		withTag(w, r, "a\n")
	}))
	for range full {
		must(source.Collect(source.Concurrent(source.Slice(make([]int, atOnce)), atOnce, func(context.Context, int) (string, error) {
			return readAll(cloud.URL(nil, s.URL))
		})))
	}
	equal(t, s.connections.Load(), atOnce)
}

func TestSecretsAreNotShown(t *testing.T) {
	s := newServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop?token=secret", http.StatusFound)
		case r.URL.Path == "/malformed":
			w.Header().Set("Location", "/%zz?token=secret")
			w.WriteHeader(http.StatusFound)
		case r.URL.Path == "/a.csv" && password == "secret" && r.URL.RawQuery == "token=secret":
			_, _ = io.WriteString(w, "a")
		default:
			http.Error(w, r.URL.String(), http.StatusNotFound)
		}
	}))
	base := strings.Replace(s.URL, "://", "://me:secret@", 1)
	in := cloud.URL(nil, base+"/a.csv?token=secret#secret")
	equal(t, in.Name(), s.URL+"/a.csv")
	reads(t, in, "a")
	equal(t, errors.Is(errorOf(readAll(cloud.URL(nil, base+"/absent"))), fs.ErrNotExist), true)
	for _, url := range []string{base + "/absent", base + "/loop", base + "/malformed", base + "/%zz", "ftp" + base[4:]} {
		src := lines(cloud.URL(nil, url+"?token=secret"))
		if err := errorOf(source.Collect(src)); err == nil || strings.Contains(fmt.Sprintf("%v %+v", src, err), "secret") {
			t.Errorf("%v: %v", src, err)
		}
	}
}

// inMemory is a transport with no sockets, for tests on a fake clock.
type inMemory func(r *http.Request) (*http.Response, error)

func (f inMemory) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func fakeURL(f inMemory) source.Input {
	return cloud.URL(&http.Client{Transport: f}, "http://localhost/a?token=secret")
}

func recorded(r *http.Request, content string) *http.Response {
	w := httptest.NewRecorder()
	withTag(w, r, content)
	return w.Result()
}

// silence is a body that sends nothing until its request ends.
type silence struct{ context.Context }

func (s silence) Read([]byte) (int, error) {
	<-s.Done()
	return 0, s.Err()
}

func TestStallsThatAreFollowedByProgressNeverEndARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		content, start := numbered(10_000), time.Now()
		var starts []string
		reads(t, fakeURL(func(r *http.Request) (*http.Response, error) {
			starts = append(starts, r.Header.Get("Range"))
			resp := recorded(r, content)
			if resp.ContentLength > 1000 {
				resp.Body = io.NopCloser(io.MultiReader(io.LimitReader(resp.Body, 1000), silence{r.Context()}))
			}
			return resp, nil
		}), content)
		equal(t, starts[:3], []string{"bytes=0-262143", "bytes=1000-10016", "bytes=2000-10016"})
		equal(t, time.Since(start) > 2*time.Minute, true)
	})
}

func TestAMinuteWithNoProgressEndsARun(t *testing.T) {
	for cause, transport := range map[string]inMemory{
		"503 Service Unavailable": func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
		},
		"sent nothing": func(r *http.Request) (*http.Response, error) { return nil, errorOf(silence{r.Context()}.Read(nil)) },
		"unexpected EOF": func(r *http.Request) (*http.Response, error) {
			resp := recorded(r, "content")
			resp.Body = http.NoBody
			return resp, nil
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := errorOf(readAll(fakeURL(transport)))
			says(t, err, cause)
			says(t, err, "gave up")
			if took := time.Since(start); took < 50*time.Second || took > 80*time.Second || errors.Is(err, context.Canceled) {
				t.Errorf("after %v: %v", took, err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start = time.Now()
			equal(t, errors.Is(errorOf(source.Collect(source.WithContext(ctx, lines(fakeURL(transport))))), context.DeadlineExceeded), true)
			equal(t, time.Since(start), time.Second)
		})
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, requests := time.Now(), 0
		reads(t, fakeURL(func(r *http.Request) (*http.Response, error) {
			if requests++; requests == 1 {
				return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"20"}}, Body: http.NoBody}, nil
			}
			return recorded(r, "a"), nil
		}), "a")
		equal(t, time.Since(start), 20*time.Second)
	})
}

func TestLastModifiedCountsOnceItsSecondIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		content, modified := numbered(1<<20), time.Now()
		f, _, err := fakeURL(func(r *http.Request) (*http.Response, error) {
			w := httptest.NewRecorder()
			http.ServeContent(w, r, "", modified, strings.NewReader(content))
			content = strings.ToUpper(content) // at first in the same second
			return w.Result(), nil
		}).OpenAt()
		must(0, err)
		equal(t, string(must(io.ReadAll(io.NewSectionReader(f, 0, 400_000)))), content[:400_000])
		modified = time.Now()
		says(t, errorOf(f.ReadAt(make([]byte, 1), 900_000)), "changed")
		must(0, f.Close())
	})
}
