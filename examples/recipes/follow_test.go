package recipes_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nxadm/tail"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// follow returns the lines of a log from its start, and then waits for more, as tail -F does. It goes on
// when the file is renamed, deleted or truncated, and waits for one that does not exist. A line comes only
// once its end has been written.
//
// It suits alerts and not accounts, since a rotation can lose lines. The file is looked at four times a
// second, and what the old one gains after the last look is not read. And nxadm/tail begins to watch a
// file only on first reaching its end, so after a rotation before then it misses the next file.
func follow(path string) source.Source[string] {
	return source.NewContext(func(ctx context.Context) (source.Cursor[string], error) {
		// nxadm/tail takes a failed read for the end of the file, so it would wait for ever on a folder.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a regular file", path)
		}
		// Unlike inotify, polling also works on a network file system.
		t, err := tail.TailFile(path, tail.Config{Follow: true, ReOpen: true, CompleteLines: true, Poll: true, Logger: tail.DiscardingLogger})
		return &logCursor{ctx, t}, err
	})
}

type logCursor struct {
	ctx  context.Context
	tail *tail.Tail
}

func (c *logCursor) Next() (string, bool, error) {
	select {
	case <-c.ctx.Done():
		return "", false, c.ctx.Err()
	case line, ok := <-c.tail.Lines:
		if !ok {
			return "", false, nil // and Close gives the reason
		}
		return strings.TrimSuffix(line.Text, "\r"), true, nil
	}
}

func (c *logCursor) Close() error { return c.tail.Stop() }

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

func TestFollowGivesWholeLinesAcrossRotations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "app.log")
		shutdown, stop := context.WithCancel(t.Context())
		defer stop()
		lines, ended := make(chan string, 10), make(chan error)
		go func() {
			ended <- testkit.Err(rf.Reduce(source.Until(shutdown, follow(path)), rf.Send(t.Context(), lines)))
		}()
		gives := func(want ...string) {
			t.Helper()
			time.Sleep(time.Second)
			synctest.Wait()
			var got []string
			for len(lines) > 0 {
				got = append(got, <-lines)
			}
			testkit.Equal(t, got, want)
		}
		gives() // while there is no file
		appendTo(path, "one\ntw")
		gives("one")
		appendTo(path, "o\r\nnever ended")
		gives("two")
		testkit.NoError(t, os.Rename(path, path+".1"))
		appendTo(path, "three\nfour\n")
		gives("three", "four")
		testkit.NoError(t, os.Truncate(path, 0))
		appendTo(path, "five\nsi")
		gives("five")
		stop()
		testkit.NoError(t, <-ended)
		gives()
		testkit.Equal(t, testkit.Holding(filepath.Dir(path)), 0)
	})
}

func TestFollowFailsIfTheLogCannotBeRead(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // since the fault would be to wait
	defer cancel()
	for path, says := range map[string]string{t.TempDir(): "not a regular file", filepath.Join(t.TempDir(), "no\x00name"): "Unable to open"} {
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
