package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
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
		{"both values are kept, and A runs on", "", []string{"id,x\n1,a\n2,b\n", "ID,y\n9,c\n"}, []string{"id=1, x=a, ID_2=9, y=c", "id=2, x=b, ID_2 NULL, y NULL"}},
		{"B runs on", "", []string{"id,x\n", "y,ID\nc,9\n"}, []string{"id NULL, x NULL, y=c, ID_2=9"}},
		{"equal values are kept too", "", []string{"id\n1\n", "id\n1\n"}, []string{"id=1, id_2=1"}},
		{"A has the numbered name", "", []string{"id,ID_2\n1,2\n", "id\n3\n"}, []string{"id=1, ID_2=2, id_3=3"}},
		{"B has the numbered name", "", []string{"id\n1\n", "id,Id_2\n2,3\n"}, []string{"id=1, id_3=2, Id_2=3"}},
		{"both repeat a name", "", []string{"id,id\n1,2\n", "id,id\n3,4\n"}, []string{"id=1, id_2=2, id_3=3, id_2_2=4"}},
		{"both have names that differ in case", "", []string{"n,N\n1,2\n", "N,n\n3,4\n"}, []string{"n=1, N_2=2, N_3=3, n_4=4"}},
		{"a join keeps both, and one key", "-join K", []string{"id,k\n1,a\n", "K,id\na,9\nb,8\n"}, []string{"id=1, k=a, id_2=9", "id NULL, k=b, id_2=8"}},
		{
			"empty and NULL keys match nothing", "-join k -null NA", []string{"k,x\n,1\nNA,2\nA,3\n,4\n", "k,y\nNA,5\n,6\nA,7\n"},
			[]string{"k=, x=1, y NULL", "k NULL, x=2, y NULL", "k=, x=4, y NULL", "k NULL, x NULL, y=5", "k=, x NULL, y=6", "k=A, x=3, y=7"},
		},
		{"A is empty", "", []string{"", "y\nc\n"}, []string{"y=c"}},
		{
			"a full join", "-join k", []string{"k,x\na,1\nb,2\n", "K,y\nb,3\nb,4\nc,5\n"},
			[]string{"k=a, x=1, y NULL", "k=b, x=2, y=3", "k=b, x=2, y=4", "k=c, x NULL, y=5"},
		},
		{
			"a join of files in any order", "-join k", []string{"k,x\n9,a\n10,b\n9,c\n", "k,y\n9,d\n1,e\n"},
			[]string{"k=1, x NULL, y=e", "k=10, x=b, y NULL", "k=9, x=a, y=d", "k=9, x=c, y=d"},
		},
		{"a prefix keeps both", "-prefix b_", []string{"id,x\n1,a\n2,b\n", " ID,y\n9,c\n"}, []string{"id=1, x=a, b_ID=9, y=c", "id=2, x=b, b_ID NULL, y NULL"}},
		{"a prefix spares the key", "-prefix b_ -join k", []string{"id,k\n1,a\n", "id,K\n9,a\n8,b\n"}, []string{"id=1, k=a, b_id=9", "id NULL, k=b, b_id=8"}},
		{"a prefix for unnamed columns", "-prefix b_", []string{",x\n1,a\n", ",y\n2,b\n"}, []string{"column_1=1, x=a, b_column_1=2, y=b"}},
		{
			"one after another, by name", "-concat -batch 1", []string{"a,b\n1,2\n3,\n", "", "B;c;a\n4;5;6\n", "a\n7\n", "d\n"},
			[]string{"a=1, b=2, c NULL, d NULL", "a=3, b=, c NULL, d NULL", "a=6, b=4, c=5, d NULL", "a=7, b NULL, c NULL, d NULL"},
		},
		{"words for NULL", "-null NA -null -", []string{"a,b\nNA,-\nna,\n"}, []string{"a NULL, b NULL", "a=na, b="}},
		{"a dump's NULL", "-backslash -null=", []string{"a\tb\n\\N\tx\\ty\n"}, []string{"a NULL, b=x\ty"}},
		{"what COPY escapes", "", []string{"a,b\n\"\t\\\r\n\\.\n\",c:\\new\n"}, []string{"a=\t\\\r\n\\.\n, b=c:\\new"}},
		{"one empty column", "", []string{"a\nx\n\ny\n"}, []string{"a=x", "a=", "a=y"}},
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
		{"", []string{"Title\na,b\n1,2\n"}, []string{"in0.csv:1:", "-skip 1"}},
		{"", []string{"a\n\xfc\n"}, []string{"in0.csv:2:", "-encoding NAME"}},
		{"-encoding klingon", nil, []string{"-encoding"}},
		{"-backslash -quoted-backslash", nil, []string{"does not go with"}},
		{"-delimiter ab", nil, []string{"-delimiter"}},
		{"-batch 1", []string{"a\n1\n2\n", "b\n1\n\"2\n"}, []string{"in1.csv:3:", "not closed"}},
		{"-batch 1 -concat", []string{"a\n1\n", "a,b\n2,3\n4\n"}, []string{"in1.csv:3:"}},
		{"-concat", []string{"n,N\n1,2\n", "N,n\n2,1\n"}, []string{"in0.csv:1:", "rename"}},
		{"-concat no-such-*.csv", nil, []string{"no-such-*.csv", "no file matches"}},
		{"-concat no-such-[.csv", nil, []string{"valid pattern"}},
		{"-prefix b_", []string{"id,b_id\n1,2\n", "id\n3\n"}, []string{"in1.csv:1:", `"b_id"`, "another prefix"}},
		{"-prefix b_", []string{"id\n1\n", "id,b_id\n2,3\n"}, []string{"in1.csv:1:", `"b_id"`, "another prefix"}},
		{"-prefix b_ -join b_id", []string{"id,b_id\n1,2\n", "id,b_id\n3,2\n"}, []string{"in1.csv:1:", "another prefix"}},
		{"-concat -join k a b", nil, []string{"-concat", "-join"}},
		{"-prefix b_ a.csv", nil, []string{"two files"}},
		{"a b c", nil, []string{"at most two", "-concat"}},
		{"-concat - a -", nil, []string{"standard input"}},
		{"-skip-footer -1", nil, []string{"-skip-footer"}},
		{`-header a,"b`, nil, []string{"-header"}},
		{"-join k", []string{"k\n1\n", "a,b\n1,2\n"}, []string{"in1.csv:1:", `no column "k"`}},
		{"-join n", []string{"n,N\n1,2\n", "n\n1\n"}, []string{"in0.csv:1:", "rename"}},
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
		testkit.Says(s, testkit.Err(s.ingest("-append", s.file("wide.csv", "a,extra\n8,9\n"))), "wide.csv:2:", "extra", `the table has "a", "b"`, "-header")
		s.expect(all, "a=1, b=x")

		s.load("-append", "-header", "a,b", "-skip", "1", s.file("wide.csv", "a,extra\n8,9\n"))
		s.expect(all, "a=1, b=x", "a=8, b=9")
	})
}

