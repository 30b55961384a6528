package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"gocloud.dev/blob"
)

// cutBucket cuts an argument such as s3://shop/2026/orders.csv into the URL of its bucket and its key. It is not
// read as a URL, so a key is written as it is.
func cutBucket(name string) (bucket, key string, ok bool) {
	scheme, rest, _ := strings.Cut(name, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return scheme + "://" + bucket, key, scheme == "s3" || scheme == "gs" || scheme == "azblob"
}

func checkObject(bucket, key string) error {
	scheme, _, _ := strings.Cut(bucket, ":")
	switch _, malformed := path.Match(key, ""); {
	case strings.ContainsAny(bucket, "@?"):
		return errors.New("the name of a bucket has no password or query; give credentials in the environment, and other settings with -bucket")
	case !blob.DefaultURLMux().ValidBucketScheme(scheme):
		return fmt.Errorf("this build cannot read from %s://; build or run ingest with -tags buckets", scheme)
	case key == "":
		return fmt.Errorf("%s is a bucket; name an object in it, or give a pattern with -concat", bucket)
	case malformed != nil && isPattern(bucket+"/"+key):
		return fmt.Errorf("%s is not a valid pattern; write [[] for a [ that is part of a key", key)
	}
	return nil
}

// buckets are those that the inputs name, by their URL.
type buckets map[string]*blob.Bucket

// openBuckets returns the buckets, which must be closed even after a failure.
func openBuckets(ctx context.Context, o options) (buckets, error) {
	all := buckets{}
	for _, name := range o.inputs {
		if url, _, ok := cutBucket(name); ok && all[url] == nil {
			b, err := blob.OpenBucket(ctx, url+"?"+o.bucketSettings)
			if err != nil {
				return all, fmt.Errorf("opening %s: %w", url, err)
			}
			all[url] = b
		}
	}
	return all, nil
}

func (all buckets) close() {
	for _, b := range all {
		_ = b.Close() // it was only read
	}
}
