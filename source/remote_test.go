package source_test

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

const mib = 1 << 20

// longLines returns so many lines of 64 KiB.
func longLines(n int) string { return strings.Repeat(strings.Repeat("x", 64<<10-1)+"\n", n) }

func lengths(in source.Input) source.Source[int] {
	return source.Through(source.BorrowedLines(in), xf.Map(func(line []byte) int { return len(line) + 1 }))
}

// partsOf returns into how many parts a fold cuts src.
func partsOf[T any](t *testing.T, src source.Source[T], opts ...xf.FoldOption) int {
	parts := rf.New(func() int { return 1 }, func(n int, _ T) int { return n }).WithCombine(func(a, b int) int { return a + b })
	return testkit.Must(xf.Fold(t.Context(), src, xf.Identity[T](), parts, opts...))
}

// countedFile counts the bytes that are read from it.
type countedFile struct {
	*strings.Reader
	io.Closer
	read *atomic.Int64
}

func (f countedFile) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	f.read.Add(int64(n))
	return n, err
}

func (f countedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.read.Add(int64(len(p)))
	return f.Reader.ReadAt(p, offset)
}

func TestEveryInputWithASizeIsReadOnAllCores(t *testing.T) {
	const n = 60_000
	for _, format := range textFormats {
		if format.name == "JSONArray" {
			continue
		}
		text := format.text(0, n)
		var s store
		var files testkit.Ledger
		var read atomic.Int64
		opener := source.Opener("in", func() (io.ReadCloser, error) {
			return countedFile{strings.NewReader(text), testkit.Closer(files.Open()), &read}, nil
		})
		testkit.Equal(t, partsOf(t, format.read(opener)) > 3, true)
		testkit.Equal(t, []int{files.Opened(), int(read.Load())}, []int{1, len(text)})

		for name, in := range map[string]source.Input{
			"Text": source.Text(text), "FS": source.FS(fstest.MapFS{"in": {Data: []byte(text)}}, "in"), "Opener": opener, "Remote": s.object("in", text),
		} {
			t.Log(format.name, name)
			src := format.read(in)
			testkit.Equal(t, partsOf(t, src) > 3, true)
			testkit.Equal(t, partsOf(t, src, xf.Parts(3)), 3)
			testkit.Equal(t, len(testkit.Must(src.(rf.Splitter[int]).Split(3))), 3)
			for _, parts := range [][]xf.FoldOption{nil, {xf.Parts(3)}} {
				testkit.Equal(t, slices.Equal(testkit.Must(xf.Fold(t.Context(), src, xf.Identity[int](), rf.Collect[int](), parts...)), lo.Range(n)), true)
			}
			bad := xf.Check(func(v int) error { return lo.Ternary(v == 50_000, testkit.ErrBoom, nil) })
			placed, _ := errors.AsType[*source.Error](testkit.Err(xf.Fold(t.Context(), src, bad, rf.Count[int]())))
			testkit.Equal(t, placed.Line, 50_001+strings.Count(format.start, "\n"))
		}
		testkit.NoError(t, xftest.CheckSource(format.read(s.object("in", format.text(0, 9))), lo.Range(9)))
		testkit.Equal(t, []int{files.Count(), s.bodies.Count()}, []int{0, 0})
	}
}

func TestARemoteIsFetchedAheadAndEachByteOnce(t *testing.T) {
	text := longLines(40 * 16)
	for name, content := range map[string]string{"in": text, "in.gz": storedGzip(text)} {
		for driver := range drivers(t.Context(), source.Of[int]()) {
			synctest.Test(t, func(t *testing.T) {
				s := store{latency: time.Second}
				waits := s.waits(func() {
					testkit.Equal(t, lo.Sum(testkit.Must(drivers(t.Context(), lengths(s.object(name, content)))[driver]())), len(text))
				})
				if s.opens != 1 || s.bytes != len(content) || s.requests > 64 || waits > 8 || s.bodies.Count() != 0 {
					t.Errorf("%s, %s: got %d opens, %d bytes of %d, %d requests and %d waits", name, driver, s.opens, s.bytes, len(content), s.requests, waits)
				}
			})
		}
	}
}

// storedGzip returns text as gzip that is no smaller.
func storedGzip(text string) string {
	var out strings.Builder
	w := testkit.Must(gzip.NewWriterLevel(&out, gzip.NoCompression))
	testkit.Must(io.WriteString(w, text))
	testkit.Must(0, w.Close())
	return out.String()
}

