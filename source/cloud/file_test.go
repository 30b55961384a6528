package cloud_test

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/zstd"
	"gocloud.dev/blob"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/xf"
)

func lines(in source.Input) source.Source[string] { return source.Lines(in) }

func TestEverySizeIsRead(t *testing.T) {
	content := numbered(3 << 20)
	onStores(t, func(t *testing.T, s store) {
		for _, size := range []int{0, 1, 256<<10 - 1, 256 << 10, 256<<10 + 1, 1 << 20, 3 << 20} {
			s.put("a", content[:size])
			reads(t, cloud.File(s.Bucket, "a"), content[:size])
			equal(t, strings.Join(must(source.Collect(cloud.Files(s.Bucket, "*", lines))), "\n"), strings.TrimSuffix(content[:size], "\n"))
		}
	})
}

func TestEachDriverAndEachEnding(t *testing.T) {
	content := numbered(1 << 20)
	want := strings.Fields(content)
	onStores(t, func(t *testing.T, s store) {
		s.put("a", content)
		s.put("b.gz", gzipped(content))
		s.put("c", content)
		all, thrice := cloud.Files(s.Bucket, "*", lines), strings.Repeat(strings.Join(want, ""), 3)
		for _, src := range []source.Source[string]{all, source.Concat(lines(cloud.File(s.Bucket, "a")), lines(cloud.File(s.Bucket, "b.gz")), lines(cloud.File(s.Bucket, "c")))} {
			equal(t, strings.Join(must(source.Collect(src)), ""), thrice)
			equal(t, strings.Join(must(xf.Fold(t.Context(), src, xf.Map(strings.Clone), rf.Collect[string]())), ""), thrice)
			equal(t, must(xf.Into(src, xf.Take[string](2))), want[:2])
			cursor := src.Pull()
			first, _, err := cursor.Next()
			equal(t, must(first, errors.Join(err, cursor.Close())), want[0])
			says(t, errorOf(rf.Reduce(src, rf.Each(func(string) error { return errors.New("no") }))), "a:1: no")
		}
	})
}

func TestAnObjectIsReadAtOffsets(t *testing.T) {
	content := numbered(2 << 20)
	onStores(t, func(t *testing.T, s store) {
		s.put("a", content)
		f, size, err := cloud.File(s.Bucket, "a").OpenAt()
		equal(t, must(size, err), int64(len(content)))
		for _, at := range []int64{size - 100_000, 200_000, 5} {
			equal(t, string(must(io.ReadAll(io.NewSectionReader(f, at, 100_000)))), content[at:at+100_000])
		}
		must(0, f.Close())
	})
}

func TestReadingGoesOnAfterAFault(t *testing.T) {
	content := numbered(2 << 20)
	onServers(t, func(t *testing.T, s store) {
		s.put("a", content)
		s.putEncoded("encoded", gzipped(content), "gzip")
		var n atomic.Int64
		s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
			switch n.Add(1) {
			case 1, 6:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 2, 8:
				w.WriteHeader(http.StatusTooManyRequests)
			case 3, 5, 9:
				real.ServeHTTP(&cutWriter{w, 100_000}, r)
			case 4:
				panic(http.ErrAbortHandler)
			default:
				real.ServeHTTP(w, r)
			}
		})
		reads(t, cloud.File(s.Bucket, "a"), content)
		n.Store(0)
		reads(t, cloud.File(s.Bucket, "encoded"), content)
		n.Store(0)
		equal(t, must(rf.Reduce(cloud.Files(s.Bucket, "a*", lines), rf.Count[string]())), strings.Count(content, "\n"))
	})
}

func TestAMissingObjectOrARefusalFailsAtOnce(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		err := errorOf(source.Collect(lines(cloud.File(s.Bucket, "absent.csv"))))
		says(t, err, "absent.csv: ")
		equal(t, errors.Is(err, fs.ErrNotExist), true)
		if s.server == nil {
			return
		}
		equal(t, len(s.takeRequests()), 1)
		s.misbehave(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusForbidden) })
		for _, src := range []source.Source[string]{lines(cloud.File(s.Bucket, "a")), cloud.Files(s.Bucket, "*", lines)} {
			err = errorOf(source.Collect(src))
			equal(t, []bool{errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist)}, []bool{true, false})
			equal(t, len(s.takeRequests()), 1)
		}
	})
}

func TestAChangeIsNeverAMix(t *testing.T) {
	old := numbered(2 << 20)
	onStores(t, func(t *testing.T, s store) {
		if s.server != nil {
			s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
				real.ServeHTTP(sameTime{w}, r)
			})
		}
		for _, next := range []string{strings.ToUpper(old), old[:1000], old + "more"} {
			s.put("a", old)
			f, _, err := cloud.File(s.Bucket, "a").OpenAt()
			must(0, err)
			s.put("a", next)
			says(t, errorOf(f.ReadAt(make([]byte, 10), 1<<20)), "changed")
			must(0, f.Close())
		}
	})
}

// sameTime makes every version seem to be of the same second.
type sameTime struct{ http.ResponseWriter }

func (w sameTime) WriteHeader(status int) {
	w.Header().Set("Last-Modified", longAgo.Format(http.TimeFormat))
	w.ResponseWriter.WriteHeader(status)
}

func TestAChangeSinceTheListingFails(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		s.put("a", "old")
		says(t, errorOf(source.Collect(cloud.Files(s.Bucket, "*", func(in source.Input) source.Source[string] {
			s.put("a", "newer")
			return lines(in)
		}))), "changed")
	})
}

func TestAStoreThatIgnoresRanges(t *testing.T) {
	s, content := newS3(t), numbered(3<<20)
	s.put("a", content)
	s.takeRequests()
	s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		r.Header.Del("Range")
		real.ServeHTTP(w, r)
	})
	reads(t, cloud.File(s.Bucket, "a"), content)
	equal(t, len(s.takeRequests()), 1)
}

func TestContentIsDecompressedOnce(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		for _, content := range []string{"", "a\n", numbered(2 << 20)} {
			s.put("1.gz", gzipped(content))
			s.put("2.GZ", gzipped(content[:len(content)/2])+"\x00\x00"+gzipped(content[len(content)/2:])+"\x00")
			s.put("3.zst", string(must(zstd.NewWriter(nil)).EncodeAll([]byte(content), nil)))
			s.putEncoded("4.csv", gzipped(content), "gzip")
			s.putEncoded("5.csv.gz", gzipped(content), "gzip")
			s.putEncoded("6.csv.gz", gzipped(gzipped(content)), "gzip")
			for _, key := range []string{"1.gz", "2.GZ", "3.zst", "4.csv", "5.csv.gz", "6.csv.gz"} {
				reads(t, cloud.File(s.Bucket, key), content)
			}
			equal(t, must(xf.Fold(t.Context(), cloud.Files(s.Bucket, "*", lines), xf.Map(strings.Clone), rf.Count[string]())), 6*strings.Count(content, "\n"))
		}
		whole := gzipped(numbered(1000))
		for _, cut := range []string{"", whole[:1], whole[:100], whole[:len(whole)-1], whole + whole[:5]} {
			s.put("cut.gz", cut)
			equal(t, errors.Is(errorOf(readAll(cloud.File(s.Bucket, "cut.gz"))), io.ErrUnexpectedEOF), true)
		}
	})
}

func TestABucketWithAPrefix(t *testing.T) {
	s := newS3(t)
	s.put("in/a", "1\n")
	s.takeRequests()
	reads(t, cloud.File(blob.PrefixedBucket(s.Bucket, "in/"), "a"), "1\n")
	equal(t, len(s.takeRequests()), 1)
}
