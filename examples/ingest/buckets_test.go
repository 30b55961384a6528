package main

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"gocloud.dev/blob"

	"github.com/transduce/transduce/internal/testkit"
)

var hasDrivers = blob.DefaultURLMux().ValidBucketScheme

func TestABuildWithoutDriversNamesTheTag(t *testing.T) {
	if hasDrivers("s3") {
		t.Skip("this build has them")
	}
	for _, object := range []string{"s3://shop/a.csv", "gs://shop/a.csv", "azblob://shop/a.csv"} {
		sqliteSite(t).refuses(argv(object), "-tags buckets")
	}
}

func TestObjectsInABucket(t *testing.T) {
	if !hasDrivers("s3") {
		t.Skip("this needs -tags buckets")
	}
	testkit.Equal(t, hasDrivers("gs") && hasDrivers("azblob"), true)
	objects := s3mem.New()
	testkit.NoError(t, objects.CreateBucket("shop"))
	for key, content := range map[string]string{
		"days/1.csv": "a\n1\n", "days/2 + 3?.csv.gz": testkit.Gzip("a\n2\n3\n"), "days/_SUCCESS": "", "b.csv": "b\nx\ny\n",
	} {
		testkit.Must(objects.PutObject("shop", key, nil, strings.NewReader(content), int64(len(content)), nil))
	}
	server := httptest.NewServer(gofakes3.New(objects).Server())
	defer server.Close()
	for name, value := range map[string]string{"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"} {
		t.Setenv(name, value)
	}
	settings := argv("-bucket", "region=us-east-1&use_path_style=true&endpoint="+server.URL)

	s := sqliteSite(t)
	s.refuses(append(settings, "s3://shop/gone.csv"), "gone.csv")
	s.refuses(append(settings, "-concat", "s3://shop/[.csv"), "not a valid pattern")
	s.refuses(append(settings, "s3://shop"), "is a bucket")
	lacks(t, s.refuses(argv("s3://ann:secret@shop/b.csv"), "environment"), "secret")
	s.load(append(settings, "-concat", "s3://shop/days/*")...)
	s.expect(all, "a=1", "a=2", "a=3")

	s = sqliteSite(t)
	s.load(append(settings, "s3://shop/days/2 + 3?.csv.gz", "s3://shop/b.csv")...)
	s.expect(all, "a=2, b=x", "a=3, b=y")
}
