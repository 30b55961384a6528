package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/transduce/transduce/source/table"
)

// sqlite calls its driver without the context. A batch is brief, and the
// pipeline sees a cancellation before the next.
type sqlite struct {
	db      *sql.DB
	tx      *sql.Tx
	created string // the file, if it is new and nothing has been committed to it
}

func openSQLite(path string) (database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := new(sqlite)
	_, absent := os.Lstat(path)
	// As a URI, so that a ? in the path is not taken for options.
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path), OmitHost: true, RawQuery: "_txlock=immediate&_pragma=busy_timeout(5000)"}
	if s.db, err = sql.Open("sqlite", uri.String()); err != nil {
		return nil, err
	}
	if s.tx, err = s.db.Begin(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database %s: %w", path, err), s.db.Close())
	}
	// Another program may have made it too, and had the lock first.
	if info, err := os.Stat(path); errors.Is(absent, fs.ErrNotExist) && err == nil && info.Size() == 0 {
		s.created = path
	}
	return s, nil
}

func (s *sqlite) hasTable(_ context.Context, name string) (has bool, err error) {
	err = s.tx.QueryRow("SELECT count(*) > 0 FROM pragma_table_info(?)", name).Scan(&has)
	return has, err
}

func (s *sqlite) exec(_ context.Context, statement string) error {
	_, err := s.tx.Exec(statement)
	return err
}

func (s *sqlite) insert(_ context.Context, table string, columns []string, n int, values func(int) []any) (_ int, err error) {
	statement, err := s.tx.Prepare(fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)",
		quote(table), quoteAll(columns, ", "), strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return -1, err
	}
	defer func() { err = errors.Join(err, statement.Close()) }()
	for i := range n {
		if _, err := statement.Exec(values(i)...); err != nil {
			return i, err
		}
	}
	return -1, nil
}

// SQLite stores any name and any text.
func (s *sqlite) checkName(string) error   { return nil }
func (s *sqlite) checkRow(table.Row) error { return nil }

func (s *sqlite) commit(context.Context) error {
	s.created = ""
	return s.tx.Commit()
}

func (s *sqlite) close() error {
	if s.created != "" {
		// This must come while we hold the lock. Where an open file cannot be
		// removed, an empty one is left.
		_ = os.Remove(s.created)
	}
	_ = s.tx.Rollback() // which fails after a commit; closing undoes the rest in any case
	return s.db.Close()
}
