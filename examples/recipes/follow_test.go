package recipes_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

const (
	// pollEvery is how often a log is looked at. Unlike inotify, that also works on a network file system.
	pollEvery = 100 * time.Millisecond
	// oldFileWait is how long a rotated file must be quiet, once the next is in use, before it is closed.
	oldFileWait = time.Minute
)

// follow returns the lines of a log from its start, and then waits for more, as tail -F does. It goes on
// when the file is renamed, deleted or truncated, and waits for one that does not exist. A line comes
// once its end has been written, or its file has ended.
//
// A rotated file stays open beside the next, since programs write to it until they hear of the
// rotation. Rotate by renaming: logrotate's copytruncate destroys the lines that nobody has read yet.
// On Windows, a log cannot be renamed while it is followed.
func follow(path string) source.Source[string] {
	return source.NewContext(func(ctx context.Context) (source.Cursor[string], error) {
		c := &logCursor{ctx: ctx, opened: make(chan *os.File, 100)}
		go func() {
			defer close(c.opened)
			c.watchErr = watch(ctx, path, c.opened)
		}()
		return c, nil
	})
}

// watch opens each file that gets the name path. It runs beside the reading, so that it misses
// none while a later stage is slow.
func watch(ctx context.Context, path string, opened chan<- *os.File) error {
	var latest fs.FileInfo
	for {
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", path)
		} else if err == nil && !os.SameFile(info, latest) {
			var f *os.File
			if f, err = os.Open(path); err == nil {
				latest, err = f.Stat()
				opened <- f
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

type logCursor struct {
	ctx      context.Context
	opened   chan *os.File
	watchErr error      // why opened is closed
	files    []*logFile // oldest first
	lines    []string   // read, and not yet given
	buffer   [64 << 10]byte
}

type logFile struct {
	*os.File
	offset  int64
	last    []byte // the bytes just before offset
	unended []byte // the start of a line
	active  time.Time
}

func (c *logCursor) Next() (string, bool, error) {
	for len(c.lines) == 0 {
		if gained, err := c.readOldest(); err != nil {
			return "", false, err
		} else if gained {
			continue
		}
		select {
		case f, ok := <-c.opened:
			if !ok {
				return "", false, c.watchErr
			}
			c.files = append(c.files, &logFile{File: f, active: time.Now()})
		case <-time.After(pollEvery):
		}
	}
	line := c.lines[0]
	c.lines = c.lines[1:]
	return strings.TrimSuffix(line, "\r"), true, nil
}

// readOldest reads from the oldest file that has more, or closes one that has ended.
func (c *logCursor) readOldest() (gained bool, err error) {
	for i, f := range c.files {
		if gained, err := c.read(f); gained || err != nil {
			f.active = time.Now()
			return true, cmp.Or(err, c.ctx.Err())
		}
		if newest := c.files[len(c.files)-1]; f == newest || newest.offset == 0 {
			f.active = time.Now()
		} else if time.Since(f.active) >= oldFileWait {
			c.endLine(f)
			c.files = slices.Delete(c.files, i, i+1)
			return true, f.Close()
		}
	}
	return false, nil
}

// read takes the next bytes of f. It reads the last ones again, since only those show that
// a file was truncated if it has grown back to its size.
func (c *logCursor) read(f *logFile) (gained bool, err error) {
	n, err := f.ReadAt(c.buffer[:], f.offset-int64(len(f.last)))
	if err != nil && err != io.EOF {
		return false, err
	}
	fresh, same := bytes.CutPrefix(c.buffer[:n], f.last)
	if !same {
		c.endLine(f)
		f.offset, f.last = 0, nil
		return true, nil
	}
	f.offset, f.last = f.offset+int64(len(fresh)), append(f.last[:0], c.buffer[max(n-1024, 0):n]...)
	for piece := range bytes.Lines(fresh) {
		if f.unended = append(f.unended, piece...); piece[len(piece)-1] == '\n' {
			c.endLine(f)
		}
	}
	return len(fresh) > 0, nil
}

func (c *logCursor) endLine(f *logFile) {
	if len(f.unended) > 0 {
		c.lines, f.unended = append(c.lines, strings.TrimSuffix(string(f.unended), "\n")), f.unended[:0]
	}
}

// Close waits for watch, whose context has ended by now.
func (c *logCursor) Close() (err error) {
	for f := range c.opened {
		err = errors.Join(err, f.Close())
	}
	for _, f := range c.files {
		err = errors.Join(err, f.Close())
	}
	return err
}

// An entry is a line as slog.JSONHandler writes it.
type entry struct {
	Time           time.Time
	Level, Service string
}

// alerts emits a service's error if it is the fifth within a minute, at most once for each minute of the clock.
//
// It looks at the last five errors, so the alert comes with the fifth. With xf.TimeWindows it
// would wait for the window's end, which on a log that has gone quiet may never be seen.
func alerts() xf.Transducer[string, entry] {
	parse := xf.Keep(func(line string) (e entry, ok bool) {
		err := json.Unmarshal([]byte(line), &e) // which fails for a line of a stack trace, say
		return e, err == nil && e.Level == "ERROR"
	})
	byTime := func(a, b entry) int { return a.Time.Compare(b.Time) }
	burst := xf.Keep(func(five []entry) (entry, bool) {
		first, last := slices.MinFunc(five, byTime), slices.MaxFunc(five, byTime) // since lines may be a little out of order
		return last, last.Time.Sub(first.Time) < time.Minute
	})
	oncePerMinute := xf.DedupeBy(func(e entry) int64 { return e.Time.Unix() / 60 })
	service := func(e entry) string { return e.Service }
	return xf.Comp(parse, xf.ByKey(service, xf.Comp3(xf.Window[entry](5, 1), burst, oncePerMinute)))
}

// An alert on five errors in a minute, from a log that grows and is rotated.
func Example_followLog() {
	folder := lo.Must(os.MkdirTemp("", "logs"))
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "app.log")
	appendTo(path, errorsAt("mail", 0, 20, 40, 60, 80)+errorsAt("shop", 81, 85, 90, 100, 110))

	shutdown, stop := context.WithCancel(context.Background()) // or signal.NotifyContext
	defer stop()
	_, err := xf.Transduce(source.Until(shutdown, follow(path)), alerts(), rf.Each(func(e entry) error {
		fmt.Println(e.Service, "has had five errors in the minute up to", e.Time.Format(time.TimeOnly))
		stop() // so that the example ends
		return nil
	}))
	if err != nil {
		log.Fatal(err)
	}
	// Output: shop has had five errors in the minute up to 09:01:50
}

// errorsAt returns a line of a log for each number of seconds after nine o'clock.
func errorsAt(service string, seconds ...int) (lines string) {
	for _, second := range seconds {
		at := time.Date(2026, 3, 1, 9, 0, second, 0, time.UTC)
		lines += fmt.Sprintf(`{"time":%q,"level":"ERROR","service":%q}`+"\n", at.Format(time.RFC3339), service)
	}
	return lines
}

func appendTo(path, text string) {
	f := lo.Must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	lo.Must(f.WriteString(text))
	lo.Must0(f.Close())
}

// following runs a test while a log is followed. The func gives waits a second, and checks the lines that have come.
func following(t *testing.T, test func(path string, gives func(...string))) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be renamed there")
	}
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "app.log")
		shutdown, stop := context.WithCancel(t.Context())
		defer stop()
		lines, ended := make(chan string), make(chan error, 1) // so the run waits while the test takes no lines
		go func() {
			ended <- testkit.Err(rf.Reduce(source.Until(shutdown, follow(path)), rf.Send(t.Context(), lines)))
		}()
		test(path, func(want ...string) {
			t.Helper()
			var got []string
			for second := time.After(time.Second); second != nil; {
				select {
				case line := <-lines:
					got = append(got, line)
				case <-second:
					second = nil
				}
			}
			testkit.Equal(t, got, want)
		})
		stop()
		testkit.NoError(t, <-ended)
		testkit.Equal(t, testkit.Holding(filepath.Dir(path)), 0)
	})
}

