// Package cloud reads and writes the objects of a bucket, and reads URLs.
//
// It imports no driver. Import s3blob, gcsblob or azureblob from gocloud.dev/blob, open the bucket, and pass it to [File], [Files] or [ToFile].
//
// An input is fetched ahead of need, in several ranges at once, as [source.Remote] describes. After a cut connection, 15
// seconds of silence, or the status 408, 429 or 5xx, reading goes on from the byte that it had reached. It gives up after about a minute with
// no progress. A missing object fails at once with [io/fs.ErrNotExist], and a refusal with [io/fs.ErrPermission]. An object
// that changes while it is read fails the run.
//
// A name that ends in .gz, .zst or .bz2 is decompressed. So is an object with Content-Encoding: gzip, which is read as one stream.
package cloud

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gocloud.dev/blob"

	"github.com/transduce/transduce/source"
)

// File returns the object of b that has key, which is also the input's name. No character of a key is special.
func File(b *blob.Bucket, key string) source.Input {
	check(b != nil, "cloud.File", "nil bucket")
	return remote(object{name: key, get: fromBucket(b, key)})
}

// Files returns the elements of each object of b whose key matches pattern, in order of key. The pattern means what it does in
// [source.Files], and the markers of folders are left out. Each run lists the keys that begin as pattern does before its
// first wildcard. Objects are fetched before their turn, as [source.ReadEach] describes, so read is called ahead of need. It panics if
// pattern is malformed.
func Files[T any](b *blob.Bucket, pattern string, read func(source.Input) source.Source[T]) source.Source[T] {
	const fn = "cloud.Files"
	check(b != nil, fn, "nil bucket")
	check(read != nil, fn, "nil func")
	_, err := path.Match(pattern, "")
	check(err == nil, fn, fmt.Sprintf("the pattern %q is malformed", pattern))
	// A source that splits, even into one part, shares no connection, so Fold may read it beside another in a Concat.
	inputs := source.WithSplit(matching(b, pattern), func(int) ([]source.Source[source.Input], error) { return nil, nil })
	return source.ReadEach(inputs, read)
}

func matching(b *blob.Bucket, pattern string) source.Source[source.Input] {
	return source.NewContext(func(ctx context.Context) (source.Cursor[source.Input], error) {
		m := &matches{bucket: b, listed: map[string]*listed{}}
		var err error
		m.keys, err = source.MatchKeys(pattern, func(prefix string, recursive bool) ([]string, error) { return m.list(ctx, prefix, recursive) })
		if err != nil {
			return nil, &source.Error{Name: pattern, Err: err}
		}
		return m, nil
	})
}

// matches is a cursor over the objects that match a pattern.
type matches struct {
	bucket *blob.Bucket
	keys   []string
	listed map[string]*listed
}

// listed is what a listing tells of an object.
type listed struct {
	size int64
	md5  []byte // may be nil
}

func (m *matches) Next() (in source.Input, ok bool, err error) {
	if len(m.keys) == 0 {
		return in, false, nil
	}
	key := m.keys[0]
	m.keys = m.keys[1:]
	return remote(object{name: key, get: fromBucket(m.bucket, key), listed: m.listed[key], reached: true}), true, nil
}

func (m *matches) Close() error { return nil }

// list returns the keys that begin with prefix, without the empty objects that stand for folders.
func (m *matches) list(ctx context.Context, prefix string, recursive bool) (keys []string, _ error) {
	options := &blob.ListOptions{Prefix: prefix}
	if !recursive {
		options.Delimiter = "/"
	}
	for token := blob.FirstPageToken; len(token) > 0; {
		err := retry(ctx, len(m.listed) > 0, func(wait time.Duration) error {
			ctx, watch := newWatchdog(ctx)
			defer watch.cancel(nil)
			return watch.during(wait, func() error {
				page, next, err := m.bucket.ListPage(ctx, token, 1000, options)
				if err != nil {
					return err
				}
				for _, o := range page {
					keys, m.listed[o.Key] = append(keys, o.Key), &listed{o.Size, o.MD5}
				}
				token = next
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		i, _ := slices.BinarySearch(keys, key+"/")
		return m.listed[key].size == 0 && !strings.HasSuffix(key, "/") && i < len(keys) && strings.HasPrefix(keys[i], key+"/")
	}), nil
}

func check(ok bool, fn, problem string) {
	if !ok {
		panic(fn + ": " + problem)
	}
}
