package source_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A textFormat is a reader of numbers, with the way to write n of them.
type textFormat struct {
	name            string
	start, row, end string
	read            func(source.Input) source.Source[int]
}

var textFormats = []textFormat{
	{"JSONLines", "", "%d\n", "", func(in source.Input) source.Source[int] { return source.JSONLines[int](in) }},
	{"JSONArray", "[", "%d,\n", "1000000]", func(in source.Input) source.Source[int] { return source.JSONArray[int](in) }},
	{"Structs", "x,n\n", "x,%d\n", "", func(in source.Input) source.Source[int] {
		return source.Through(table.Structs[struct{ N int }](in), xf.Map(func(s struct{ N int }) int { return s.N }))
	}},
}

// text returns a file with n numbers, from first on.
func (f textFormat) text(first, n int) string {
	text := []byte(f.start)
	for i := range n {
		text = fmt.Appendf(text, f.row, first+i)
	}
	return string(text) + f.end
}

func TestAFileThatChangesDuringARunIsAnError(t *testing.T) {
	const first, n = 1_000_000, 40_000
	path := testkit.File(t, "in", "")
	inputs := map[string]func() source.Input{
		"File": func() source.Input { return source.File(path) },
		"FS":   func() source.Input { return source.FS(os.DirFS(filepath.Dir(path)), "in") },
		"Opener": func() source.Input {
			return source.Opener("in", func() (io.ReadCloser, error) { return os.Open(path) })
		},
		"Reader": func() source.Input {
			f := testkit.Must(os.Open(path))
			t.Cleanup(func() { testkit.NoError(t, f.Close()) })
			return source.Reader(f)
		},
	}
	for _, format := range textFormats {
		old := format.text(first, n)
		for _, change := range []struct{ content, says string }{
			{old[:len(old)-4], "cut short"}, {"", "cut short"}, {format.text(2*first, n), "while it was being read"}, {format.text(2*first, 2*n), "while it was being read"},
		} {
			for kind, input := range inputs {
				for driver := range drivers(t.Context(), source.Of[int]()) {
					if kind != "File" && driver != "Fold" {
						continue
					}
					testkit.Rewrite(t, path, old)
					rewrite := sync.OnceValue(func() error { return os.WriteFile(path, []byte(change.content), 0) })
					src := source.Through(format.read(input()), xf.Check(func(v int) error {
						if v < first || v >= first+n {
							t.Errorf("%s of %s, %s: got %d, which is not in the old file", format.name, kind, driver, v)
						}
						return rewrite()
					}))
					testkit.Says(t, testkit.Err(drivers(t.Context(), src)[driver]()), change.says)
				}
			}
		}
	}
}

func TestAnEditInTheMiddleOfAFileIsAnError(t *testing.T) {
	path := testkit.File(t, "in", strings.Repeat("line\n", 200_000))
	testkit.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	f := testkit.Must(os.OpenFile(path, os.O_WRONLY, 0))
	edit := sync.OnceValue(func() error { return errors.Join(testkit.Err(f.WriteAt([]byte("edit"), 530_000)), f.Close()) })
	testkit.Says(t, source.Lines(source.File(path)).Reduce(func(string) error { return edit() }), "was changed", "run again")
}

func TestAFileThatIsRenamedOntoLeavesASerialRunOnTheOldOne(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	path, other := testkit.File(t, "in", strings.Repeat("old\n", 50_000)), testkit.File(t, "in", "new\n")
	rename := sync.OnceValue(func() error { return os.Rename(other, path) })
	got, err := xf.Transduce(source.Lines(source.File(path)), xf.Check(func(string) error { return rename() }), rf.Frequencies[string]())
	testkit.NoError(t, err)
	testkit.Equal(t, got, map[string]int{"old": 50_000})
}

func TestALogThatGrowsIsRead(t *testing.T) {
	const n = 100_000
	for driver := range drivers(t.Context(), source.Of[string]()) {
		path := testkit.File(t, "log", strings.Repeat("a line\n\n", n/2))
		log, done := testkit.Must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)), make(chan struct{})
		var writer sync.WaitGroup
		writer.Go(func() {
			for range 20_000 {
				select {
				case <-done:
					return
				default:
					testkit.Must(log.WriteString("\n"))
				}
			}
		})
		got, err := drivers(t.Context(), source.Lines(source.File(path)))[driver]()
		close(done)
		writer.Wait()
		testkit.NoError(t, errors.Join(err, log.Close()))
		testkit.Equal(t, strings.TrimSpace(strings.Join(got, "\n")) == strings.TrimSpace(strings.Repeat("a line\n\n", n/2)), true)
	}
}

func TestPartNoticesAChangedFile(t *testing.T) {
	path := testkit.File(t, "a.txt", "1\n2\n3\n4\n")
	parts := testkit.Must(source.Lines(source.File(path)).(rf.Splitter[string]).Split(2))
	testkit.Equal(t, testkit.Holding(path), 0)

	testkit.Rewrite(t, path, "1\n2\n3\n4\nappended\n")
	testkit.Equal(t, testkit.Must(source.Collect(parts[1])), []string{"4"})
	testkit.Rewrite(t, path, "1\n")
	testkit.Says(t, testkit.Err(source.Collect(parts[0])), "cut short")
	testkit.NoError(t, os.Rename(testkit.File(t, "b.txt", "1\n2\n3\n4\n"), path))
	testkit.Says(t, testkit.Err(source.Collect(parts[0])), "replaced")
}
