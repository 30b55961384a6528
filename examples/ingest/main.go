// Ingest loads one delimited file, or two merged, into SQLite or PostgreSQL, in
// constant memory. Either every row is loaded or the database stays as it was.
//
// Usage:
//
//	ingest [flags] [A [B]]
//
// A and B are paths, http(s) URLs, or - for standard input. With neither, it
// loads two generated samples. Run it with -h for the flags; the pipeline to
// copy is in load.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

type options struct {
	db, table     string
	join, rejects string
	batch, sample int
	appending     bool
	inputs        []string
	dialect
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends even a read that blocks
	opts, err := parse(os.Args[1:])
	if err == nil {
		err = run(ctx, opts, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ingest:", err)
		os.Exit(1)
	}
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("ingest [flags] [A [B]]", flag.ExitOnError)
	flags.StringVar(&o.db, "db", "", "a SQLite `file` or a postgres:// URL (default: a temporary file, which is then removed)")
	flags.StringVar(&o.table, "table", "data", "the `name` of the table to create")
	flags.BoolVar(&o.appending, "append", false, "add to the table if it exists")
	flags.IntVar(&o.batch, "batch", 2000, "rows in a batch")
	flags.StringVar(&o.join, "join", "", "make a full join of A and B on this `column`, by which both are sorted, and not merge row by row")
	flags.StringVar(&o.rejects, "rejects", "", "write bad rows to this CSV `file`, and go on")
	flags.IntVar(&o.sample, "rows", 80_000, "rows in each sample, when no files are given")
	encoding := flags.String("encoding", "", "the `name` of the files' encoding, such as windows-1252, if it is not UTF-8 and has no byte order mark")
	delimiter := flags.String("delimiter", "", "the `character` between fields (default: found from the header)")
	skip := flags.Int("skip", -1, "pass over the first `n` lines of each file, such as a title")
	_ = flags.Parse(args) // which exits on an error
	o.inputs = flags.Args()

	switch {
	case len(o.inputs) > 2:
		return o, fmt.Errorf("give at most two files, after the flags, not %q", o.inputs)
	case slices.Equal(o.inputs, []string{"-", "-"}):
		return o, errors.New("only one of the files can be standard input")
	case o.join != "" && len(o.inputs) == 1:
		return o, errors.New("-join needs two files")
	case o.batch < 1:
		return o, errors.New("-batch must be at least 1")
	case o.sample < 0:
		return o, errors.New("-rows must not be negative")
	case o.table == "":
		return o, errors.New("-table must not be empty")
	}
	o.dialect, err = newDialect(*encoding, *delimiter, *skip)
	return o, err
}

// run supplies what the options leave out, loads, and reports to out.
func run(ctx context.Context, o options, out io.Writer) (err error) {
	scratch, err := os.MkdirTemp("", "ingest")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	where := fmt.Sprintf("table %q", o.table)
	if o.db == "" {
		o.db, where = filepath.Join(scratch, "ingest.db"), "a temporary database (name one with -db to keep it)"
	}
	if len(o.inputs) == 0 {
		o.inputs, err = writeSamples(ctx, scratch, o.sample)
	}

	began := time.Now()
	var loaded, rejected int
	if err == nil {
		loaded, rejected, err = load(ctx, o)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("stopped: %w", context.Cause(ctx))
	} else if err != nil {
		return withFlags(err)
	}
	took := time.Since(began).Seconds()

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory) // HeapSys is the largest size that the heap has had
	report := fmt.Sprintf("loaded %d rows into %s\n%.2f s, %.0f rows/s, peak heap %.1f MiB\n",
		loaded, where, took, float64(loaded)/took, float64(memory.HeapSys)/(1<<20))
	if o.rejects != "" {
		report += fmt.Sprintf("rejected %d rows, listed in %s\n", rejected, o.rejects)
	}
	_, err = io.WriteString(out, report)
	return err
}
