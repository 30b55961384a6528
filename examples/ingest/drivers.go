//go:build buckets

package main

// These take minutes to compile, so only a build that asks for them has them.
import (
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	_ "gocloud.dev/blob/azureblob"
	_ "gocloud.dev/blob/gcsblob"
	_ "gocloud.dev/blob/s3blob"
)

func init() { awshttp.DefaultHTTPTransportMaxIdleConnsPerHost = 100 } // so that small objects reuse their connections