func TestAppendIgnoresCase(t *testing.T) {
	inBoth(t, func(s site) {
		s.exec(`CREATE TABLE data (id TEXT, city TEXT, "Größe" TEXT)`)
		s.load("-append", "-table", "Data", s.file("in.csv", "ID, City ,GRÖßE\n1,Oslo,9\n"))
		s.expect(all, "id=1, city=Oslo, Größe=9")
	})
}

func TestAnEmptyFieldIsNullUnlessItsColumnIsText(t *testing.T) {
	inBoth(t, func(s site) {
		s.exec("CREATE TABLE data (id TEXT, n INTEGER, x REAL, d DECIMAL(5,2), day DATE, ok BOOLEAN, s TEXT, v VARCHAR(9))")
		s.load("-append", s.file("in.csv", "id,n,x,d,day,ok,s,v\n1,,,,,,,\"\"\n"))
		s.expect(all, "id=1, n NULL, x NULL, d NULL, day NULL, ok NULL, s=, v=")
	})
}

func TestConcatGivesEachFileTheDefaultsThatItWouldGetAlone(t *testing.T) {
	inBoth(t, func(s site) {
		s.exec("CREATE TABLE data (a TEXT, b TEXT DEFAULT 'none')")
		s.load("-append", "-concat", s.file("1.csv", "a\n1\n"), s.file("2.csv", "a,b\n2,x\n"), s.file("3.csv", "a\n3\n"))
		s.expect(all, "a=1, b=none", "a=2, b=x", "a=3, b=none")
	})
}