func TestWhatIsFetchedAheadIsBoundedForTheRun(t *testing.T) {
	text := longLines(16 * 16)
	for name, run := range map[string]func(ins []source.Input, seen xf.Pullable[int, int]) (int, error){
		"a merge": func(ins []source.Input, seen xf.Pullable[int, int]) (int, error) {
			return xf.Transduce(merge.Interleave(lo.Map(ins, func(in source.Input, _ int) source.Source[int] { return lengths(in) })...), seen, rf.Sum[int]())
		},
		"in turn": func(ins []source.Input, seen xf.Pullable[int, int]) (int, error) {
			return xf.Transduce(source.ReadEach(source.Slice(ins), lengths), seen, rf.Sum[int]())
		},
		"many workers": func(ins []source.Input, seen xf.Pullable[int, int]) (int, error) {
			return xf.Fold(context.Background(), source.ReadEach(source.Slice(ins), lengths), seen, rf.Sum[int](), xf.Workers(32))
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := store{latency: time.Second}
			var read, most atomic.Int64
			seen := xf.Tap(func(n int) {
				time.Sleep(time.Minute) // by when all has come that was asked for
				if ahead := int64(s.note(0, 0, 0)) - read.Add(int64(n)); ahead > most.Load() {
					most.Store(ahead)
				}
			})
			testkit.Equal(t, testkit.Must(run(slices.Repeat([]source.Input{s.object("in", text)}, 40), seen)), 40*len(text))
			if most.Load() > 72*mib || most.Load() < 24*mib || s.bytes != 40*len(text) {
				t.Errorf("%s: was up to %d MiB ahead, and fetched %d bytes of %d", name, most.Load()/mib, s.bytes, 40*len(text))
			}
		})
	}
}

func TestARunThatStopsEarlyFetchesLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := store{latency: time.Second}
		in := s.object("in", strings.Repeat("a line\n", 3*mib))
		testkit.Equal(t, len(testkit.Must(xf.Into(source.Lines(in), xf.Take[string](10)))), 10)
		testkit.Equal(t, []int{s.requests, s.bytes}, []int{1, 256 << 10})

		s.opens, s.bytes = 0, 0
		testkit.Equal(t, len(testkit.Must(xf.Into(source.ReadEach(source.Repeat(in), linesOf), xf.Take[string](10)))), 10)
		if s.opens > 5 || s.bytes > mib {
			t.Errorf("got %d opens and %d bytes", s.opens, s.bytes)
		}
	})
}

func TestEveryEndOfARunEndsItsRequests(t *testing.T) {
	text := longLines(12)
	var s store
	for _, in := range []source.Input{s.object("in", text), s.object("in.gz", storedGzip(text)), s.stream("in", text)} {
		for _, src := range []source.Source[int]{lengths(in), source.ReadEach(source.Of(in, in), lengths)} {
			for driver := range drivers(t.Context(), src) {
				testkit.EveryExit(t, s.bodies.Count, func(trip func() error) error {
					every := xf.Check(func(int) error { return trip() })
					return testkit.Err(drivers(t.Context(), source.Through(src, every))[driver]())
				})
			}
		}
	}
}

func TestADeadlineInterruptsARemote(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[int]()) {
		synctest.Test(t, func(t *testing.T) {
			slow := store{latency: time.Hour}
			stalled := func(size int64) source.Input { // with a body that only a Close ends
				return source.Remote("in", func(context.Context) (source.RemoteFile, error) {
					return source.RemoteFile{Size: size, Read: func(context.Context, int64, int64) (io.ReadCloser, error) {
						r, _ := io.Pipe()
						return r, nil
					}}, nil
				})
			}
			for _, in := range []source.Input{slow.object("in", "a"), stalled(9), stalled(-1), stalled(9).Gzip()} {
				for _, src := range []source.Source[int]{lengths(in), source.ReadEach(source.Of(in, in), lengths)} {
					ctx, cancel := context.WithTimeout(t.Context(), time.Second)
					testkit.Equal(t, slow.waits(func() { testkit.Same(t, testkit.Err(drivers(ctx, src)[driver]()), context.DeadlineExceeded) }), 0)
					cancel()

					ctx, cancel = context.WithTimeout(t.Context(), time.Second)
					testkit.Equal(t, testkit.Must(drivers(t.Context(), source.Until(ctx, src))[driver]()), nil)
					cancel()
				}
			}
		})
	}
}

