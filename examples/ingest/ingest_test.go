package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

const all = "SELECT * FROM data"

func TestLoads(t *testing.T) {
	for _, c := range []struct {
		reason string
		flags  string
		files  []string
		want   []string
	}{
		{"one file", "-batch 2", []string{"a,b\n1,\n3,4\n5,6\n"}, []string{"a=1, b=", "a=3, b=4", "a=5, b=6"}},
		{"as a spreadsheet saves it", "", []string{"\uFEFF a ;b\r\n007;\"x\r\ny\"\r\n;\r\n"}, []string{"a=007, b=x\r\ny"}},
		{"as the flags say", "-skip 1 -delimiter : -encoding latin1", []string{"Title\na:b\n\xfc:1,5\n"}, []string{"a=ü, b=1,5"}},
		{"a tab by name", `-delimiter \t`, []string{"a,b\tc\n1\t2\n"}, []string{"a,b=1, c=2"}},
		{"only a header", "", []string{"a,b\n"}, nil},
		{"names that differ in case", "", []string{"n,N,n_2\n1,2,3\n"}, []string{"n=1, N_3=2, n_2=3"}},
		{"B wins, A runs on", "", []string{"id,x\n1,a\n2,b\n", "ID,y\n9,c\n"}, []string{"id=9, x=a, y=c", "id=2, x=b, y NULL"}},
		{"B runs on", "", []string{"id,x\n", "y,ID\nc,9\n"}, []string{"id=9, x NULL, y=c"}},
		{"A is empty", "", []string{"", "y\nc\n"}, []string{"y=c"}},
		{
			"a full join", "-join k", []string{"k,x\na,1\nb,2\n", "K,y\nb,3\nb,4\nc,5\n"},
			[]string{"k=a, x=1, y NULL", "k=b, x=2, y=3", "k=b, x=2, y=4", "k=c, x NULL, y=5"},
		},
		{
			"SQL stays text", "", []string{`"x""); drop table t;--",?,$1` + "\n'); drop table t;--,\\N,\\.\n"},
			[]string{`x"); drop table t;--='); drop table t;--, ?=\N, $1=\.`},
		},
	} {
		t.Run(c.reason, func(t *testing.T) {
			inBoth(t, func(s site) {
				args := strings.Fields(c.flags)
				for _, content := range c.files {
					args = append(args, s.file("in.csv", content))
				}
				s.load(args...)
				s.expect(all, c.want...)
			})
		})
	}
}

func TestSamples(t *testing.T) {
	inBoth(t, func(s site) {
		report := testkit.Must(s.ingest("-rows", "2500", "-table", `my "t"`))
		var rows, seconds, rate, heap float64
		testkit.Must(fmt.Sscanf(report, `loaded %f rows into table "my \"t\""`+"\n%f s, %f rows/s, peak heap %f MiB\n", &rows, &seconds, &rate, &heap))
		testkit.Equal(s, []bool{rows == 2500, rate > 0, heap > 0}, []bool{true, true, true})
		s.expect(`SELECT count(DISTINCT id) AS ids, count(a39) AS a, count(b39) AS b FROM "my ""t"""`, "ids=2500, a=2500, b=2500")
	})
}

