// Package testkit holds the assertions and fixtures that this module's tests
// share. Only tests import it.
package testkit

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
)

// ErrBoom is the failure that tests inject.
var ErrBoom = errors.New("boom")

// Main runs a package's tests, and fails them if a goroutine is left. Property
// tests get a fixed seed, which -rapid.seed overrides.
func Main(m *testing.M) {
	if flag.Lookup("rapid.seed") != nil {
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
			panic(err)
		}
	}
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop")) // which fuzzing starts
}

// long reports whether the long cases are to run: TRANSDUCE_LONG=1, and no -short.
func long() bool { return os.Getenv("TRANSDUCE_LONG") == "1" && !testing.Short() }

// Size returns full if TRANSDUCE_LONG=1, and otherwise small.
func Size(full, small int) int {
	if long() {
		return full
	}
	return small
}

// Slow skips the test unless TRANSDUCE_LONG=1. It is for tests that build or start
// other programs. Any other test takes a [Size], so that it always runs.
func Slow(t testing.TB) {
	t.Helper()
	if !long() {
		t.Skip("set TRANSDUCE_LONG=1 to run this")
	}
}

// T is what *testing.T and *rapid.T have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Equal fails the test unless got equals want. Nil and empty are alike.
func Equal[V any](t T, got, want V, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(opts, cmpopts.EquateEmpty())...); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// NoError fails the test if err is not nil.
func NoError(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Must returns v, and panics if err is not nil.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// Err returns the second of two results.
func Err[V any](_ V, err error) error { return err }

// Is fails the test unless err wraps target and says each of the phrases.
func Is(t T, err, target error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got error %v, want %v", err, target)
	}
	Says(t, err, phrases...)
}

// Same fails the test unless err is target itself, with nothing around it.
func Same(t T, err, target error) {
	t.Helper()
	if err != target {
		t.Fatalf("got error %v, of type %T; want %v as it is", err, err, target)
	}
}

// Says fails the test unless err is an error with each of the phrases.
func Says(t T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got error %v, want one that says %q", err, phrase)
		}
	}
}

// Panic returns what f panics with, as an error, or nil if it returns.
func Panic(f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			var ok bool
			if err, ok = p.(error); !ok {
				err = fmt.Errorf("%v", p)
			}
		}
	}()
	f()
	return nil
}

// Misuses checks that each func panics with a message that has its key.
func Misuses(t T, calls map[string]func()) {
	t.Helper()
	for name, call := range calls {
		Says(t, Panic(call), name)
	}
}

// File writes a temporary file and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Rewrite(t, path, content)
	return path
}

// Rewrite replaces the content of a file.
func Rewrite(t T, path, content string) {
	t.Helper()
	NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

// Gzip returns each text as one member of a gzip stream.
func Gzip(texts ...string) string {
	var out bytes.Buffer
	for _, text := range texts {
		w := gzip.NewWriter(&out)
		Must(w.Write([]byte(text)))
		Must(0, w.Close())
	}
	return out.String()
}

// Corpus returns the path of a file among the public data sets, and skips the
// test if TRANSDUCE_CORPUS does not say where those are.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("TRANSDUCE_CORPUS")
	if root == "" {
		t.Skip("TRANSDUCE_CORPUS is not set")
	}
	return filepath.Join(root, name)
}

// LiveHeap collects garbage and returns the bytes that are left.
func LiveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Allocated returns how many bytes are allocated while f runs.
func Allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// BytesRead returns how many bytes this process reads from files while f runs. It
// skips the test on a system that does not tell.
func BytesRead(t testing.TB, f func()) int {
	total := func() (n int) {
		stats, err := os.ReadFile("/proc/self/io")
		if err != nil {
			t.Skip(err)
		}
		Must(fmt.Sscanf(string(stats), "rchar: %d", &n))
		return n
	}
	before := total()
	f()
	return total() - before
}

// Holding counts the descriptors and mappings that this process has for path.
// It is 0 on a system that does not tell.
func Holding(path string) int {
	maps, _ := os.ReadFile("/proc/self/maps")
	count := bytes.Count(maps, []byte(path))
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, path) {
			count++
		}
	}
	return count
}

// Pull reads a cursor to its end or its failure, and closes it.
func Pull[V any](c sources.UserCursor[V]) (all []V, err error) {
	defer errs.CloseInto(&err, c.Close)
	for {
		v, ok, err := c.Next()
		if !ok {
			return all, err
		}
		all = append(all, v)
	}
}

// Split is the oracle for lines: strings.Split, less a final empty piece.
func Split(content, sep string) []string {
	lines := strings.Split(content, sep)
	if last := len(lines) - 1; lines[last] == "" {
		return lines[:last]
	}
	return lines
}

// Endless is a reader that gives Start and then the letter x for ever.
type Endless struct {
	Start string
	Given int // bytes so far
}

func (e *Endless) Read(p []byte) (int, error) {
	for n := copy(p, e.Start[min(e.Given, len(e.Start)):]); n < len(p); {
		n += copy(p[n:], "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx")
	}
	e.Given += len(p)
	return len(p), nil
}
