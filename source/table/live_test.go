package table_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// silence stands for a writer that has no more to say yet, and fails the test if it is waited for.
type silence struct{ t *testing.T }

func (s silence) Read([]byte) (int, error) {
	s.t.Error("the reader waits for more bytes")
	return 0, errors.New("waited")
}

func live(t *testing.T, sent string) source.Input {
	return source.Reader(io.MultiReader(strings.NewReader(sent), silence{t}))
}

func comesFirst[T any](t *testing.T, src source.Source[T], want string) {
	t.Helper()
	got, err := rf.Reduce(src, rf.First[T]())
	testkit.NoError(t, err)
	testkit.Equal(t, fmt.Sprint(got), want)
}

func TestALiveStreamsFirstLineIsNotHeldBack(t *testing.T) {
	for sent, want := range map[string]string{"1\n": "1", "\n": "", "P\n": "P", "BZh\n": "BZh", "\xef\n": "\xef", "\ufeff1\n": "1", "\xff\xfe1\x00\n\x00": "1"} {
		comesFirst(t, source.Lines(live(t, sent)), want)
	}
	comesFirst(t, source.Lines(live(t, "\xff\n").Encoding(charmap.Windows1252)), "ÿ")
	comesFirst(t, source.JSONLines[int](live(t, "1\n")), "1")
	comesFirst(t, table.Rows(live(t, "1\n"), table.Header("n")), "{n:1}")
	comesFirst(t, table.Rows(live(t, ",1\n"), table.Header("m", "n")), "{m: n:1}")
	comesFirst(t, table.Rows(live(t, "a,b\n1,2\n")), "{a:1 b:2}")
	comesFirst(t, table.Structs[struct{ N int }](live(t, "1\n"), table.Header("n")), "{1}")
	comesFirst(t, table.Structs[struct{ A, B int }](live(t, "a,b\n1,2\n")), "{1 2}")
	for sent, want := range map[string]string{"n\n1\n": "{n:1}", "a;b,c\n1;2,3\n": "{a;b:1;2 c:3}", "# a,b\n1,2\n": "{# a:1 b:2}"} {
		comesFirst(t, table.Rows(live(t, sent), table.Delimiter(','), table.SkipLines(0)), want)
	}
}

func TestABadFieldInALiveStreamFailsAtOnce(t *testing.T) {
	type row struct{ A, B int }
	testkit.Says(t, testkit.Err(rf.Reduce(table.Structs[row](live(t, "a,b\n1,2\nx,3\n")), rf.Count[row]())), `"x"`)
}