func TestAFailureLeavesNothing(t *testing.T) {
	for _, c := range []struct {
		flags string
		files []string
		says  []string
	}{
		{"-batch 1", []string{"a,b\n1,2\n3,4\n5\n"}, []string{"in0.csv:4:", "1 fields", "-rejects FILE"}},
		{"", []string{"Title\na,b\n1,2\n"}, []string{"in0.csv:1:", "-skip N"}},
		{"", []string{"a\n\xfc\n"}, []string{"in0.csv:2:", "-encoding NAME"}},
		{"-encoding klingon", nil, []string{"-encoding"}},
		{"-delimiter ab", nil, []string{"-delimiter"}},
		{"-batch 1", []string{"a\n1\n2\n", "b\n1\n\"2\n"}, []string{"in1.csv:3:", "not closed"}},
		{"-batch 1 -join k", []string{"k\n9\n10\n", "k\n9\n"}, []string{"in0.csv:3:", "not sorted", "numbers"}},
		{"-join k", []string{"k\n1\n", "a,b\n1,2\n"}, []string{"in1.csv:1:", `no column "k"`}},
		{"", []string{"n,N\n1,2\n", "n\n1\n"}, []string{"in0.csv:1:", "rename"}},
		{"", []string{""}, []string{"empty"}},
		{"no-such.csv", nil, []string{"no-such.csv"}},
		{"-batch 0", nil, []string{"-batch"}},
		{"-join k a.csv", nil, []string{"two files"}},
		{"a b -append", nil, []string{"after the flags"}},
		{"- -", nil, []string{"standard input"}},
		{"-rows 1 -db mysql://host/db", nil, []string{"postgres://"}},
	} {
		inBoth(t, func(s site) {
			args := strings.Fields(c.flags)
			for i, content := range c.files {
				args = append(args, s.file(fmt.Sprintf("in%d.csv", i), content))
			}
			testkit.Says(s, testkit.Err(s.ingest(args...)), c.says...)
			s.expectUntouched()
		})
	}
}

func TestAppend(t *testing.T) {
	inBoth(t, func(s site) {
		s.exec("CREATE TABLE data (a TEXT UNIQUE, b TEXT)")
		first := s.file("first.csv", "b,a\nx,1\n")
		testkit.Says(s, testkit.Err(s.ingest(first)), "exists", "-append")
		s.load("-append", first)

		// The row at fault is in the middle of the second batch.
		clash := s.file("clash.csv", "a\n2\n3\n4\n5\n1\n6\n7\n")
		testkit.Says(s, testkit.Err(s.ingest("-append", "-batch", "3", clash)), "clash.csv:6:", "constraint")
		testkit.Says(s, testkit.Err(s.ingest("-append", s.file("wide.csv", "a,extra\n8,9\n"))), "wide.csv:2:", "extra")
		s.expect(all, "a=1, b=x")
	})
}

func TestTheLoserOfARaceKeepsTheWinnersDatabase(t *testing.T) {
	for range 20 {
		s := sqliteSite(t)
		in := s.file("in.csv", "a\n1\n")
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() { _, _ = s.ingest(in) })
		}
		runs.Wait()
		s.expect(all, "a=1")
	}
}

func TestWhatPostgresWouldChangeIsRefused(t *testing.T) {
	s := postgresSite(t)
	testkit.Says(t, testkit.Err(s.ingest(s.file("in.csv", strings.Repeat("n", 64)+"\n1\n"))), "in.csv:1:", "63 bytes")
	nul := s.file("in.csv", "a\n1\nx\x00\n3\n")
	testkit.Says(t, testkit.Err(s.ingest(nul)), "in.csv:3:", "NUL")
	s.expectUntouched()
	s.load("-rejects", filepath.Join(t.TempDir(), "bad.csv"), nul)
	s.expect(all, "a=1", "a=3")

	s.exec("CREATE TABLE typed (n integer)")
	testkit.Says(t, testkit.Err(s.ingest("-append", "-table", "typed", s.file("in.csv", "n\n1\nx\n3\n"))), "in.csv:3:")
}

