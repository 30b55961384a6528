//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
)

// A process is the command, running, with a pipe to its standard input.
type process struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stderr strings.Builder
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	p := &process{Cmd: cmd, stdin: testkit.Must(cmd.StdinPipe())}
	cmd.Stderr = &p.stderr
	testkit.NoError(t, cmd.Start())
	return p
}

// feed writes more than the pipes hold, so the load is under way when it returns.
func (p *process) feed() {
	testkit.Must(io.WriteString(p.stdin, "a\n"+strings.Repeat(strings.Repeat("x", 99)+"\n", 10_000)))
}

// outcome waits, and returns the exit status with what was written to standard error.
func (p *process) outcome() string { return fmt.Sprintf("%v: %s", p.Wait(), &p.stderr) }

// under makes a shell run cmd, after a command of its own.
func under(setup string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append(argv("sh", "-c", setup+`; exec "$@"`, "sh"), cmd.Args...)
	return cmd
}

func TestASignalLeavesNothing(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if sig == syscall.SIGHUP && signal.Ignored(sig) {
			continue // as under nohup, which the command would inherit
		}
		inBoth(t, func(s site) {
			for _, db := range []string{s.dsn, ""} {
				scratch, cmd := s.TempDir(), s.command("-db", db, "-batch", "100", "-")
				cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
				p := start(s, cmd)
				p.feed()
				testkit.NoError(s, p.Process.Signal(sig))
				contains(s, p.outcome(), "exit status 1", "stopped", sig.String())
				s.expectUntouched()
				testkit.Equal(s, namesIn(scratch), nil)
			}
		})
	}
}

func TestNohupIsRespected(t *testing.T) {
	s := sqliteSite(t)
	p := start(t, under("trap '' HUP", s.command("-")))
	p.feed()
	testkit.NoError(t, p.Process.Signal(syscall.SIGHUP))
	testkit.NoError(t, p.stdin.Close())
	testkit.NoError(t, p.Wait())
	s.expect("SELECT count(*) AS n FROM data", "n=10000")
}

func TestASignalEndsTheWaitForALock(t *testing.T) {
	s := sqliteSite(t)
	s.exec("CREATE TABLE data (a TEXT)")
	release := s.hold(all)
	p := start(t, s.command("-append", "-"))
	p.feed()
	testkit.NoError(t, p.stdin.Close())
	for !exists(s.dsn + "-journal") { // which comes with the first row, just before the commit
		time.Sleep(time.Millisecond)
	}
	testkit.NoError(t, p.Process.Signal(syscall.SIGTERM))
	contains(t, p.outcome(), "exit status 1", "stopped")
	release()
	s.expect(all)
	s.expectFiles("test.db")
}

func TestASignalEndsTheWaitForANamedPipe(t *testing.T) {
	s, fifo := sqliteSite(t), filepath.Join(t.TempDir(), "fifo")
	testkit.Must(exec.Command("mkfifo", fifo).Output())
	p := start(t, s.command(fifo))
	quiet := testkit.Must(os.OpenFile(fifo, os.O_WRONLY, 0)) // which waits for the load to open it
	testkit.NoError(t, p.Process.Signal(syscall.SIGTERM))
	contains(t, p.outcome(), "exit status 1", "stopped")
	testkit.NoError(t, quiet.Close())
	s.expectUntouched()
}

func TestAFailedInsertDoesNotWaitForMoreInput(t *testing.T) {
	inBoth(t, func(s site) {
		s.exec("CREATE TABLE data (a TEXT UNIQUE)")
		p := start(s, s.command("-append", "-batch", "1", "-"))
		testkit.Must(io.WriteString(p.stdin, "a\n"+strings.Repeat("x\n", 20)))
		contains(s, p.outcome(), "exit status 1", "stdin:3:")
	})
}

func TestALostSummaryIsNoFailure(t *testing.T) {
	inBoth(t, func(s site) {
		r, w, err := os.Pipe()
		testkit.NoError(s, errors.Join(err, r.Close()))
		cmd := s.command(s.file("in.csv", "a\n1\n"))
		cmd.Stdout = w
		contains(s, start(s, cmd).outcome(), "<nil>: ingest: warning: 1 rows were loaded")
		testkit.NoError(s, w.Close())
		s.expect(all, "a=1")
	})
}

func TestAFullDiskLeavesNothing(t *testing.T) {
	s := sqliteSite(t)
	in := s.file("in.csv", manyRows)
	fail := func() {
		contains(t, start(t, under("ulimit -f 1000", s.command("-append", in))).outcome(), "exit status 1", "disk")
	}
	fail()
	s.expectFiles()

	s.exec("CREATE TABLE data (a TEXT); INSERT INTO data VALUES ('old')")
	before := testkit.Must(os.ReadFile(s.dsn))
	fail()
	s.expectFiles("test.db")
	testkit.Equal(t, testkit.Must(os.ReadFile(s.dsn)), before)
}
