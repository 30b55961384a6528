// Ingest loads delimited files into SQLite or PostgreSQL, in bounded memory.
// Either every row is loaded or the database stays as it was.
//
// Usage:
//
//	ingest [flags] [A [B]]
//	ingest [flags] -concat FILE...
//
// A file is a path, an http(s) URL, an object in a bucket, or - for standard input. A and B are merged
// side by side, and the files of -concat are loaded one after another. With no
// files, it loads two generated samples. Run it with -h for the flags; the
// pipeline to copy is in load.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

func main() {
	ctx, _ := untilSignal() // which lasts as long as the process
	opts, err := parse(os.Args[1:])
	if err == nil {
		err = run(ctx, opts, os.Stdout, os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ingest:", err)
		os.Exit(1)
	}
}

// untilSignal returns a context that ends when the process is asked to stop. Only
// a second Ctrl-C cuts the cleanup short, since the other signals often come twice.
func untilSignal() (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE) // so that a write to a closed pipe only fails
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx, stop
}

// run supplies what the options leave out, loads, and reports. Nothing after the
// commit makes it fail, since a script that tried again would load the rows twice.
func run(ctx context.Context, o options, stdout, stderr io.Writer) error {
	screen := newConsole(stderr)
	where := fmt.Sprintf("table %q", o.table)
	if o.db == "" || len(o.inputs) == 0 {
		scratch, err := os.MkdirTemp("", "ingest")
		if err != nil {
			return err
		}
		defer func() { screen.warnOf(os.RemoveAll(scratch)) }()
		if o.db == "" {
			o.db, where = filepath.Join(scratch, "ingest.db"), "a temporary database (name one with -db to keep it)"
		}
		if len(o.inputs) == 0 {
			o.sharedOnPurpose = true
			if o.inputs, err = writeSamples(ctx, scratch, o.sample); err != nil {
				return explain(ctx, err)
			}
		}
	}

	began := time.Now()
	rows, err := load(ctx, o, screen)
	screen.finish()
	if err != nil {
		return explain(ctx, err)
	}
	took := time.Since(began).Seconds()

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory) // HeapSys is the largest size that the heap has had
	report := fmt.Sprintf("loaded %d rows into %s\n%.2f s, %.0f rows/s, peak heap %.1f MiB\n",
		rows.stored, where, took, float64(rows.sent)/took, float64(memory.HeapSys)/(1<<20))
	if left := rows.sent - rows.stored; left > 0 {
		report += fmt.Sprintf("%d of the %d rows that were sent are not stored, because of the table's triggers or ON CONFLICT clauses\n", left, rows.sent)
	}
	if o.rejects != "" {
		report += fmt.Sprintf("rejected %d rows, listed in %s\n", rows.rejected, o.rejects)
	}
	if _, err := io.WriteString(stdout, report); err != nil {
		screen.warnOf(fmt.Errorf("%d rows were loaded, but the summary could not be written: %w", rows.stored, err))
	}
	return nil
}

// explain words a failure for the user of the command.
func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil && !errors.Is(err, errUnconfirmed) {
		return fmt.Errorf("stopped: %w", context.Cause(ctx))
	}
	return withFlags(err)
}
