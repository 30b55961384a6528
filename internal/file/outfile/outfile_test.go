package outfile_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/transduce/transduce/internal/file/outfile"
	"github.com/transduce/transduce/internal/testkit"
)

// A trailing is a compressor that only adds a trailer.
type trailing struct {
	io.Writer
	outcome    func() error
	closes     int
	trailerErr error
}

func (c *trailing) Close() error {
	c.closes++
	_, c.trailerErr = io.WriteString(c, ".")
	return c.outcome()
}

func TestOnlyACompressorThatClosesWellReplacesTheFile(t *testing.T) {
	succeed := func() error { return nil }
	for _, tc := range []struct {
		reason  string
		ok      bool
		outcome func() error
		want    string
		err     error
	}{
		{"success, whatever the name", true, succeed, "new.", nil},
		{"the run failed", false, succeed, "old", nil},
		{"Close fails", true, func() error { return testkit.ErrBoom }, "old", testkit.ErrBoom},
		{"Close panics", true, func() error { panic(testkit.ErrBoom) }, "old", testkit.ErrBoom},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			path, c := testkit.File(t, "out.xz", "old"), &trailing{outcome: tc.outcome}
			f := testkit.Must(outfile.Create(path, func(w io.Writer) (io.WriteCloser, error) { c.Writer = w; return c, nil }, new(outfile.Written)))
			testkit.Must(io.WriteString(f.Writer(), "new"))
			testkit.Is(t, testkit.Panic(func() { testkit.Must(0, f.End(tc.ok)) }), tc.err)
			testkit.Equal(t, c.closes, 1)
			testkit.Equal(t, c.trailerErr == nil, tc.ok)
			holdsOnly(t, path, tc.want)
		})
	}
}

func TestACompressorThatCannotStartLeavesNothing(t *testing.T) {
	path := testkit.File(t, "out", "old")
	for _, compress := range []outfile.Compressor{
		func(io.Writer) (io.WriteCloser, error) { return (*trailing)(nil), testkit.ErrBoom },
		func(io.Writer) (io.WriteCloser, error) { panic(testkit.ErrBoom) },
	} {
		testkit.Is(t, testkit.Panic(func() { testkit.Must(outfile.Create(path, compress, new(outfile.Written))) }), testkit.ErrBoom)
		holdsOnly(t, path, "old")
	}
}

func holdsOnly(t *testing.T, path, want string) {
	t.Helper()
	testkit.Equal(t, string(testkit.Must(os.ReadFile(path))), want)
	testkit.Equal(t, len(testkit.Must(os.ReadDir(filepath.Dir(path)))), 1)
	testkit.Equal(t, testkit.Holding(filepath.Dir(path)), 0)
}
