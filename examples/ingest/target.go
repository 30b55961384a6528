package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// A database is an open transaction in SQLite or PostgreSQL.
type database interface {
	hasTable(ctx context.Context, name string) (bool, error)
	exec(ctx context.Context, statement string) error
	// insert adds n rows. After a failure it returns the one at fault, or -1.
	insert(ctx context.Context, table string, columns []string, n int, values func(i int) []any) (int, error)
	// checkName and checkRow refuse what would not be stored as it is.
	checkName(name string) error
	checkRow(row table.Row) error
	commit(ctx context.Context) error
	// close rolls back, unless commit has succeeded.
	close() error
}

// A target is the table being loaded. It is created with the first batch, by
// when the header of every input has been read.
type target struct {
	database
	columns
	ctx    context.Context
	table  string
	exists bool
	rows   int
}

func openTarget(ctx context.Context, o options) (_ *target, err error) {
	t := &target{ctx: ctx, table: o.table, columns: columns{merging: len(o.inputs) > 1}}
	switch scheme, _, isURL := strings.Cut(o.db, "://"); {
	case !isURL:
		t.database, err = openSQLite(o.db)
	case scheme == "postgres" || scheme == "postgresql":
		t.database, err = openPostgres(ctx, o.db)
	default:
		err = fmt.Errorf("-db takes a SQLite file or a postgres:// URL, not %s://", scheme)
	}
	if err != nil {
		return nil, err
	}
	if err = t.checkName(o.table); err == nil {
		t.exists, err = t.hasTable(ctx, o.table)
	}
	if err == nil && t.exists && !o.appending {
		err = fmt.Errorf("the table %q exists; add to it with -append, or name another with -table", o.table)
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

func (t *target) addColumns(header []string) error {
	if err := t.add(header); err != nil {
		return err
	}
	for _, name := range t.names {
		if err := t.checkName(name); err != nil {
			return err
		}
	}
	return nil
}

// create makes the table, unless it exists.
func (t *target) create() error {
	if len(t.names) == 0 {
		return errors.New("the input is empty, so it has no header to name the columns")
	}
	if t.exists {
		return nil
	}
	t.exists = true
	return t.exec(t.ctx, fmt.Sprintf("CREATE TABLE %s (%s TEXT)", quote(t.table), quoteAll(t.names, " TEXT, ")))
}

func (t *target) insert(batch []table.Row) error {
	if err := t.create(); err != nil {
		return &source.Error{Name: "table " + quote(t.table), Err: err}
	}
	values := make([]any, len(t.names))
	at, err := t.database.insert(t.ctx, t.table, t.names, len(batch), func(i int) []any { return t.fill(values, batch[i]) })
	if err == nil {
		t.rows += len(batch)
		return nil
	}
	if at < 0 {
		at, err = 0, fmt.Errorf("in the batch that begins here: %w", err)
	}
	return &source.Error{Name: batch[at].File(), Line: batch[at].Line(), Err: err}
}

func (t *target) commit() error {
	if err := errors.Join(t.ctx.Err(), t.create()); err != nil {
		return err
	}
	// A commit that is interrupted would leave its outcome unknown.
	return t.database.commit(context.WithoutCancel(t.ctx))
}

// quote makes any text an SQL name, and nothing more.
func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteAll(names []string, between string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, between)
}
