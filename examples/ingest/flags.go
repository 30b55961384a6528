package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
)

// options are what the command line says.
type options struct {
	db, table         string
	join, prefix      string
	rejects           string
	bucketSettings    string
	batch, sample     int
	appending, concat bool
	lossy             bool
	nulls             []string // the fields that stand for NULL
	dialect           dialect
	inputs            []string
	// sharedOnPurpose is set for the samples, whose common column needs no warning.
	sharedOnPurpose bool
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("ingest [flags] [A [B]], or ingest [flags] -concat FILE...", flag.ExitOnError)
	flags.StringVar(&o.db, "db", "", "a SQLite `file`, a postgres:// URL, or settings such as 'host=... dbname=...' (default: a temporary file, which is then removed)")
	flags.StringVar(&o.table, "table", "data", "the `name` of the table to create, or schema.name")
	flags.BoolVar(&o.appending, "append", false, "add to the table if it exists")
	flags.BoolVar(&o.lossy, "lossy", false, "let a typed column round a value, or drop its leading zeros, time of day or time zone")
	flags.IntVar(&o.batch, "batch", 20_000, "the most rows in a batch, which is also full at 4 MiB")
	flags.BoolVar(&o.concat, "concat", false, "load any number of files one after another, matching their columns by name")
	flags.StringVar(&o.join, "join", "", "make a full join of A and B on this `column`, and not merge row by row")
	flags.StringVar(&o.prefix, "prefix", "", "put this `text` before the name of each column of B that A has too (default: a number after it, as in id_2)")
	flags.StringVar(&o.rejects, "rejects", "", "write bad rows to this CSV `file`, and go on")
	flags.StringVar(&o.bucketSettings, "bucket", "", "the `query` of each bucket's URL for gocloud.dev, such as 'region=eu-west-1&anonymous=true'")
	flags.IntVar(&o.sample, "rows", 80_000, "rows in each sample, when no files are given")
	flags.Func("null", "load a field that is exactly this `word` as NULL; may be given more than once", func(word string) error {
		o.nulls = append(o.nulls, word)
		return nil
	})
	makeDialect := dialectFlags(flags)
	_ = flags.Parse(args) // which exits on an error
	o.inputs = flags.Args()

	if err := o.check(); err != nil {
		return o, err
	}
	o.dialect, err = makeDialect()
	return o, err
}

// check refuses options that are out of range, or that do not go together.
func (o options) check() error {
	for _, name := range o.inputs {
		if err := checkInput(name); err != nil {
			return err
		}
	}
	switch stdin := slices.Index(o.inputs, "-"); {
	case len(o.inputs) > 2 && !o.concat:
		return fmt.Errorf("give at most two files, after the flags, not %d; to load them one after another, use -concat", len(o.inputs))
	case stdin >= 0 && slices.Contains(o.inputs[stdin+1:], "-"):
		return errors.New("only one of the files can be standard input")
	case o.concat && (o.join != "" || o.prefix != ""):
		return errors.New("-concat puts files one after another, so it does not go with -join or -prefix, which put them side by side")
	case o.join != "" && len(o.inputs) == 1:
		return errors.New("-join needs two files")
	case o.prefix != "" && len(o.inputs) == 1:
		return errors.New("-prefix needs two files")
	case o.batch < 1:
		return errors.New("-batch must be at least 1")
	case o.sample < 0:
		return errors.New("-rows must not be negative")
	case o.table == "":
		return errors.New("-table must not be empty")
	}
	return nil
}
