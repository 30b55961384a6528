package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// A target is the table being loaded. A new one gets its columns as batches bring
// them, and one that existed is never altered.
type target struct {
	db      database
	options options
	screen  *console
	table   sqlTable
	sent    int // rows so far

	// The names of the latest batch, and the columns that they stand for.
	names   []string
	columns []column
	unknown error // why a row with those names is refused, or nil
}

func newTarget(db database, o options, screen *console) *target {
	return &target{db: db, options: o, screen: screen}
}

// transaction returns inner, run in a transaction that commits only if all goes well.
func (t *target) transaction(ctx context.Context, inner rf.Reducer[*batch, int]) rf.Reducer[*batch, int] {
	return rf.Using(func() (rf.Reducer[*batch, int], func(ok bool) error, error) {
		return inner, func(ok bool) error { return t.end(ctx, ok) }, t.begin(ctx)
	})
}

// begin starts the transaction and finds the table. If it fails, nothing is left open.
func (t *target) begin(ctx context.Context) error {
	err := t.db.begin(ctx)
	if err == nil {
		t.table, err = t.db.findTable(ctx, t.options.table)
	}
	if err == nil && !t.table.isNew && !t.options.appending {
		err = fmt.Errorf("the table %q exists; add to it with -append, or name another with -table", t.options.table)
	}
	if err != nil {
		return errors.Join(err, t.db.close())
	}
	return nil
}

// end commits if ok, and otherwise rolls back.
func (t *target) end(ctx context.Context, ok bool) error {
	var err error
	switch {
	case !ok:
		return t.db.close()
	case t.names == nil:
		err = errors.New("the input is empty, so it has no header to name the columns")
	case ctx.Err() != nil:
		err = ctx.Err()
	default:
		err = t.db.commit(ctx)
	}
	if err != nil {
		return errors.Join(err, t.db.close())
	}
	t.screen.warnOf(t.db.close()) // which no longer makes the load a failure
	return nil
}

// insert adds a batch to the table. A failure has the file and line of the row at fault.
func (t *target) insert(ctx context.Context, b *batch) error {
	if err := t.useColumns(ctx, b.names); err != nil {
		return &source.Error{Name: "table " + t.table.quoted(), Err: err}
	}
	if len(b.places) == 0 {
		return nil
	}
	if t.unknown != nil {
		return b.failAt(0, 0, t.unknown)
	}
	if err := t.checkValues(b); err != nil {
		return err
	}
	at, err := t.db.insert(ctx, t.table, t.columns, b)
	if err == nil {
		t.sent += len(b.places)
		return nil
	}
	if at < 0 {
		at, err = 0, fmt.Errorf("in the batch that begins here: %w", err)
	} else if lines := b.places[at]; lines.a > 0 && lines.b > 0 {
		err = fmt.Errorf("beside %s:%d: %w", b.fileB, lines.b, err)
	}
	return b.failAt(at, 0, err)
}

// checkValues refuses the first value in b that its column would not store as it is meant.
func (t *target) checkValues(b *batch) error {
	if !slices.ContainsFunc(t.columns, column.isChecked) {
		return nil
	}
	for row := range b.places {
		for i, cell := range b.row(row) {
			c := t.columns[i]
			if text, ok := b.value(cell, c); ok && c.isChecked() {
				if err := c.check(text); err != nil && (!t.options.lossy || !isLoss(err)) {
					return b.failAt(row, i, fmt.Errorf("column %q: %.80q %w", c.name, text, err))
				}
			}
		}
	}
	return nil
}

// useColumns sets t.columns to those that names stand for, and adds to a new table
// the ones that it lacks. For another table, it sets t.unknown.
func (t *target) useColumns(ctx context.Context, names []string) error {
	if slices.Equal(names, t.names) {
		return nil
	}
	known := map[string][]column{}
	for _, c := range t.table.columns {
		known[fold(c.name)] = append(known[fold(c.name)], c)
	}
	t.names, t.columns, t.unknown = names, make([]column, len(names)), nil
	var missing []column
	for i, name := range names {
		alike := known[fold(name)]
		switch exact := slices.IndexFunc(alike, func(c column) bool { return c.name == name }); {
		case exact >= 0 || len(alike) == 1:
			t.columns[i] = alike[max(exact, 0)]
		case len(alike) > 1:
			return fmt.Errorf("the column %q could be any of %s; spell it exactly", name, listNames(namesOf(alike)))
		default:
			t.columns[i] = column{name: name, isText: true}
			missing = append(missing, t.columns[i])
		}
	}
	switch {
	case len(missing) == 0:
	case t.table.isNew:
		return t.addColumns(ctx, missing)
	default:
		t.unknown = t.refuseUnknown(missing)
	}
	return nil
}

// addColumns creates the table, or widens the one that this load has created.
func (t *target) addColumns(ctx context.Context, added []column) error {
	created := len(t.table.columns) > 0
	t.table.columns = append(t.table.columns, added...)
	if err := cmp.Or(t.db.checkColumns(namesOf(t.table.columns)), t.db.checkNewColumns(namesOf(added), created)); err != nil {
		return err
	}
	if !created {
		return t.db.exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", t.table.quoted(), quoteAll(added, " TEXT")))
	}
	for _, c := range added {
		if err := t.db.exec(ctx, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s TEXT", t.table.quoted(), quote(c.name))); err != nil {
			return err
		}
	}
	return nil
}

const renameAdvice = "rename the file's columns with -header NAMES and -skip 1"

// refuseUnknown returns the failure of a row that has columns which the table lacks. That is
// not left to the database, since SQLite would put one called oid or rowid in the row id.
func (t *target) refuseUnknown(missing []column) error {
	if err := t.db.checkNewColumns(namesOf(missing), true); err != nil {
		return err
	}
	return fmt.Errorf("there is no column %s; the table has %s, so add the column to it, or %s",
		listNames(namesOf(missing)), listNames(namesOf(t.table.columns)), renameAdvice)
}

func namesOf(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}