func TestRejects(t *testing.T) {
	inBoth(t, func(s site) {
		a := s.file("a.csv", "x,y\n1,1\n=1+1\n3,3\n4,\xff\n5,5\n")
		b := s.file("b.csv", "z\n1\n2\n3\n4,4\n5\n")
		testkit.Says(s, testkit.Err(s.ingest("-rejects", b, a, b)), "would overwrite")

		bad := filepath.Join(s.TempDir(), "bad.csv")
		report := testkit.Must(s.ingest("-rejects", bad, a, b))
		testkit.Equal(s, strings.Contains(report, "rejected 3 rows"), true)
		s.expect(all, "x=1, y=1, z=1", "x NULL, y NULL, z=2", "x=3, y=3, z=3", "x=5, y=5, z=5")
		brief := xf.Map(func(r reject) string {
			return fmt.Sprintf("%s:%d %s %.15s", filepath.Base(r.File), r.Line, r.Record, r.Cause)
		})
		testkit.Equal(s, testkit.Must(xf.Into(table.Structs[reject](source.File(bad)), brief)), []string{
			"a.csv:3 '=1+1 the row has 1 f", "a.csv:5 4,\uFFFD the text is not", "b.csv:5 4,4 the row has 2 f",
		})
	})
}

func TestURLs(t *testing.T) {
	const content = "a\n1\n2\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/plain.csv":
			testkit.Must(io.WriteString(w, content))
		case "/zipped.csv.gz":
			w.Header().Set("Content-Encoding", "gzip") // as object stores often do
			testkit.Must(io.WriteString(w, testkit.Gzip("b\n3\n4\n")))
		case "/cut.csv":
			w.Header().Set("Content-Length", "100")
			testkit.Must(io.WriteString(w, content))
		default:
			http.Error(w, content, http.StatusNotFound)
		}
	}))
	defer server.Close()
	s := sqliteSite(t)
	testkit.Says(t, testkit.Err(s.ingest(server.URL+"/gone.csv?key=secret")), "/gone.csv: ", "404")
	testkit.Is(t, testkit.Err(s.ingest(server.URL+"/cut.csv")), io.ErrUnexpectedEOF, "/cut.csv:")
	s.expectUntouched()
	s.load(server.URL+"/plain.csv", server.URL+"/zipped.csv.gz")
	s.expect(all, "a=1, b=3", "a=2, b=4")
}

func TestStandardInput(t *testing.T) {
	s := sqliteSite(t)
	cmd := s.command("-")
	cmd.Stdin = strings.NewReader("a\n1\n")
	testkit.Must(cmd.Output())
	s.expect(all, "a=1")
}

func TestInterruptWhileWaitingForInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("os.Interrupt cannot be sent there")
	}
	inBoth(t, func(s site) {
		var stderr strings.Builder
		cmd := s.command("-")
		cmd.Stderr = &stderr
		stdin := testkit.Must(cmd.StdinPipe())
		testkit.NoError(s, cmd.Start())
		// This is more than the pipes hold, so batches are in when it returns.
		testkit.Must(io.WriteString(stdin, "a\n"+strings.Repeat(strings.Repeat("x", 99)+"\n", 10_000)))
		testkit.NoError(s, cmd.Process.Signal(os.Interrupt))
		testkit.Says(s, fmt.Errorf("%w: %s", cmd.Wait(), &stderr), "exit status 1", "interrupt")
		s.expectUntouched()
	})
}

func TestASQLitePathIsOnlyAPath(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a ? is not allowed in a path there")
	}
	s, odd := sqliteSite(t), filepath.Join(t.TempDir(), "a?mode=ro #%41.db")
	s.load("-db", odd, s.file("in.csv", "a\n1\n"))
	testkit.NoError(t, os.Rename(odd, s.dsn))
	s.expect(all, "a=1")
}

func TestAirports(t *testing.T) {
	runways, frequencies := testkit.Corpus(t, "ourairports/runways.csv"), testkit.Corpus(t, "ourairports/airport-frequencies.csv")
	inBoth(t, func(s site) {
		s.load(runways, frequencies)
		s.expect("SELECT count(*) AS n, count(frequency_mhz) AS tuned FROM data", "n=48184, tuned=30340")
		s.load("-table", "joined", "-join", "airport_ident", runways, frequencies)
		s.expect("SELECT count(*) AS n, count(length_ft) AS l, count(frequency_mhz) AS r FROM joined",
			fmt.Sprintf("n=%d, l=%d, r=%d", 49403+32437+448, 49403+32437, 49403+448))
	})
}
