package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestRejects(t *testing.T) {
	inBoth(t, func(s site) {
		a := s.file("a.csv", "x,y\n1,1\n=1+1\n3,3\n4,\xff\n5,5\n")
		b := s.file("b.csv", "z\n1\n2\n3\n4,4\n5\n")
		testkit.Says(s, testkit.Err(s.ingest("-rejects", b, a, b)), "would overwrite")

		bad := filepath.Join(s.TempDir(), "bad.csv")
		contains(s, s.load("-rejects", bad, a, b), "rejected 3 rows")
		contains(s, string(testkit.Must(os.ReadFile(bad))), "use -pad to fill it")
		s.expect(all, "x=1, y=1, z=1", "x NULL, y NULL, z=2", "x=3, y=3, z=3", "x=5, y=5, z=5")
		brief := xf.Map(func(r reject) string {
			return fmt.Sprintf("%s:%d %s %.15s", filepath.Base(r.File), r.Line, r.Record, r.Cause)
		})
		testkit.Equal(s, testkit.Must(xf.Into(table.Structs[reject](source.File(bad)), brief)), []string{
			"a.csv:3 '=1+1 the row has 1 f", "a.csv:5 4,\uFFFD the text is not", "b.csv:5 4,4 the row has 2 f",
		})
	})
}

func TestRejectsReplaceOnlyAnEarlierList(t *testing.T) {
	s := sqliteSite(t)
	a, b := s.file("a.csv", "x\n1\n"), s.file("b.csv", "x,y\n1,2\n3\n4,5\n")
	s.refuses(argv("-rejects", a, b), "would overwrite", "not a list of rejected rows")
	s.refuses(argv("-rows", "1", "-rejects", a), "would overwrite")
	testkit.Equal(t, string(testkit.Must(os.ReadFile(a))), "x\n1\n")

	t.Chdir(filepath.Dir(s.dsn))
	s.refuses(argv("-rejects", filepath.Base(s.dsn), b), "would overwrite")
	s.refuses(argv("-rejects", s.dsn+"-journal", b), "would overwrite")
	s.refuses(argv("-rejects", "bad.csv", "-concat", b, "*.csv"), "would be loaded too")
	s.expectUntouched()

	bad := s.file("bad.csv", "") // as mktemp makes it
	for _, name := range []string{"monday", "tuesday"} {
		s.load("-table", name, "-rejects", bad, b)
		lines := xf.Map(func(r reject) int { return r.Line })
		testkit.Equal(t, testkit.Must(xf.Into(table.Structs[reject](source.File(bad)), lines)), []int{3})
	}
}

func TestNoRowIsDroppedWithoutARecord(t *testing.T) {
	if !exists("/dev/full") {
		t.Skip("there is no device on which a write fails")
	}
	inBoth(t, func(s site) {
		s.refuses(argv("-rejects", "/dev/full", s.file("in.csv", "x,y\n1,2\n3\n4,5\n")), "no space")
		s.expectUntouched()
	})
}
