package main

import (
	"context"
	"errors"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// load streams the inputs into the database, in one transaction.
func load(ctx context.Context, o options) (loaded, rejected int, err error) {
	db, err := openTarget(ctx, o)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, db.close()) }() // which undoes what is not committed
	bad, err := openRejects(o)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, bad.close()) }()
	bar := newProgress(len(o.inputs))
	defer bar.close()

	var files []source.Source[table.Row]
	for i, name := range o.inputs {
		files = append(files, read(input(ctx, name).Progress(bar.of(i)), o, db, bad))
	}

	rows := merge.Lockstep(table.Merge, files...)
	if o.join != "" {
		rows = join(o.join, files[0], files[1])
	}
	batches := xf.Comp(xf.Remove(isGap), xf.PartitionAll[table.Row](o.batch))
	if _, err := xf.TransduceContext(ctx, rows, batches, rf.Each(db.insert)); err != nil {
		return 0, 0, err
	}

	if err := bad.close(); err != nil {
		return 0, 0, err
	}
	return db.rows, bad.rows, db.commit()
}

// read returns the rows of one input, and tells db its columns.
func read(in source.Input, o options, db *target, bad *rejects) source.Source[table.Row] {
	opts := []table.Option{table.OnHeader(db.addColumns)}
	if o.join != "" {
		opts = append(opts, table.Require(o.join))
	}
	storable := xf.Check(db.checkRow)
	if o.rejects == "" {
		return source.Through(o.rows(in, opts...), storable)
	}
	file := &rejecting{rejects: bad}
	rows := o.rows(in, append(opts, table.OnError(file.reject))...)
	rows = source.Through(rows, xf.Catch(storable, file.rejectRow))
	if o.join == "" && len(o.inputs) > 1 {
		return file.withGaps(rows)
	}
	return rows
}

// join merges the rows of a and b that agree in a column, and keeps the others.
func join(column string, a, b source.Source[table.Row]) source.Source[table.Row] {
	key := func(row table.Row) string { return row.Get(column) }
	return source.Through(
		merge.Join(merge.Full, a, b, key, key),
		xf.Map(func(p merge.Pair[table.Row, table.Row]) table.Row { return table.Merge(p.Left, p.Right) }),
	)
}
