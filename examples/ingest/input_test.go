package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

func TestURLs(t *testing.T) {
	const content = "a\n1\n2\n"
	var tries atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/plain.csv":
			testkit.Must(io.WriteString(w, content))
		case "/zipped.csv.gz":
			w.Header().Set("Content-Encoding", "gzip") // as object stores often do
			testkit.Must(io.WriteString(w, testkit.Gzip("b\n3\n4\n")))
		case "/cut.csv":
			w.Header().Set("Content-Length", strconv.Itoa(len(content)))
			testkit.Must(io.WriteString(w, content[:min(4*int(tries.Add(1)), len(content))]))
		default:
			http.Error(w, content, http.StatusNotFound)
		}
	}))
	defer server.Close()
	s := sqliteSite(t)
	testkit.Says(t, testkit.Err(s.ingest(server.URL+"/gone.csv?key=secret")), "/gone.csv: ", "404")
	s.expectUntouched()
	s.load(server.URL+"/plain.csv", server.URL+"/zipped.csv.gz")
	s.expect(all, "a=1, b=3", "a=2, b=4")

	s = sqliteSite(t)
	s.load(server.URL + "/cut.csv")
	s.expect(all, "a=1", "a=2")
}

func TestStandardInput(t *testing.T) {
	s := sqliteSite(t)
	cmd := s.command("-")
	cmd.Stdin = strings.NewReader("a\n1\n")
	testkit.Must(cmd.Output())
	s.expect(all, "a=1")
}

func TestGzipIsKnownByItsContent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/latest":
			http.Redirect(w, r, "/stored.csv.gz", http.StatusFound)
		case "/stored.csv.gz":
			testkit.Must(io.WriteString(w, testkit.Gzip("a\nredirected\n")))
		case "/expanded.csv.gz":
			testkit.Must(io.WriteString(w, "a\nexpanded\n"))
		case "/twice.csv.gz":
			w.Header().Set("Content-Encoding", "gzip")
			testkit.Must(io.WriteString(w, testkit.Gzip(testkit.Gzip("a\ntwice\n"))))
		case "/cut":
			testkit.Must(io.WriteString(w, testkit.Gzip("a\n1\n2\n")[:20]))
		}
	}))
	defer server.Close()
	s := sqliteSite(t)
	testkit.Is(t, testkit.Err(s.ingest(server.URL+"/cut")), io.ErrUnexpectedEOF)

	cmd := s.command("-concat", "-", server.URL+"/latest", server.URL+"/expanded.csv.gz", server.URL+"/twice.csv.gz", s.file("in.csv", testkit.Gzip("a\nmisnamed\n")))
	cmd.Stdin = strings.NewReader(testkit.Gzip("a\npiped\n", "second member\n"))
	testkit.Must(cmd.Output())
	s.expect(all, "a=piped", "a=second member", "a=redirected", "a=expanded", "a=twice", "a=misnamed")
}

func TestNamingUTF8StillChecksIt(t *testing.T) {
	for encoding, bad := range map[string]string{"utf-8": "\xfc", "UTF8": "\xfc", "unicode-1-1-utf-8": "\xff"} {
		s := sqliteSite(t)
		in := s.file("in.csv", "a\ngood\nx"+bad+"\n")
		s.refuses(argv("-encoding", encoding, in), "in.csv:3:", "not valid", "-encoding")
		s.refuses(argv("-encoding", encoding, s.file("in.csv", "a"+bad+"\n1\n")), "in.csv:1:", "not valid")
		contains(t, s.load("-encoding", encoding, "-rejects", os.DevNull, in), "rejected 1 rows")
		s.expect(all, "a=good")
	}
}

func TestAReplacementCharacterInTheFileIsText(t *testing.T) {
	for encoding, content := range map[string]string{"utf-8": "a\n\uFFFD\n", "latin1": "\uFEFFa\n\uFFFD\n", "utf-16le": "a\x00\n\x00\xfd\xff"} {
		s := sqliteSite(t)
		s.load("-encoding", encoding, s.file("in.csv", content))
		s.expect(all, "a=\uFFFD")
	}
}

func TestNoMessageShowsAPassword(t *testing.T) {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	closed := listener.Addr().String()
	_, port, _ := strings.Cut(closed, ":")
	testkit.NoError(t, listener.Close())

	s := sqliteSite(t)
	t.Chdir(filepath.Dir(s.dsn))
	in := s.file("in.csv", "a\n1\n")
	for _, c := range []struct {
		args []string
		says string
	}{
		{argv("http://ann:se cret@" + closed + "/a.csv"), "%20"},
		{argv("http://ann:se%cret@" + closed + "/a.csv"), "%25"},
		{argv("http://ann:secret@" + closed + "/a.csv?key=secret"), "refused"},
		{argv("ftp://ann:secret@" + closed + "/a.csv"), "ftp://"},
		{argv("postgres://ann:secret@"+closed+"/db", in), "-db"},
		{argv("host=127.0.0.1 port="+port+" password=secret", in), "-db"},
		{argv(in, "-db", "postgres://ann:secret@"+closed+"/db"), "after the flags"},
		{argv(in, "-db=postgres://ann:secret@"+closed+"/db"), "after the flags"},
		{argv("-db", "postgres://ann:secret@"+closed+"/db", in), "refused"},
		{argv("-db", "postgres://ann:se%cret@"+closed+"/db", in), "%25"},
		{argv("-db", "postgres://"+closed+"/secret@"+closed+"/db", in), "%2F"},
		{argv("-db", "host=127.0.0.1 port="+port+" password=secret", in), "refused"},
		{argv("-db", "host=127.0.0.1 port="+port+" password=se cret", in), "apostrophes"},
		{argv("-db", "Host=127.0.0.1;Port="+port+";Password=secret", in), "-db takes"},
		{argv("-db", "host=127.0.0.1;port="+port+";password=secret", in), "-db takes"},
		{argv("-db", "ann:secret@"+closed+"/db", in), "-db takes"},
		{argv("-db", "postgres:/ann:secret@"+closed+"/db", in), "-db takes"},
	} {
		lacks(t, s.refuses(c.args, c.says), "cret")
	}
	s.expectUntouched()
}
