package cloud

// Package blob does not give the ETag, range or encoding of a read, nor the status of a failure. Its As methods do, but only to
// a caller that imports the driver's SDK, and to import all three would add minutes to every build. So this file
// reads the exported fields of those SDKs' types by name. Where it finds none, it takes a way that is slower and as safe.

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"reflect"
	"strconv"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/driver"
)

// fromBucket returns the get of an object.
func fromBucket(b *blob.Bucket, key string) func(context.Context, int64, int64) (*response, error) {
	return func(ctx context.Context, offset, length int64) (*response, error) {
		reader, err := b.NewRangeReader(ctx, key, offset, length, nil)
		if err != nil {
			return nil, err
		}
		r := &response{body: reader, offset: offset, end: reader.Size(), size: reader.Size(), partial: length >= 0}
		if r.partial {
			r.end = min(r.end, offset+length)
		}
		switch raw := sdkResponse(reader); {
		case field(raw, "Attrs", "Generation").IsValid():
			r.fromGCS(field(raw, "Attrs"))
		case raw.IsValid():
			err = r.fromHeaders(raw)
		default:
			err = r.fromAttributes(ctx, b, key, reader)
		}
		if err != nil {
			_ = reader.Close() // whose failure would add nothing
			return nil, err
		}
		return r, nil
	}
}

// sdkResponse returns what the As method of r would give, or the zero Value.
func sdkResponse(r *blob.Reader) reflect.Value {
	if inner := held[driver.Reader](reflect.ValueOf(r)); inner.Kind() == reflect.Struct {
		for i := range inner.NumField() {
			if f := inner.Field(i); f.Kind() == reflect.Pointer && (field(f, "ETag").IsValid() || field(f, "Attrs", "Generation").IsValid()) {
				return f
			}
		}
	}
	return reflect.Value{}
}

// fromGCS reads a storage.ReaderObjectAttrs.
func (r *response) fromGCS(attrs reflect.Value) {
	if generation := number(field(attrs, "Generation")); generation > 0 {
		r.version = strconv.FormatInt(generation, 10)
	}
	r.encoding = strings.ToLower(text(field(attrs, "ContentEncoding")))
	if decoded := field(attrs, "Decompressed"); decoded.Kind() == reflect.Bool && decoded.Bool() { // and then the range was ignored
		r.offset, r.end, r.size, r.partial, r.encoding, r.decoded = 0, -1, -1, false, "", true
	}
}

// fromHeaders reads an s3.GetObjectOutput, or Azure's DownloadStreamResponse.
func (r *response) fromHeaders(raw reflect.Value) error {
	r.version, r.encoding = text(field(raw, "ETag")), strings.ToLower(text(field(raw, "ContentEncoding")))
	if sum, err := hex.DecodeString(strings.Trim(r.version, `"`)); err == nil {
		r.md5 = sum // as s3blob has it in a listing
	}
	contentRange, length := text(field(raw, "ContentRange")), number(field(raw, "ContentLength"))
	// Azure asks for a range in a header of its own, so net/http decompresses the response, and removes its length.
	r.offset, r.decoded = 0, length < 0 && r.encoding == "" && field(raw, "BlobType").IsValid()
	if err := r.setContentRange(contentRange, length); err != nil || !r.decoded {
		return err
	}
	r.end, r.size = -1, -1
	return nil
}

// fromAttributes serves any other driver. For fileblob and memblob it costs no request.
func (r *response) fromAttributes(ctx context.Context, b *blob.Bucket, key string, reader *blob.Reader) error {
	attrs, err := b.Attributes(ctx, key)
	if err == nil {
		r.version, r.md5, r.encoding = fmt.Sprintf("%d %s %x", reader.ModTime().UnixNano(), attrs.ETag, attrs.MD5), attrs.MD5, strings.ToLower(attrs.ContentEncoding)
	}
	return err
}

// driverName returns the package of b's driver, such as "s3blob", even if b has a prefix.
func driverName(b *blob.Bucket) (name string) {
	for v := held[driver.Bucket](reflect.ValueOf(b)); v.IsValid(); v = held[driver.Bucket](v) {
		name = path.Base(v.Type().PkgPath())
	}
	return name
}

// statusOf returns the HTTP status that err reports, or 0.
func statusOf(err error) int {
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(interface{ HTTPStatusCode() int }); ok { // S3, and URL
			return e.HTTPStatusCode()
		}
		for _, name := range []string{"StatusCode", "Code"} { // azcore.ResponseError, and googleapi.Error
			if status := number(field(reflect.ValueOf(err), name)); status >= 100 {
				return int(status)
			}
		}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, err := range joined.Unwrap() {
				if status := statusOf(err); status != 0 {
					return status
				}
			}
		}
	}
	return 0
}

// held returns what is in the field of v that has the interface type I, or the zero Value.
func held[I any](v reflect.Value) reflect.Value {
	if v = reflect.Indirect(v); v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if f := v.Field(i); f.Type() == reflect.TypeFor[I]() {
				return reflect.Indirect(f.Elem())
			}
		}
	}
	return reflect.Value{}
}

// field follows names and pointers from v. It returns the zero Value if one is missing or nil.
func field(v reflect.Value, names ...string) reflect.Value {
	for _, name := range names {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		f, ok := v.Type().FieldByName(name)
		if !ok {
			return reflect.Value{}
		}
		v, _ = v.FieldByIndexErr(f.Index) // which is zero after an error
	}
	return reflect.Indirect(v)
}

func text(v reflect.Value) string {
	if v.Kind() != reflect.String {
		return ""
	}
	return v.String()
}

// number returns -1 if v is not one.
func number(v reflect.Value) int64 {
	if !v.CanInt() {
		return -1
	}
	return v.Int()
}
