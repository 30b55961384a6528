package main

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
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
	buckets, err := openBuckets(ctx, o)
	defer buckets.close()
	if err != nil {
		return counts{}, err
	}
	bad := newRejects(o)
	files := reader{options: o, db: db, buckets: buckets, rejects: bad, screen: screen}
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
		ins := lo.Map(r.options.inputs, func(name string, _ int) source.Input { return r.input(ctx, name) })
		return r.sideBySide(ins...)
	}
	one := func(in source.Input) source.Source[*batch] { return r.sideBySide(in) }
	var parts []source.Source[*batch]
	for _, name := range r.options.inputs {
		if bucket, key, ok := cutBucket(name); ok && isPattern(name) {
			parts = append(parts, cloud.Files(r.buckets[bucket], key, one))
		} else if isPattern(name) {
			parts = append(parts, source.Files(name, one))
		} else {
			parts = append(parts, one(r.input(ctx, name)))
		}
	}
	return source.Concat(parts...)
}

// sideBySide returns the batches of one file, or of two merged.
func (r reader) sideBySide(ins ...source.Input) source.Source[*batch] {
	files, cols := r.read(ins)
	var pairs source.Source[pair]
	switch {
	case len(files) == 1:
		pairs = source.Through(files[0], xf.Map(func(row table.Row) pair { return pair{Left: row, HasLeft: true} }))
	case r.options.join == "":
		pairs = source.Through(merge.ZipLongest(files[0], files[1]), xf.Remove(isGap))
	default:
		pairs = spill.Join(merge.Full, files[0], files[1], r.keyIn("A"), r.keyIn("B"))
	}
	return source.Through(pairs, batches(cols, r.options))
}

// keyIn returns the func that gives the key of -join in one of the files. A key that is
// empty or NULL is marked with its file, so it matches nothing in the other.
func (r reader) keyIn(file string) func(table.Row) (lo.Tuple2[string, string], error) {
	return func(row table.Row) (lo.Tuple2[string, string], error) {
		key := row.Get(r.options.join)
		if key == "" || slices.Contains(r.options.nulls, key) {
			return lo.T2("", file), nil
		}
		return lo.T2(key, ""), nil
	}
}
