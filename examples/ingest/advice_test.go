package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

// goWords matches what belongs to the library's API, and means nothing at a command line.
var goWords = regexp.MustCompile(`\boption|source\.|spill\.|Input|Require|Skip[LF]|Delimiter|Header|Encoding|Comment|OnError|PadRows|TrimSpace|Backslash|NoQuotes|MaxRow|Gzip|github|archive/`)

// checkWords fails the test if a message advises Go, outside the path of the test's folder.
func checkWords(t *testing.T, message string) {
	t.Helper()
	if word := goWords.FindString(strings.ReplaceAll(message, filepath.Dir(t.TempDir()), "")); word != "" {
		t.Errorf("got %q, want a message without %q", message, word)
	}
}

func TestEachRemedyWorks(t *testing.T) {
	for _, c := range []struct {
		reason, content string
		says            string
		remedy          []string
		want            []string
	}{
		{"a title", "Title\na,b\n1,2\n", "-skip 1", argv("-skip", "1"), argv("a=1, b=2")},
		{"a header like data", "10,20.5\n3,4.5\n7,1.5\n", "-skip 0", argv("-skip", "0"), argv("10=3, 20.5=4.5", "10=7, 20.5=1.5")},
		{"no header", "10,20.5\n3,4.5\n", "-header NAMES", argv("-header", `a,"b,c"`), argv("a=10, b,c=20.5", "a=3, b,c=4.5")},
		{"row names", "a,it's\nr1,1,2\nr2,3,4\n", `-header 'row,a,it'\''s' and -skip 1`, argv("-header", "row,a,it's", "-skip", "1"), argv("row=r1, a=1, it's=2", "row=r2, a=3, it's=4")},
		{"a comment", "# made today\na,b\n1,2\n# end\n", "-comment '#'", argv("-comment", "#"), argv("a=1, b=2")},
		{"two delimiters", "a,b;c\n1,2;3\n", "-delimiter CHARACTER", argv("-delimiter", ";"), argv("a,b=1,2, c=3")},
		{"a footer", "a,b\n1,2\n(1 row affected)\n", "-skip-footer 1", argv("-skip-footer", "1"), argv("a=1, b=2")},
		{"a short row", "a,b\n1,2\n3\n4,5\n", "-pad", argv("-pad"), argv("a=1, b=2", "a=3, b=", "a=4, b=5")},
		{"a long row", "a,b\n1,2\n3,4,5\n6,7\n", "-rejects FILE", argv("-rejects", os.DevNull), argv("a=1, b=2", "a=6, b=7")},
		{"an escaped quote", "a,b\n\"x\\\"y\",2\n", "-backslash", argv("-backslash"), argv(`a=x"y, b=2`)},
		{"as Spark writes", "a,b\n" + `"x\"y",LAB\nina` + "\n", "use -quoted-backslash", argv("-quoted-backslash"), argv(`a=x"y, b=LAB\nina`)},
		{"an escaped delimiter", "a,b\n1,2\nx\\,y,2\n", "-backslash", argv("-backslash"), argv("a=1, b=2", "a=x,y, b=2")},
		{"spaces around quotes", "a,b\n\"x\" ,2\n", "-trim", argv("-trim"), argv("a=x, b=2")},
		{"a quote that is text", "a\tb\n\"x\t2\n", "-no-quotes", argv("-no-quotes"), argv(`a="x, b=2`)},
		{"another encoding", "a\n\xfc\n", "-encoding NAME", argv("-encoding", "windows-1252"), argv("a=ü")},
		{"no byte order mark", "a\x00\n\x00\xfc\x00\n\x00", "-encoding utf-16le", argv("-encoding", "utf-16le"), argv("a=ü")},
	} {
		t.Run(c.reason, func(t *testing.T) {
			s := sqliteSite(t)
			in := s.file("in.csv", c.content)
			checkWords(t, s.refuses(argv(in), c.says))
			s.load(append(c.remedy, in)...)
			s.expect(all, c.want...)
		})
	}
}

func TestARowOfNullsDoesNotShiftFilesSideBySide(t *testing.T) {
	for flag, want := range map[string][]string{
		"-keep-empty": {"a=1, b=2, c=x", "a=, b=, c=y", "a=3, b=4, c=z"},
		"-skip-empty": {"a=1, b=2, c=x", "a=3, b=4, c=y", "a NULL, b NULL, c=z"},
	} {
		s := sqliteSite(t)
		a, b := s.file("a.csv", "a,b\n1,2\n,\n3,4\n"), s.file("b.csv", "c\nx\ny\nz\n")
		checkWords(t, s.refuses(argv(a, b), "a.csv:3:", flag))
		s.load(flag, a, b)
		s.expect(all, want...)
	}
}

func TestOtherAdviceNamesNoGo(t *testing.T) {
	const limit = 64 << 20
	for _, c := range []struct{ flags, content, says string }{
		{"-join k", "a,b\n1,2\n", "Check the name after -join"},
		{"-join k -skip 5", "k\n", "-skip N passes over"},
		{"", "\"Title\na,b\n1,2\n", "-skip N"},
		{"", "a,b\n1," + strings.Repeat("x", limit) + "\n", "67108864 bytes, which is the limit"},
		{"", "a,b\n1,\"" + strings.Repeat("x", limit), "which is the limit; if"},
		{"", strings.Repeat("a,", 70_000) + "\n", "check -delimiter"},
		{"", testkit.Gzip(testkit.Gzip("a\n")), "compressed twice"},
		{"", "BZh91AY&SY", "bzip2 -dc"},
		{"", "\x28\xb5\x2f\xfd", "zstd -dc"},
		{"", "\xfd7zXZ\x00", "xz -dc"},
		{"", "\x04\x22\x4d\x18", "lz4 -dc"},
		{"", "PK\x03\x04", "unzip"},
		{"", "PK\x03\x04" + strings.Repeat("\x00", 26) + "xl/", "save the sheet as CSV"},
		{"", "PAR1\x15", "convert it to CSV"},
		{"", "SQLite format 3\x00", "name it with -db"},
	} {
		s := sqliteSite(t)
		in := s.file("in.csv", c.content)
		checkWords(t, s.refuses(append(strings.Fields(c.flags), in, in), c.says))
	}
}

func TestAdviceLeavesTheUsersWordsAlone(t *testing.T) {
	s := sqliteSite(t)
	in := s.file("the option Header.csv", "Delimiter,SkipLines\n1,2\n")
	s.refuses(argv("-join", "k", in, in), "the option Header.csv:1:", `"Delimiter", "SkipLines"`)
}

func TestAJoinBeyondMemory(t *testing.T) {
	s := sqliteSite(t)
	var content strings.Builder
	content.WriteString("k,x\n")
	for k := 1000; k > 0; k-- {
		fmt.Fprintf(&content, "%d,%s\n", k, strings.Repeat("x", 80_000))
	}
	args := argv("-join", "k", s.file("a.csv", content.String()), s.file("b.csv", "k,y\n7,seven\n"))
	folder := filepath.Join(t.TempDir(), "spill")
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	checkWords(t, s.refuses(args, "TMPDIR"))

	testkit.NoError(t, os.Mkdir(folder, 0o700))
	contains(t, s.load(args...), "loaded 1000 rows")
	s.expect("SELECT k, length(x) AS x, y FROM data WHERE y IS NOT NULL", "k=7, x=80000, y=seven")
	testkit.Equal(t, namesIn(folder), nil)
}
