package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
)

// urlScheme matches the start of a URL, and not a drive letter.
var urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.:-]+://`)

// checkInput refuses an argument that names no input. It does not repeat one that
// may hold a password.
func checkInput(name string) error {
	if isURL(name) || name == "-" || exists(name) {
		return nil
	}
	if bucket, key, ok := cutBucket(name); ok {
		return checkObject(bucket, key)
	}
	if strings.HasPrefix(name, "-") {
		flag, _, _ := strings.Cut(name, "=")
		return fmt.Errorf("%s is not a file; give the files after the flags", flag)
	}
	switch scheme := urlScheme.FindString(name); strings.ToLower(scheme) {
	case "":
	case "http://", "https://":
		return errors.New("the URL of a file is not valid; " + escapeAdvice)
	default:
		return fmt.Errorf("a file cannot be read from %s; give a path, an http(s) URL, an object in s3://, gs:// or azblob://, or -, and name the database with -db", scheme)
	}
	if isSettings(name) {
		return errors.New("one of the files looks like the settings of a database; give those after -db, as one argument in quotes")
	}
	if _, err := filepath.Match(name, ""); err != nil {
		return fmt.Errorf("%s is neither a file nor a valid pattern", name)
	}
	return nil
}

// escapeAdvice is the remedy for the usual fault in a URL.
const escapeAdvice = "in the user name or password of a URL, write @ as %40, / as %2F, # as %23, ? as %3F, % as %25 and a space as %20"

func isURL(name string) bool {
	u, err := url.Parse(name)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isPattern reports whether an argument stands for the files that match it.
func isPattern(name string) bool {
	return !isURL(name) && strings.ContainsAny(name, "*?[") && !exists(name)
}

// input returns what an argument names: standard input, a URL, an object or a file. Reading it
// ends when ctx does.
func (r reader) input(ctx context.Context, name string) source.Input {
	if name == "-" {
		return stream(ctx, "stdin", func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), nil })
	}
	if isURL(name) {
		return cloud.URL(nil, name)
	}
	if bucket, key, ok := cutBucket(name); ok {
		return cloud.File(r.buckets[bucket], key)
	}
	if isPipe(name) {
		return stream(ctx, name, func() (io.ReadCloser, error) { return os.Open(name) })
	}
	return source.File(name)
}

// stream reads what open gives through a pipe of our own. Opening or reading a
// terminal or the system's pipe can block for ever, and cannot be interrupted.
func stream(ctx context.Context, name string, open func() (io.ReadCloser, error)) source.Input {
	return source.Opener(name, func() (io.ReadCloser, error) {
		r, w := io.Pipe()
		context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
		go func() {
			from, err := open()
			if err == nil {
				_, err = io.Copy(w, from)
				_ = from.Close() // it was only read
			}
			w.CloseWithError(err)
		}()
		return r, nil
	})
}

// gunzipped returns in, decompressed if it begins as gzip does, which no text can. A
// name does not tell: a pipe has none, and a server may redirect, or decompress for us.
func gunzipped(in source.Input) source.Input {
	ext := strings.ToLower(filepath.Ext(in.Name()))
	if (ext == ".gz" || ext == ".bz2" || ext == ".zst") && !isPipe(in.Name()) {
		return in // which is decompressed by its name
	}
	return in.Decompress(func(r io.Reader) (io.ReadCloser, error) {
		stored := bufio.NewReader(r)
		head, err := stored.Peek(2)
		if string(head) == "\x1f\x8b" {
			return gzip.NewReader(stored)
		} else if err != nil && err != io.EOF {
			return nil, err
		}
		return io.NopCloser(stored), nil
	})
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
