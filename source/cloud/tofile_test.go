package cloud_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"gocloud.dev/blob"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func raw(w io.Writer) rf.Reducer[string, int] {
	return rf.Each(func(s string) error { return errorOf(io.WriteString(w, s)) })
}

var (
	mebibyte = numbered(1 << 20)[:1<<20]
	errTest  = errors.New("a failure of the test's")
)

func mebibytes(n int) source.Source[string] {
	return source.Through(source.Slice(make([]int, n)), xf.Map(func(int) string { return mebibyte }))
}

func (s store) hasNoOpenUpload(t *testing.T) {
	t.Helper()
	if s.server == nil {
		return
	}
	open := 0
	for _, request := range s.takeRequests() {
		if strings.HasPrefix(request, "POST") && strings.Contains(request, "?uploads") {
			open++
		} else if !strings.HasPrefix(request, "PUT") && strings.Contains(request, "uploadId=") {
			open--
		}
	}
	equal(t, open, 0)
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		for _, key := range []string{"a.csv", "a b+?.gz", "a.zst"} {
			for _, content := range []string{"", "a\n", mebibyte} {
				must(rf.Reduce(source.Of(content), cloud.ToFile(t.Context(), s.Bucket, key, raw)))
				reads(t, cloud.File(s.Bucket, key), content)
				equal(t, s.get(key) == content, key == "a.csv")
			}
		}
		must(rf.Reduce(mebibytes(20), cloud.ToFile(t.Context(), s.Bucket, "large", raw)))
		equal(t, s.get("large") == strings.Repeat(mebibyte, 20), true)
		s.hasNoOpenUpload(t)
	})
}

func TestFoldFromAnObjectIntoItself(t *testing.T) {
	content := "n,hash\n" + numbered(2<<20)
	onStores(t, func(t *testing.T, s store) {
		s.put("a.csv", content+"drop,me\n")
		write := cloud.ToFile(t.Context(), s.Bucket, "a.csv", func(w io.Writer) rf.Reducer[table.Row, int] { return table.Write(w) })
		must(xf.Fold(t.Context(), table.Rows(cloud.File(s.Bucket, "a.csv")), xf.Filter(func(r table.Row) bool { return r.Get("n") != "drop" }), write))
		equal(t, s.get("a.csv") == content, true)
	})
}

func TestAFailedRunLeavesTheOldObject(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		s.put("a", "old")
		for _, size := range []int{0, 1, 22} {
			for name, fail := range map[string]func(cancel func()) error{
				errTest.Error():    func(func()) error { return errTest },
				"panicked":         func(func()) error { panic("panicked") },
				"context canceled": func(cancel func()) error { cancel(); return nil },
			} {
				ctx, cancel := context.WithCancel(t.Context())
				last := source.Through(source.Of(""), xf.TryMap(func(s string) (string, error) { return s, fail(cancel) }))
				says(t, recovered(func() error {
					return errorOf(rf.Reduce(source.Concat(mebibytes(size), last), cloud.ToFile(ctx, s.Bucket, "a", raw)))
				}), name)
				cancel()
				equal(t, s.get("a"), "old")
				s.hasNoOpenUpload(t)
			}
		}
	})
}

func recovered(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return f()
}

func TestAPartThatIsRefusedFailsTheRun(t *testing.T) {
	onServers(t, func(t *testing.T, s store) {
		s.put("a", "old")
		s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
			if r.URL.Query().Get("partNumber") == "2" || r.URL.Query().Has("upload_id") {
				_, _ = io.Copy(io.Discard, r.Body)
				w.WriteHeader(http.StatusForbidden)
			} else {
				real.ServeHTTP(w, r)
			}
		})
		careless := func(w io.Writer) rf.Reducer[string, int] {
			return rf.Each(func(s string) error { _, _ = io.WriteString(w, s); return nil })
		}
		for _, size := range []int{20, 100} {
			err := errorOf(rf.Reduce(mebibytes(size), cloud.ToFile(t.Context(), s.Bucket, "a", careless)))
			says(t, err, "writing a: ")
			equal(t, errors.Is(err, fs.ErrPermission), true)
			equal(t, s.get("a"), "old")
			s.hasNoOpenUpload(t)
		}
	})
}

func TestPartsThatCannotBeDeletedAreReported(t *testing.T) {
	s := newS3(t)
	s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		if r.Method == http.MethodDelete {
			w.WriteHeader(http.StatusForbidden)
		} else {
			real.ServeHTTP(w, r)
		}
	})
	failing := source.Through(source.Of(""), xf.TryMap(func(string) (string, error) { return "", errTest }))
	err := errorOf(rf.Reduce(source.Concat(mebibytes(20), failing), cloud.ToFile(t.Context(), blob.PrefixedBucket(s.Bucket, "out/"), "a", raw)))
	says(t, err, "failed to abort multipart upload")
	equal(t, errors.Is(err, errTest), true)
}

