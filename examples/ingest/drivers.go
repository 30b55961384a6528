//go:build buckets

package main

// These take minutes to compile, so only a build that asks for them has them.
import (
	_ "gocloud.dev/blob/azureblob"
	_ "gocloud.dev/blob/gcsblob"
	_ "gocloud.dev/blob/s3blob"
)
