package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A draft is a SQLite database that does not exist yet. It is built in a hidden file,
// and gets its name only when it is whole. So a failed load never has to remove a file
// that another program may have opened, and would go on writing to.
type draft struct {
	sqlite  // the hidden file
	options options
	screen  *console
	final   string // the path that it is to have
}

func (d *draft) begin(ctx context.Context) error {
	d.final = followLinks(absolute(d.options.db))
	hidden := filepath.Join(filepath.Dir(d.final), ".ingest-"+rand.Text())
	f, err := os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) // the mode that SQLite gives
	if err != nil {
		return fmt.Errorf("creating the database %s: %w", d.options.db, errors.Unwrap(err))
	}
	d.path = hidden
	if err := f.Close(); err != nil {
		return err
	}
	return d.open(ctx, "PRAGMA journal_mode = OFF; BEGIN") // it is rolled back by removing it
}

// followLinks returns the path that a symbolic link leads to, where there is no file yet.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(next) {
			next = filepath.Join(folder, next)
		}
		path = next
	}
	return path
}

// commit gives the draft its name by a hard link, which never replaces a file.
func (d *draft) commit(ctx context.Context) error {
	t, err := d.findTable(ctx, d.options.table)
	if err == nil {
		err = errors.Join(d.sqlite.commit(ctx), d.sqlite.close())
	}
	if err != nil {
		return err
	}
	// SQLite would play back into the draft a journal that a removed database has left.
	if exists(d.final+"-journal") || exists(d.final+"-wal") || os.Link(d.path, d.final) != nil {
		return d.copyRows(ctx, t)
	}
	// The name is not safe from a crash until its folder is synced. Not every system
	// can do that, and the rows are in place by now, so it is no failure.
	if folder, err := os.Open(filepath.Dir(d.final)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// copyRows loads the draft's table into the database as into any other. It is for when
// another program has made that meanwhile, or the file system has no hard links.
func (d *draft) copyRows(ctx context.Context, from sqlTable) error {
	final := &sqlite{path: d.final, exclusive: true}
	into := newTarget(final, d.options, d.screen)
	if err := into.begin(ctx); err != nil {
		return err
	}
	err := into.useColumns(ctx, namesOf(from.columns))
	if err == nil {
		err = into.unknown
	}
	if err == nil && slices.ContainsFunc(into.columns, func(c column) bool { return !c.isText || c.isChecked() }) {
		err = fmt.Errorf("another program created the table %q during the load, with columns that are not text; load the rows again", from.name)
	}
	if err == nil {
		into.table.schema, from.schema = "main", "draft"
		statements := fmt.Sprintf("ATTACH %s AS draft; INSERT INTO %s (%s) SELECT %s FROM %s",
			"'"+strings.ReplaceAll(d.path, "'", "''")+"'", into.table.quoted(), quoteAll(into.columns, ""), quoteAll(from.columns, ""), from.quoted())
		err = final.counting(into.table, d.rows, func() error { return final.exec(ctx, statements) })
		d.rows = final.rows
	}
	return errors.Join(err, into.end(ctx, err == nil))
}

func (d *draft) close() error {
	if d.path == "" {
		return nil
	}
	return errors.Join(d.sqlite.close(), os.Remove(d.path))
}
