//go:build linux

package xfbeam_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"golang.org/x/text/encoding/charmap"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

func readLines(in source.Input) source.Source[string] { return source.Lines(in) }
func readLatin(in source.Input) source.Source[string] {
	return source.Lines(in.Encoding(charmap.Windows1252))
}
func same(line string) string { return line }

func failInLatin(line string) (string, error) {
	if line == "panic" {
		panic("no caf\xe9 é")
	}
	return "", errors.New("no caf\xe9 é")
}

var (
	countLines   = xfbeam.Fold("lines", readLines, xf.Map(same), rf.CountBy(same))
	byLine       = xfbeam.FoldByKey("by line", readLines, xf.Map(same), same, rf.Count[string]())
	byLatinLine  = xfbeam.FoldByKey("by Latin line", readLatin, xf.Map(same), same, rf.Count[string]())
	byQuotedLine = xfbeam.FoldByKey("by quoted line", readLines, xf.Map(same), strconv.Quote, rf.Count[string]())
	failingByKey = xfbeam.FoldByKey("failing by key", readLines, xf.TryMap(failInLatin), same, rf.Count[string]())
	failingParDo = xfbeam.ParDo("failing", xf.TryMap(failInLatin))
)

// latinFile returns a file whose name and content are not UTF-8.
func latinFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "men\xfa.txt")
	must(0, os.WriteFile(path, []byte("tea\ncaf\xe9\ncaf\xe8\n"), 0o600))
	return path
}

func TestKeysThatAreNotUTF8(t *testing.T) {
	path := latinFile(t)
	_, err := lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, must(byLine(t.Context(), s, path)))
	})
	says(t, err, `men\xfa.txt:2:`, `the key "caf\xe9" is not UTF-8`, "Encoding", "strconv.Quote")

	equal(t, must(lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, beam.Flatten(s, must(byLatinLine(t.Context(), s, path)), must(byQuotedLine(t.Context(), s, path))))
	})), []string{`"caf\xe8" 1`, `"caf\xe9" 1`, `"tea" 1`, "cafè 1", "café 1", "tea 1"})
}

func TestFoldCarriesAnyBytes(t *testing.T) {
	tempDir := filepath.Join(t.TempDir(), "d\xe9p\xf4t")
	equal(t, must(countLines.Run(t.Context(), "prism", latinFile(t), tempDir)), map[string]int{"tea": 1, "caf\xe9": 1, "caf\xe8": 1})
}

func TestFailuresThatAreNotUTF8(t *testing.T) {
	_, err := lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, must(failingByKey(t.Context(), s, latinFile(t))))
	})
	says(t, err, `men\xfa.txt:1: no caf\xe9 é`)
	for _, line := range []string{"error", "panic"} {
		_, err = lines(t, func(s beam.Scope) beam.PCollection { return failingParDo(s, beam.Create(s, line)) })
		says(t, err, `no caf\xe9 é`)
	}
}
