package source_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// openSections counts the cursors of the sections in these tests.
var openSections testkit.Ledger

// wholeRanges gives each range of a section as one element. It takes a failed read for the end, as a careless format might.
func wholeRanges(ranges []io.Reader) (source.Cursor[string], error) {
	c := &testkit.Cursor[string]{Closer: testkit.Closer(openSections.Open())}
	for _, r := range ranges {
		if text, err := io.ReadAll(r); err == nil {
			c.Items = append(c.Items, string(text))
		}
	}
	return c, nil
}

// words is a format with a section of size bytes at every multiple of stride.
func words(in source.Input, size, stride int64) source.Source[string] {
	return source.Sections(in, func(_ io.ReaderAt, total, _ int64) (all []source.Section[string], _ error) {
		for at := int64(0); at < total; at += stride {
			all = append(all, source.Section[string]{Ranges: []source.ByteRange{{Offset: at, Length: size}}, Open: wholeRanges})
		}
		return all, nil
	})
}

func TestSectionsKeepTheRulesOfASource(t *testing.T) {
	var s store
	path := testkit.File(t, "in", "ab.cd.ef.")
	for _, in := range []source.Input{source.File(path), source.Text("ab.cd.ef."), source.Reader(strings.NewReader("ab.cd.ef.")), s.object("in", "ab.cd.ef.")} {
		src := words(in, 2, 3)
		testkit.NoError(t, xftest.CheckSource(src, []string{"ab", "cd", "ef"}))
		testkit.Equal(t, partsOf(t, src), 3)
		for driver := range drivers(t.Context(), src) {
			testkit.EveryExit(t, func() int { return openSections.Count() + s.bodies.Count() + testkit.Holding(path) }, func(trip func() error) error {
				return testkit.Err(drivers(t.Context(), source.Through(src, xf.Check(func(string) error { return trip() })))[driver]())
			})
		}
	}
	gives(t, words(source.Text(""), 2, 3))
}

func TestSectionsEndCleanlyWhereverTheFormatFails(t *testing.T) {
	path := testkit.File(t, "in", "abc")
	for driver := range drivers(t.Context(), source.Of[string]()) {
		testkit.EveryExit(t, func() int { return openSections.Count() + testkit.Holding(path) }, func(trip func() error) error {
			open := func([]io.Reader) (source.Cursor[string], error) {
				if err := trip(); err != nil {
					return nil, err
				}
				return &testkit.Cursor[string]{Closer: testkit.Closer(openSections.Open()), Items: []string{"a"}, Visit: trip}, nil
			}
			return testkit.Err(drivers(t.Context(), source.Sections(source.File(path), func(io.ReaderAt, int64, int64) ([]source.Section[string], error) {
				return []source.Section[string]{{Open: open}, {Open: open}}, trip()
			}))[driver]())
		})
	}
}

func TestWhatSectionsRefuses(t *testing.T) {
	var s store
	for says, in := range map[string]source.Input{
		"is compressed":      source.File(testkit.File(t, "in.gz", testkit.Gzip("ab"))),
		"is a stream":        s.stream("in", "ab"),
		"is a folder":        source.File(t.TempDir()),
		"there are only 3; ": source.Text("abc"),
	} {
		for _, drive := range drivers(t.Context(), words(in, 2, 2)) {
			testkit.Says(t, testkit.Err(drive()), in.Name(), says)
		}
	}
	fail := xf.Check(func(string) error { return testkit.ErrBoom })
	testkit.Is(t, testkit.Err(xf.Into(words(source.Text("ab"), 2, 2), fail)), testkit.ErrBoom, "text: ")
}

func TestSectionsNeverMixTwoVersionsOfAFile(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[string]()) {
		for _, renames := range []bool{false, true} {
			path, other := testkit.File(t, "in", strings.Repeat("old", 900)), testkit.File(t, "other", strings.Repeat("new", 900))
			change := sync.OnceValue(func() error {
				if renames {
					return os.Rename(other, path)
				}
				return os.WriteFile(path, []byte(strings.Repeat("new", 900)), 0)
			})
			got, err := drivers(t.Context(), source.Through(words(source.File(path), 3, 3), xf.Check(func(word string) error {
				if word != "old" {
					t.Errorf("%s: got %q", driver, word)
				}
				return change()
			})))[driver]()
			if renames && driver != "Fold" && runtime.GOOS != "windows" {
				testkit.Equal(t, fmt.Sprint(len(got), err), "900 <nil>")
			} else if !renames || runtime.GOOS != "windows" {
				testkit.Says(t, err, path, "while it was being read")
			}
		}
	}
}

