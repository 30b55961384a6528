package cloud_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/fsouza/fake-gcs-server/fakestorage"
	"github.com/google/go-cmp/cmp"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"go.uber.org/goleak"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/blob/memblob"
	"gocloud.dev/blob/s3blob"

	"github.com/transduce/transduce/source"
)

func TestMain(m *testing.M) {
	must(0, os.Setenv("AWS_EC2_METADATA_DISABLED", "true"))
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

// A server is an HTTP server on loopback that notes its requests, and misbehaves as a test tells it to.
type server struct {
	*httptest.Server
	real        http.Handler
	connections atomic.Int64

	mu       sync.Mutex
	requests []string
	fault    func(w http.ResponseWriter, r *http.Request, real http.Handler)
}

func newServer(t testing.TB, real http.Handler) *server {
	s := &server{real: real}
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.String())
	fault := s.fault
	s.mu.Unlock()
	if fault == nil {
		s.real.ServeHTTP(w, r)
	} else {
		fault(w, r, s.real)
	}
}

func (s *server) misbehave(fault func(w http.ResponseWriter, r *http.Request, real http.Handler)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// takeRequests returns those since its last call.
func (s *server) takeRequests() (requests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

// A cutWriter drops the connection after some bytes of the body.
type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(p []byte) (int, error) {
	if w.left -= len(p); w.left >= 0 {
		return w.ResponseWriter.Write(p)
	}
	_, _ = w.ResponseWriter.Write(p[:len(p)+w.left])
	w.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

// A store is a bucket, and its server if it has one.
type store struct {
	*blob.Bucket
	*server
}

func newS3(t testing.TB) store {
	backend := s3mem.New()
	must(0, backend.CreateBucket("sales"))
	s := newServer(t, gofakes3.New(backend).Server())
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &s.URL, UsePathStyle: true, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", ""),
		Retryer: aws.NopRetryer{}, // so that the retries under test are ours
	})
	options := &s3blob.Options{RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired}
	return store{must(s3blob.OpenBucket(context.Background(), client, "sales", options)), s}
}

func newGCS(t testing.TB) store {
	s := newServer(t, nil)
	fake := must(fakestorage.NewServerWithOptions(fakestorage.Options{NoListener: true, ExternalURL: s.URL, PublicHost: s.Listener.Addr().String()}))
	fake.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: "sales"})
	s.real = fake.HTTPHandler()
	t.Setenv("STORAGE_EMULATOR_HOST", s.URL) // with which the client looks for no credentials
	client := must(storage.NewClient(context.Background()))
	client.SetRetry(storage.WithPolicy(storage.RetryNever))
	t.Cleanup(func() { must(0, client.Close()) })
	return store{must(gcsblob.OpenBucket(context.Background(), nil, "sales", &gcsblob.Options{Client: client})), s}
}

func onServers(t *testing.T, test func(*testing.T, store)) {
	t.Run("s3", func(t *testing.T) { test(t, newS3(t)) })
	t.Run("gcs", func(t *testing.T) { test(t, newGCS(t)) })
}

func onStores(t *testing.T, test func(*testing.T, store)) {
	onServers(t, test)
	t.Run("file", func(t *testing.T) { test(t, store{Bucket: must(fileblob.OpenBucket(t.TempDir(), nil))}) })
	t.Run("mem", func(t *testing.T) { test(t, store{Bucket: memblob.OpenBucket(nil)}) })
}

func (s store) put(key, content string) { s.putEncoded(key, content, "") }

func (s store) putEncoded(key, content, encoding string) {
	must(0, s.WriteAll(context.Background(), key, []byte(content), &blob.WriterOptions{ContentType: "text/plain", ContentEncoding: encoding}))
}

func (s store) get(key string) string { return string(must(s.ReadAll(context.Background(), key))) }

// numbered returns about size bytes of lines that all differ.
func numbered(size int) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, "%09d,%016x\n", i, uint64(i)*0x9e3779b97f4a7c15)
	}
	return b.String()
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := must(gzip.NewWriterLevel(&b, gzip.BestSpeed))
	must(io.WriteString(w, content))
	must(0, w.Close())
	return b.String()
}

func readAll(in source.Input) (string, error) {
	r, err := in.OpenBinary(context.Background())
	if err != nil {
		return "", err
	}
	defer func() { must(0, r.Close()) }()
	content, err := io.ReadAll(r)
	return string(content), err
}

func reads(t *testing.T, in source.Input, want string) {
	t.Helper()
	if got, err := readAll(in); err != nil || got != want {
		t.Errorf("%s gave %d bytes and the error %v; want %d bytes, and the same ones", in.Name(), len(got), err, len(want))
	}
}

var longAgo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%.2000s", diff)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v; want one with %q", err, want)
	}
}