func TestFollowGivesWholeLines(t *testing.T) {
	following(t, func(path string, gives func(...string)) {
		gives() // while there is no file
		appendTo(path, "one\n\ntw")
		gives("one", "")
		long := strings.Repeat("x", 200_000)
		appendTo(path, "o\r\n"+long+"\nnever ended")
		gives("two", long)
	})
}

func TestFollowLosesNoLineToARename(t *testing.T) {
	following(t, func(path string, gives func(...string)) {
		appendTo(path, "one\n")
		gives("one")
		appendTo(path, "just before\n")
		lo.Must0(os.Rename(path, path+".1"))
		appendTo(path, "")
		gives("just before")
		time.Sleep(2 * oldFileWait)
		appendTo(path+".1", "from a writer that has not heard\n")
		appendTo(path, "two\n")
		gives("from a writer that has not heard", "two")
		appendTo(path+".1", "from another\nnever ended")
		gives("from another")
		time.Sleep(oldFileWait)
		gives("never ended")
		testkit.Equal(t, testkit.Holding(path+".1"), 0)

		appendTo(path, "three\n")
		lo.Must0(os.Remove(path))
		appendTo(path, "four\n")
		gives("three", "four")
	})
}

func TestFollowMissesNoFileWhileAStageIsSlow(t *testing.T) {
	following(t, func(path string, gives func(...string)) {
		for _, name := range []string{"1", "2", "3"} {
			appendTo(path, name+"a\n"+name+"b\n")
			time.Sleep(time.Second)
			lo.Must0(os.Rename(path, path+name))
		}
		gives("1a", "1b", "2a", "2b", "3a", "3b")
	})
}