func TestSectionsOfARemoteAreJoinedAndFetchedAhead(t *testing.T) {
	text := strings.Repeat("0123456789abcdef", mib)
	for _, tc := range []struct {
		reason                  string
		size, stride            int64
		mostRequests, mostBytes int
	}{
		{"neighbours are joined", 16, 1024, 40, len(text)},
		{"what is far from any range is not fetched", 16, 128 << 10, 128, 128 * 16},
		{"a large range takes several requests", 7 * mib, 8 * mib, 40, 14 * mib},
	} {
		for driver := range drivers(t.Context(), source.Of[string]()) {
			synctest.Test(t, func(t *testing.T) {
				s := store{latency: time.Second}
				var got []string
				waits := s.waits(func() {
					got = testkit.Must(drivers(t.Context(), words(s.object("in", text), tc.size, tc.stride))[driver]())
				})
				if len(got) != len(text)/int(tc.stride) || !lo.EveryBy(got, func(word string) bool { return word == text[:tc.size] }) {
					t.Errorf("%s, %s: got the wrong bytes", tc.reason, driver)
				} else if s.opens != 1 || s.requests > tc.mostRequests || s.bytes > tc.mostBytes || waits > 8 {
					t.Errorf("%s, %s: got %d opens, %d requests, %d bytes and %d waits", tc.reason, driver, s.opens, s.requests, s.bytes, waits)
				}
			})
		}
	}
}

func TestSectionsMayHaveAnyRanges(t *testing.T) {
	text := textFormats[0].text(0, 200_000)
	rapid.Check(t, func(t *rapid.T) {
		var sections []source.Section[string]
		var want []string
		for range rapid.IntRange(0, 6).Draw(t, "sections") {
			section := source.Section[string]{Open: wholeRanges}
			for range rapid.IntRange(0, 4).Draw(t, "ranges") {
				from := rapid.IntRange(0, len(text)).Draw(t, "from")
				length := rapid.IntRange(0, len(text)-from).Draw(t, "length")
				section.Ranges, want = append(section.Ranges, source.ByteRange{Offset: int64(from), Length: int64(length)}), append(want, text[from:from+length])
			}
			sections = append(sections, section)
		}
		var s store
		src := source.Sections(s.object("in", text), func(f io.ReaderAt, size, _ int64) ([]source.Section[string], error) {
			return sections, testkit.Err(f.ReadAt(make([]byte, 8), size-8))
		})
		testkit.Equal(t, slices.Equal(testkit.Must(source.Collect(src)), want), true)
		testkit.Equal(t, slices.Equal(testkit.Must(xf.Fold(context.Background(), src, xf.Identity[string](), rf.Collect[string]())), want), true)
	})
}

func TestSectionsAreAsSmallAsTheReducerNeeds(t *testing.T) {
	var hints []int64
	var s store
	src := source.Sections(s.sized("in", "", 1<<30), func(_ io.ReaderAt, _, sectionBytes int64) ([]source.Section[int], error) {
		hints = append(hints, sectionBytes)
		return nil, nil
	})
	testkit.NoError(t, errors.Join(
		testkit.Err(xf.Fold(t.Context(), src, xf.Identity[int](), rf.Count[int]())),
		testkit.Err(xf.Fold(t.Context(), src, xf.Identity[int](), rf.WriteJSONLines[int](io.Discard))),
	))
	testkit.Equal(t, hints, []int64{16 * mib, mib / 2})
}

func TestSectionsReportProgress(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[string]()) {
		var last [2]int64
		in := source.Text("ab.cd.ef.").Progress(func(read, total int64) { last = [2]int64{read, total} })
		testkit.Must(drivers(t.Context(), words(in, 2, 3))[driver]())
		testkit.Equal(t, last, [2]int64{9, 9})
	}
}

func TestAPartThatStandsAloneNoticesAnotherFile(t *testing.T) {
	files := fstest.MapFS{"in": {Data: []byte("oldold"), ModTime: time.Unix(1, 0)}}
	parts := testkit.Must(words(source.FS(files, "in"), 3, 3).(rf.Splitter[string]).Split(2))
	testkit.Equal(t, testkit.Must(source.Collect(parts[0])), []string{"old"})
	files["in"] = &fstest.MapFile{Data: []byte("newnew"), ModTime: time.Unix(2, 0)}
	testkit.Says(t, testkit.Err(source.Collect(parts[1])), "in: ", "was replaced")
}
