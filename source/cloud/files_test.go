package cloud_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/xf"
)

// contents is for objects that hold their own key.
func contents(s store, pattern string) ([]string, error) {
	return source.Collect(cloud.Files(s.Bucket, pattern, lines))
}

func TestPatterns(t *testing.T) {
	onStores(t, func(t *testing.T, s store) {
		for _, key := range []string{
			"top.csv", "in/a.csv", "in/x/b.csv", "in/x/_SUCCESS", "in/.c.csv", "in/_temporary/d.csv", "inner/e.csv",
			"delta/_delta_log/0.json", "delta/part-0.csv", "delta/y=1/a.csv", "ice/metadata/v1.metadata.json", "ice/data/a.csv",
		} {
			s.put(key, key)
		}
		for pattern, want := range map[string]string{
			"*": "top.csv", "in/*": "in/a.csv", "in/**": "in/a.csv in/x/b.csv", "in*/*.csv": "in/a.csv inner/e.csv", "in/.*": "in/.c.csv", "in/a.csv": "in/a.csv",
		} {
			equal(t, strings.Join(must(contents(s, pattern)), " "), want)
		}
		for pattern, want := range map[string]string{
			"delta/*.csv": "delta is a Delta", "delta/part-*": "delta is a Delta", "delta/y=1/*": "delta is a Delta", "ice/data/*": "ice is an Iceberg", "in": "add /*",
		} {
			says(t, errorOf(contents(s, pattern)), want)
		}
		err := errorOf(contents(s, "out/*"))
		says(t, err, "out/*: no file matches")
		equal(t, errors.Is(err, fs.ErrNotExist), true)
	})
}

func TestFolderMarkersAreSkipped(t *testing.T) {
	s := newGCS(t) // since gofakes3 drops the slash that ends a key
	for _, marker := range []string{"in/", "in/a/", "in/b_$folder$", "in/c"} {
		s.put(marker, "")
	}
	for _, key := range []string{"in/a/1", "in/c-2", "in/c/3", "in/d", "in/d/4"} {
		s.put(key, key)
	}
	s.put("in/empty", "")
	for pattern, want := range map[string]string{"in/**": "in/a/1 in/c-2 in/c/3 in/d in/d/4 in/empty", "in/[a-z]*": "in/c-2 in/d in/empty"} {
		names := cloud.Files(s.Bucket, pattern, func(in source.Input) source.Source[string] { return source.Of(in.Name()) })
		equal(t, strings.Join(must(source.Collect(names)), " "), want)
	}
}

func TestAKeyIsNotAURLOrAPattern(t *testing.T) {
	keys := []string{"in/a b", "in/a#b", "in/a%20b", "in/a*", "in/a+b", "in/a:b", "in/a?b=c", "in/a[1]", "in/é"}
	onStores(t, func(t *testing.T, s store) {
		for _, key := range keys {
			s.put(key, key)
		}
		for _, key := range keys {
			reads(t, cloud.File(s.Bucket, key), key)
		}
		equal(t, must(contents(s, "in/*")), keys)
		equal(t, must(contents(s, "in/a[[]1]")), []string{"in/a[1]"})
	})
}

func TestALongListingWithAnEmptyPage(t *testing.T) {
	s, want := newS3(t), []string{}
	for i := range 1100 {
		want = append(want, fmt.Sprintf("in/%04d", i))
		s.put(want[i], want[i])
	}
	s.put("other/a", "")
	s.takeRequests()
	s.misbehave(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		query := r.URL.Query()
		if query.Has("list-type") && !query.Has("continuation-token") {
			_, _ = fmt.Fprint(w, "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>start</NextContinuationToken></ListBucketResult>")
			return
		} else if query.Get("continuation-token") == "start" {
			query.Del("continuation-token")
			r.URL.RawQuery = query.Encode()
		}
		real.ServeHTTP(w, r)
	})
	equal(t, must(contents(s, "in/*")), want)
	requests := s.takeRequests()
	equal(t, len(requests), 3+1100)
	for _, request := range requests[:3] {
		says(t, errors.New(request), "prefix=in%2F")
	}
}

func TestASmallListedObjectUsuallyCostsOneRequest(t *testing.T) {
	const objects = 30
	onServers(t, func(t *testing.T, s store) {
		count := 0
		for i := range objects {
			content := numbered(1000 + i*50_000)
			s.put(fmt.Sprintf("in/%02d", i), content)
			count += strings.Count(content, "\n")
		}
		s.takeRequests()
		all := cloud.Files(s.Bucket, "in/*", lines)
		check := func(lines int, err error) {
			t.Helper()
			equal(t, must(lines, err), count)
			// A run begins with small ranges, so an object that answers before the earlier ones may take a second request.
			if extra := len(s.takeRequests()) - 1 - objects; extra < 0 || extra > objects/3 {
				t.Errorf("got %d requests beyond the listing and one for each object", extra)
			}
		}
		check(rf.Reduce(all, rf.Count[string]()))
		check(xf.Fold(t.Context(), all, xf.Map(strings.Clone), rf.Count[string]()))
	})
}