func TestPartsAreSentAtOnce(t *testing.T) {
	s, three := newS3(t), make(chan struct{})
	var arrived atomic.Int64
	s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		if r.URL.Query().Has("partNumber") {
			if arrived.Add(1) == 3 {
				close(three)
			}
			<-three
		}
		real.ServeHTTP(w, r)
	})
	must(rf.Reduce(mebibytes(18), cloud.ToFile(t.Context(), s.Bucket, "a", raw)))
	equal(t, arrived.Load(), 4)
}

func TestRouteHoldsLittleMemory(t *testing.T) {
	const keys, rounds = 40, 2
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	s := newS3(t)
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before, n := heap(), 0
	route := rf.Route(func(string) string {
		if n++; n == keys*rounds {
			if held := heap() - before; held > 20<<20 {
				t.Errorf("%d bytes are held", held)
			}
		}
		return fmt.Sprint(n%keys, []string{".csv", ".zst"}[n%2])
	}, func(key string) rf.Reducer[string, int] { return cloud.ToFile(t.Context(), s.Bucket, key, raw) })
	for key := range must(rf.Reduce(mebibytes(keys*rounds), route)) {
		reads(t, cloud.File(s.Bucket, key), strings.Repeat(mebibyte, rounds))
	}
	equal(t, n, keys*rounds)
	equal(t, len(must(os.ReadDir(temp))), 0)
}

func TestAFailedRouteWritesNothing(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		n := 0
		route := rf.Route(func(string) int { n++; return n }, func(n int) rf.Reducer[string, int] {
			return cloud.ToFile(t.Context(), s.Bucket, fmt.Sprint(n%3), raw)
		})
		says(t, errorOf(rf.Reduce(mebibytes(4), route)), "writing 1: this run writes it twice")
		equal(t, errors.Is(errorOf(contents(s, "*")), fs.ErrNotExist), true)

		chunks := rf.Chunked(1, cloud.ToFile(t.Context(), s.Bucket, "a", raw), rf.Sum[int]())
		says(t, errorOf(rf.Reduce(source.Of("first", "second"), chunks)), "writing a: this run writes it twice")
		reads(t, cloud.File(s.Bucket, "a"), "first")
	})
}

func TestTheLargestObject(t *testing.T) {
	s := newS3(t)
	write := func(partBytes int) error {
		return errorOf(rf.Reduce(mebibytes(1), cloud.ToFile(t.Context(), s.Bucket, "a", raw, cloud.WithWriterOptions(blob.WriterOptions{BufferSize: partBytes}))))
	}
	says(t, write(104), "at most 10000 parts")
	equal(t, must(s.Exists(t.Context(), "a")), false)
	must(0, write(105))
}

func TestWriterOptions(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		write := cloud.ToFile(t.Context(), s.Bucket, "a", raw, cloud.WithWriterOptions(blob.WriterOptions{ContentType: "text/x-a", ContentEncoding: "gzip", IfNotExist: true}))
		must(rf.Reduce(source.Of("first"), write))
		says(t, errorOf(rf.Reduce(source.Of("second"), write)), "FailedPrecondition")
		reads(t, cloud.File(s.Bucket, "a"), "first")
		equal(t, must(s.Attributes(t.Context(), "a")).ContentType, "text/x-a")
	})
}

func TestTheKeyMustTellTheFormat(t *testing.T) {
	s := newS3(t)
	write := func(key, content string) error {
		return errorOf(rf.Reduce(source.Of(content), cloud.ToFile(t.Context(), s.Bucket, key, raw)))
	}
	says(t, write("a.gz", gzipped("a")), "compressed twice")
	says(t, write("a.xz", "a"), "not in that format")
	equal(t, len(s.takeRequests()), 0)
	must(0, write("a.zip", "PK\x05\x06"))
}

func TestAWriteAfterTheEndFails(t *testing.T) {
	s := newS3(t)
	says(t, recovered(func() error {
		return errorOf(rf.Reduce(source.Of("a"), cloud.ToFile(t.Context(), s.Bucket, "a", func(io.Writer) rf.Reducer[string, int] { panic("early") })))
	}), "early")
	var kept io.Writer
	must(rf.Reduce(source.Of("a"), cloud.ToFile(t.Context(), s.Bucket, "a", func(w io.Writer) rf.Reducer[string, int] { kept = w; return raw(w) })))
	equal(t, errors.Is(errorOf(io.WriteString(kept, "b")), fs.ErrClosed), true)
}