func TestABadBodyFailsTheRun(t *testing.T) {
	text := longLines(32)
	for says, tamper := range map[string]func(string) (io.Reader, error){
		"gave only": func(body string) (io.Reader, error) { return strings.NewReader(body[1:]), nil },
		"gave more": func(body string) (io.Reader, error) { return strings.NewReader(body + "\n"), nil },
		"boom":      func(string) (io.Reader, error) { return nil, testkit.ErrBoom },
		"timeout":   func(body string) (io.Reader, error) { return iotest.TimeoutReader(strings.NewReader(body)), nil },
	} {
		for driver := range drivers(t.Context(), source.Of[int]()) {
			s := store{tamper: func(_ context.Context, offset int64, body string) (io.Reader, error) {
				if offset < mib {
					return iotest.HalfReader(strings.NewReader(body)), nil
				}
				return tamper(body)
			}}
			whole := xf.Tap(func(n int) {
				if n != 64<<10 {
					t.Errorf("got a line of %d bytes", n)
				}
			})
			testkit.Says(t, testkit.Err(drivers(t.Context(), source.Through(lengths(s.object("in", text)), whole))[driver]()), "in:", says)
			testkit.Equal(t, s.bodies.Count(), 0)
		}
	}

	s := store{tamper: func(context.Context, int64, string) (io.Reader, error) { panic(testkit.ErrBoom) }}
	for _, in := range []source.Input{s.object("in", text), s.object("in.gz", text), s.stream("in", text)} {
		for _, drive := range drivers(t.Context(), lengths(in)) {
			testkit.Is(t, testkit.Panic(func() { _, _ = drive() }), testkit.ErrBoom)
		}
	}
}

func TestARemoteStreamIsReadOnce(t *testing.T) {
	for name, content := range map[string]string{"in": "a\nb\n", "in.gz": testkit.Gzip("a\nb\n")} {
		for driver := range drivers(t.Context(), source.Of[string]()) {
			var s store
			testkit.Equal(t, testkit.Must(drivers(t.Context(), source.Lines(s.stream(name, content)))[driver]()), []string{"a", "b"})
			testkit.Equal(t, []int{s.opens, s.requests, s.bodies.Count()}, []int{1, 1, 0})
		}
	}
}

func TestARemoteIsDecompressedBesideItsParser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s store
		var decompressed atomic.Int64
		in := s.object("in", longLines(8)).Decompress(func(r io.Reader) (io.ReadCloser, error) {
			return countedFile{strings.NewReader(string(testkit.Must(io.ReadAll(r)))), io.NopCloser(nil), &decompressed}, nil
		})
		c := source.Lines(in).Pull()
		_, _, err := c.Next()
		synctest.Wait()
		testkit.Equal(t, decompressed.Load(), 8*64<<10)
		testkit.NoError(t, errors.Join(err, c.Close()))
	})
}

func TestARemoteIsReadAtAnyOffset(t *testing.T) {
	var s store
	text := textFormats[0].text(0, 40_000)
	f, size, err := s.object("in", text).OpenAt()
	testkit.NoError(t, err)
	testkit.Equal(t, string(testkit.Must(io.ReadAll(io.NewSectionReader(f, 0, size)))) == text, true)
	testkit.NoError(t, f.Close())

	f, size, err = s.object("in", "a few bytes").OpenAt()
	testkit.NoError(t, errors.Join(err, iotest.TestReader(io.NewSectionReader(f, 0, size), []byte("a few bytes")), f.Close()))
}

func TestOpenBinary(t *testing.T) {
	const data = "\xff\xfePK\x03\x04\x00"
	var s store
	for _, in := range []source.Input{source.Text(data), source.File(testkit.File(t, "in.gz", testkit.Gzip(data))), s.object("in.gz", testkit.Gzip(data)), s.stream("in", data)} {
		r := testkit.Must(in.OpenBinary(t.Context()))
		testkit.Equal(t, string(testkit.Must(io.ReadAll(r))), data)
		testkit.NoError(t, errors.Join(r.Close(), r.Close()))

		ctx, cancel := context.WithCancel(t.Context())
		r = testkit.Must(in.OpenBinary(ctx))
		cancel()
		testkit.Is(t, testkit.Err(io.ReadAll(r)), context.Canceled)
		testkit.NoError(t, r.Close())
	}
	testkit.Equal(t, s.bodies.Count(), 0)
}

func TestClosingARemoteEndsTheContextOfItsOpen(t *testing.T) {
	var opened context.Context
	f, _, err := source.Remote("in", func(ctx context.Context) (source.RemoteFile, error) {
		opened = ctx
		return source.RemoteFile{Read: func(context.Context, int64, int64) (io.ReadCloser, error) { return nil, io.EOF }}, nil
	}).OpenAt()
	testkit.NoError(t, errors.Join(err, opened.Err(), f.Close()))
	testkit.Same(t, opened.Err(), context.Canceled)
}
