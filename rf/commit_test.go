package rf_test

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

type counter = rf.Reducer[int, int]

func jsonTo(path string) counter { return rf.ToFile(path, rf.WriteJSONLines[int]) }

func content(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func runOn(r counter, values ...int) error { return testkit.Err(rf.Reduce(source.Slice(values), r)) }

func pair(a, b counter) counter {
	return rf.Finish(rf.Both(a, b), func(t lo.Tuple2[int, int]) int { return t.A })
}

// routes sends the element i to the ith reducer.
func routes(rs ...counter) counter {
	return rf.Finish(rf.Route(func(v int) int { return v }, func(v int) counter { return rs[v] }), func(m map[int]int) int { return len(m) })
}

func ending(r counter, end func(ok bool) error) counter {
	return rf.Using(func() (counter, func(bool) error, error) { return r, end, nil })
}

func deflating(write func(io.Writer) counter) func(io.Writer) counter {
	return func(w io.Writer) counter {
		z := zlib.NewWriter(w)
		return ending(write(z), func(bool) error { return z.Close() })
	}
}

func inflate(data string) string {
	return string(testkit.Must(io.ReadAll(testkit.Must(zlib.NewReader(strings.NewReader(data))))))
}

func TestCompressorsInsideAFileEndBeforeIt(t *testing.T) {
	a, b := testkit.File(t, "a", "old"), testkit.File(t, "b", "old")
	once := deflating(rf.WriteJSONLines[int])
	testkit.NoError(t, runOn(pair(rf.ToFile(a, once), routes(rf.Count[int](), rf.ToFile(b, deflating(once)))), 0, 1, 1))
	testkit.Equal(t, inflate(content(a)), "0\n1\n1\n")
	testkit.Equal(t, inflate(inflate(content(b))), "1\n1\n")
}

func TestOrderOfEndsAndRenames(t *testing.T) {
	var dir string
	var log []string
	// Each end notes the files that are in place.
	u := func(name string, r counter) counter {
		return ending(r, func(bool) error {
			log = append(log, name+":"+strings.Join(lo.Filter(names(t, dir), func(name string, _ int) bool { return name[0] != '.' }), ""))
			return nil
		})
	}
	f := func(name string, r counter) counter {
		return rf.Using(func() (counter, func(bool) error, error) {
			return rf.ToFile(filepath.Join(dir, name), func(io.Writer) counter { return r }), nil, nil
		})
	}
	n := rf.Count[int]()
	for want, r := range map[string]counter{
		"in: out:a":          u("out", f("a", u("in", n))),
		"first: in: last:a":  pair(u("first", n), pair(f("a", u("in", n)), u("last", n))),
		"x: y: p:a q:ab":     routes(u("p", f("a", u("x", n))), u("q", f("b", u("y", n)))),
		"in: between:b z:ab": u("z", f("a", u("between", f("b", u("in", n))))),
		"beside:":            f("a", pair(f("b", n), u("beside", n))),
	} {
		dir, log = t.TempDir(), nil
		testkit.NoError(t, runOn(r, 0, 1))
		testkit.Equal(t, strings.Join(log, " "), want)
	}
}

func TestAFailedEndInsideOneFileKeepsAllFiles(t *testing.T) {
	a, b := testkit.File(t, "a", "old"), testkit.File(t, "b", "old")
	failing := rf.ToFile(b, func(w io.Writer) counter {
		return ending(rf.WriteJSONLines[int](w), func(bool) error { return testkit.ErrBoom })
	})
	testkit.Is(t, runOn(pair(jsonTo(a), failing), 1), testkit.ErrBoom)
	testkit.Equal(t, content(a)+content(b), "oldold")
}

func TestAWriteAfterTheFileHasEndedFails(t *testing.T) {
	for _, name := range []string{"out", "out.gz"} {
		for _, values := range [][]int{{1}, nil} { // First fails for none
			var kept io.Writer
			err := runOn(rf.ToFile(filepath.Join(t.TempDir(), name), func(w io.Writer) counter { kept = w; return rf.First[int]() }), values...)
			testkit.Equal(t, err == nil, values != nil)
			testkit.Is(t, testkit.Err(kept.Write([]byte("x"))), fs.ErrClosed, name)
		}
	}
}

func TestGroupsThatShareAWriterWriteWholeLines(t *testing.T) {
	var out bytes.Buffer
	testkit.Must(rf.Reduce(source.Range(1_000_000, 1_009_000), rf.GroupBy(mod3, rf.On(func(v int) string { return fmt.Sprint(v) }, rf.WriteJSONLines[string](&out)))))
	seen := map[string]bool{}
	for line := range bytes.Lines(out.Bytes()) {
		var s string
		testkit.NoError(t, json.Unmarshal(line, &s))
		testkit.Equal(t, len(s), 7)
		seen[s] = true
	}
	testkit.Equal(t, len(seen), 9000)
}