func TestFollowStartsAgainInATruncatedFile(t *testing.T) {
	following(t, func(path string, gives func(...string)) {
		for _, line := range []string{"first", "less", "same", "more than there was"} {
			lo.Must0(os.WriteFile(path, []byte(line+"\n"), 0o600))
			gives(line)
		}
	})
}

func TestFollowFailsIfTheLogCannotBeRead(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // since the fault would be to wait
	defer cancel()
	for path, says := range map[string]string{t.TempDir(): "not a regular file", filepath.Join(t.TempDir(), "no\x00name"): "invalid argument"} {
		testkit.Says(t, testkit.Err(rf.Reduce(source.WithContext(ctx, follow(path)), rf.Count[string]())), says)
	}
}

func TestAlerts(t *testing.T) {
	for _, c := range []struct {
		reason, log string
		want        []string
	}{
		{"four errors", errorsAt("a", 1, 2, 3, 4), nil},
		{"five in a whole minute", errorsAt("a", 0, 1, 2, 3, 60), nil},
		{"five around a minute of the clock", errorsAt("a", 58, 59, 60, 61, 117), []string{"a 09:01:57"}},
		{"two services", errorsAt("a", 1, 2, 3) + errorsAt("b", 4, 5, 6, 7) + errorsAt("a", 8, 9), []string{"a 09:00:09"}},
		{"other lines", errorsAt("a", 1, 2, 3, 4) + "panic: oops\n" + strings.Replace(errorsAt("a", 5), "ERROR", "INFO", 1), nil},
		{"an old error out of order", errorsAt("a", 100, 101, 102, 103, 1), nil},
		{"a storm", errorsAt("a", lo.Range(130)...), []string{"a 09:00:04", "a 09:01:00", "a 09:02:00"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			text := xf.Map(func(e entry) string { return e.Service + " " + e.Time.Format(time.TimeOnly) })
			testkit.Equal(t, testkit.Must(xf.Into(source.Lines(source.Text(c.log)), xf.Comp(alerts(), text))), c.want)
		})
	}
}
