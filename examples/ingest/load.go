package main

import (
	"context"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// counts are the rows of a load that were sent to the database, that it stored, and that were
// written to the rejects.
type counts struct{ sent, stored, rejected int }

// load streams the inputs into the database, in one transaction.
func load(ctx context.Context, o options, screen *console) (counts, error) {
	db, err := chooseDatabase(o, screen)
	if err != nil {
		return counts{}, err
	}
	bad := newRejects(o)
	files := reader{options: o, db: db, rejects: bad, screen: screen}
	into := newTarget(db, o, screen)

	// Each wrapper is an rf.Using. The inner one ends first, so the rejects are
	// written out before the commit.
	inserts := rf.Each(func(b *batch) error { return into.insert(ctx, b) })
	_, err = rf.Reduce(readAhead(ctx, files.all), into.transaction(ctx, bad.around(inserts)))
	return counts{into.sent, db.stored(), bad.rows}, err
}

// all returns the batches of all the inputs.
func (r reader) all(ctx context.Context) source.Source[*batch] {
	if !r.options.concat {
		ins := lo.Map(r.options.inputs, func(name string, _ int) source.Input { return input(ctx, name) })
		return r.sideBySide(ins...)
	}
	one := func(in source.Input) source.Source[*batch] { return r.sideBySide(in) }
	var parts []source.Source[*batch]
	for _, name := range r.options.inputs {
		if isPattern(name) {
			parts = append(parts, source.Files(name, one))
		} else {
			parts = append(parts, one(input(ctx, name)))
		}
	}
	return source.Concat(parts...)
}

// sideBySide returns the batches of one file, or of two merged.
func (r reader) sideBySide(ins ...source.Input) source.Source[*batch] {
	files, cols := r.read(ins)
	rows := merge.Lockstep(table.Merge, files...)
	if r.options.join != "" {
		rows = join(r.options.join, files[0], files[1])
	}
	return source.Through(rows, xf.CompPull(xf.Remove(isGap), batches(cols, r.options)))
}

// join merges the rows of a and b that agree in a column, and keeps the others.
func join(column string, a, b source.Source[table.Row]) source.Source[table.Row] {
	key := func(row table.Row) (string, error) { return row.Get(column), nil }
	return source.Through(
		spill.Join(merge.Full, a, b, key, key),
		xf.Map(func(p merge.Pair[table.Row, table.Row]) table.Row { return table.Merge(p.Left, p.Right) }),
	)
}
