package main

import (
	"context"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A reader turns inputs into rows that the database can store.
type reader struct {
	options options
	db      database // which is asked only for its limits
	buckets buckets
	rejects *rejects
	screen  *console
}

// read returns the rows of each input, and the columns that they have between
// them. Those are known once a row has been asked of each, A first.
func (r reader) read(ins []source.Input) ([]source.Source[table.Row], *columns) {
	cols := &columns{options: r.options, screen: r.screen}
	files := make([]source.Source[table.Row], len(ins))
	for i, in := range ins {
		onHeader := func(header []string) error {
			if err := cols.add(header, i > 0); err != nil {
				return err
			}
			return r.db.checkColumns(cols.names)
		}
		opts := []table.Option{table.OnHeader(onHeader), table.ShareBlocks()}
		if r.options.join != "" {
			opts = append(opts, table.Require(r.options.join))
		}
		files[i] = r.rows(r.screen.track(gunzipped(in)), len(ins) > 1 && r.options.join == "", opts)
	}
	return files, cols
}

// rows returns the rows of one input. If they are paired with another's by their
// place, a rejected one leaves a gap.
func (r reader) rows(in source.Input, paired bool, opts []table.Option) source.Source[table.Row] {
	rows := r.options.dialect.rows(in, opts...)
	if r.options.rejects == "" {
		return source.Through(rows, xf.Check(r.db.checkRow))
	}
	return source.Through(source.Checked(rows, r.db.checkRow), r.rejects.setAside(paired))
}

// readAhead reads the source that open returns on a goroutine of its own, so that
// the database need not wait for it. The context of open ends with ctx or with the
// run, so a failed insert does not wait for a pipe that has gone quiet.
func readAhead[T any](ctx context.Context, open func(context.Context) source.Source[T]) source.Source[T] {
	src := source.NewContext(func(ctx context.Context) (source.Cursor[T], error) {
		return source.WithContext(ctx, open(ctx)).Pull(), nil
	})
	handOver := func(_ context.Context, v T) (T, error) { return v, nil }
	return source.WithContext(ctx, source.Concurrent(src, 1, handOver))
}