func TestConcatTakesPatterns(t *testing.T) {
	s, folder := sqliteSite(t), t.TempDir()
	for name, content := range map[string]string{"day2.csv.gz": testkit.Gzip("a\n2\n"), "day1.csv": "a\n1\n", "[x].csv": "a\n3\n", "x.csv": "a\n4\n"} {
		testkit.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	s.load("-concat", filepath.Join(folder, "day*"), filepath.Join(folder, "[x].csv"))
	s.expect(all, "a=1", "a=2", "a=3")
}

func TestAWarningNamesTheNumberedColumns(t *testing.T) {
	for _, c := range []struct {
		flags, b string
		says     string // "" for no warning
	}{
		{"", "K,id\n3,4\n", `"K", "id", so the second file's values go in "K_2", "id_2"`},
		{"-join k", "K,id\n3,4\n", `"id", so the second file's values go in "id_2"`},
		{"-join k", "k,y\n3,4\n", ""},
		{"", "y\n3\n", ""},
		{"-concat", "k,id\n3,4\n", ""},
		{"-prefix b_", "k,id\n3,4\n", ""},
	} {
		s := sqliteSite(t)
		out := s.load(append(strings.Fields(c.flags), s.file("a.csv", "k,id\n1,2\n"), s.file("b.csv", c.b))...)
		if c.says == "" {
			lacks(t, out, "warning")
		} else {
			contains(t, out, "warning: both files have "+c.says, "-concat", "-prefix")
		}
	}
}

func TestColumnLimits(t *testing.T) {
	wide := func(s site, prefix string, columns int) string {
		names := lo.Times(columns, func(i int) string { return fmt.Sprint(prefix, i) })
		return s.file("wide.csv", strings.Join(names, ",")+"\n"+strings.Repeat("x,", columns-1)+"last\n")
	}
	inBoth(t, func(s site) {
		limit := map[string]int{"sqlite": 2000, "pgx": 1600}[s.driver]
		tooMany := fmt.Sprint(limit+1, " columns")
		s.refuses(argv("-skip", "0", wide(s, "a", limit+1)), "wide.csv:1:", tooMany, fmt.Sprint("allows ", limit))
		s.refuses(argv("-skip", "0", "-concat", wide(s, "a", limit), wide(s, "b", 1)), tooMany)
		s.expectUntouched()
		s.load("-skip", "0", wide(s, "a", limit))
		s.expect(fmt.Sprintf("SELECT a0, a%d AS z FROM data", limit-1), "a0=x, z=last")
	})
}

// The numbers of rows are not multiples of each other, or of the rows in one INSERT.
func TestEveryRowArrivesOnce(t *testing.T) {
	want, content := []string{}, "a,b\n"
	for i := range 1234 {
		want, content = append(want, fmt.Sprintf("a=%d, b=x%d", i, i)), content+fmt.Sprintf("%d,x%d\n", i, i)
	}
	inBoth(t, func(s site) {
		contains(s, s.load("-batch", "333", s.file("in.csv", content)), "loaded 1234 rows")
		s.expect(all+" ORDER BY CAST(a AS INTEGER)", want...)
	})
}

func TestLongRowsTakeLittleMemory(t *testing.T) {
	inBoth(t, func(s site) {
		const rows, size = 600, 256 << 10
		parts := []io.Reader{strings.NewReader("a,b\n")}
		line := "1," + strings.Repeat("x", size) + "\n"
		for range rows {
			parts = append(parts, strings.NewReader(line))
		}
		cmd := s.command("-")
		cmd.Stdin = io.MultiReader(parts...)
		_, heap, _ := strings.Cut(string(testkit.Must(cmd.Output())), "peak heap ")
		var mebibytes float64
		testkit.Must(fmt.Sscan(heap, &mebibytes))
		if mebibytes > 100 {
			s.Errorf("the peak heap is %v MiB for 150 MiB of rows, want at most 100", mebibytes)
		}
		s.expect("SELECT count(*) AS n, min(length(b)) AS size FROM data", fmt.Sprintf("n=%d, size=%d", rows, size))
	})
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
