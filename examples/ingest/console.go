package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/transduce/transduce/source"
)

// A console is standard error. It shows warnings and, on a terminal, one bar over the
// bytes of all the inputs. A failure to write there is no reason to stop a load.
type console struct {
	out io.Writer
	bar *progressbar.ProgressBar

	mu          sync.Mutex // guards the rest, since a remote input reports from a goroutine of its own
	read, total int64      // bytes, in all the inputs
	unsized     int        // how many inputs are not counted in total
}

func newConsole(out io.Writer) *console {
	file, isFile := out.(*os.File)
	return &console{out: out, bar: progressbar.NewOptions64(-1,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish(),
	)}
}

func (c *console) warn(format string, args ...any) {
	_ = c.bar.Clear()
	_, _ = fmt.Fprintf(c.out, "ingest: warning: "+format+"\n", args...)
}

// warnOf shows err, unless it is nil.
func (c *console) warnOf(err error) {
	if err != nil {
		c.warn("%v", err)
	}
}

// track returns in, counted in the bar. A file's size counts from the start, and that
// of a download once it begins.
func (c *console) track(in source.Input) source.Input {
	c.mu.Lock()
	defer c.mu.Unlock()
	var counted int64
	sized := false
	c.unsized++
	setSize := func(size int64) {
		if !sized && size >= 0 {
			sized, c.unsized, c.total = true, c.unsized-1, c.total+size
		}
	}
	if info, err := os.Stat(in.Name()); err == nil && info.Mode().IsRegular() {
		setSize(info.Size())
	}
	return in.Progress(func(read, total int64) {
		c.mu.Lock()
		defer c.mu.Unlock()
		setSize(total)
		c.read, counted = c.read+read-counted, read
		if c.unsized == 0 && c.total > 0 && c.total != c.bar.GetMax64() {
			c.bar.ChangeMax64(c.total)
		}
		_ = c.bar.Set64(c.read)
	})
}

// finish takes the bar off the screen.
func (c *console) finish() { _ = c.bar.Finish() }
