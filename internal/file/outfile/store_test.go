package outfile_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/file/outfile"
	"github.com/transduce/transduce/internal/testkit"
)

// A background is a compressor that writes from a goroutine of its own, as parallel ones do. It only copies.
type background struct {
	*io.PipeWriter
	done chan error
}

func inBackground(w io.Writer) (io.WriteCloser, error) {
	r, pipe := io.Pipe()
	c := background{pipe, make(chan error, 1)}
	go func() {
		_, err := io.Copy(w, r)
		_ = r.CloseWithError(err)
		c.done <- err
	}()
	return c, nil
}

func (c background) Close() error {
	_ = c.PipeWriter.Close()
	return <-c.done
}

func TestACompressorMayWriteAtAnyTime(t *testing.T) {
	for _, ok := range []bool{true, false} {
		path := testkit.File(t, "out", "old")
		f := testkit.Must(outfile.Create(path, inBackground, new(outfile.Written)))
		var want strings.Builder
		for i := range 300 { // which passes the sizes at which the buffer grows and the write-back begins
			testkit.Must(io.WriteString(io.MultiWriter(f.Writer(), &want), strings.Repeat(string(rune('a'+i%26)), i*111)))
			testkit.NoError(t, f.Flush())
		}
		testkit.NoError(t, f.Sync())
		testkit.NoError(t, f.End(ok))
		testkit.Equal(t, string(testkit.Must(os.ReadFile(path))) == map[bool]string{true: want.String(), false: "old"}[ok], true)
	}
}
