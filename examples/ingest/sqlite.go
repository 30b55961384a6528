package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/examples/ingest/internal/sqlite3"
	"github.com/transduce/transduce/source/table"
)

const (
	sqliteMaxColumns = 2000
	// valuesInStatement is about how many go into one INSERT of many rows.
	valuesInStatement = 200
	// flushBytes is about the size of SQLite's cache.
	flushBytes = 2 << 20
)

// lockWait is how long a load waits for another program to let go of the file.
var lockWait = 5 * time.Second

// sqlite looks at a context only while it waits for a lock. A batch is brief, and the
// pipeline sees a cancellation before the next.
type sqlite struct {
	path      string // in full, so that it is never taken for a URI with options
	exclusive bool   // to shut out readers from the start, and not only from the first flush
	conn      *sqlite3.Conn
	opened    fs.FileInfo // the file that was at path when it was opened
	unflushed int         // bytes of batches
	rows      int         // stored so far
	keys      foreignKeys

	// The inserts that are prepared, by their number of rows. All begin with insertInto.
	insertInto string
	statements map[int]*sqlite3.Stmt
	values     []sql.NullString // of the latest
}

func (*sqlite) checkColumns(names []string) error {
	return checkWidth(names, sqliteMaxColumns, "SQLite")
}

// SQLite stores any text.
func (*sqlite) checkRow(table.Row) error { return nil }

// checkNewColumns knows that a table can be created with a column that hides the row id, but not given one later.
func (*sqlite) checkNewColumns(names []string, tableExists bool) error {
	for _, name := range names {
		if tableExists && slices.Contains([]string{"rowid", "oid", "_rowid_"}, strings.ToLower(name)) {
			return fmt.Errorf("there is no column %q, and SQLite cannot add one, since that name stands for the row id; change the file's header, or %s", name, renameAdvice)
		}
	}
	return nil
}

func (s *sqlite) begin(ctx context.Context) error {
	start := "BEGIN IMMEDIATE"
	if s.exclusive {
		start = "BEGIN EXCLUSIVE"
	}
	if err := s.open(ctx, start); err != nil {
		return fmt.Errorf("opening the database %s: %w", s.path, err)
	}
	return nil
}

// open connects, and runs the SQL that starts the transaction.
func (s *sqlite) open(ctx context.Context, start string) (err error) {
	if s.conn, err = sqlite3.Open(s.path); err != nil {
		return err
	}
	if s.opened, err = os.Stat(s.path); err != nil {
		return err
	}
	return withLock(ctx, func() error { return s.conn.Exec(start) })
}

// withLock tries a call that needs a lock, for up to lockWait. SQLite's own timeout
// cannot be interrupted, and while a reader stays, it waits anew for every page.
func withLock(ctx context.Context, try func() error) error {
	for began := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		err := try()
		if !errors.Is(err, sqlite3.ErrBusy) {
			return err
		}
		if time.Since(began) >= lockWait {
			return fmt.Errorf("%w: another program has been using it for %v; try again when that has finished or, "+
				"if it only reads, set PRAGMA journal_mode = WAL on the database", err, lockWait)
		}
	}
	return ctx.Err()
}

// findTable takes main.orders for orders, unless a table has that whole name. SQLite
// has no other schema to load into, so any other dot is part of the name.
func (s *sqlite) findTable(_ context.Context, name string) (sqlTable, error) {
	t, err := s.describe(name)
	if schema, rest, _ := strings.Cut(name, "."); err == nil && t.isNew && strings.EqualFold(schema, "main") && rest != "" {
		t, err = s.describe(rest)
	}
	if err == nil && !t.isNew {
		s.keys, err = s.watchForeignKeys(t.name)
	}
	return t, err
}

func (s *sqlite) describe(name string) (sqlTable, error) {
	rows, err := s.query(`SELECT c.name, upper(c.type), t.type, t.strict FROM pragma_table_info(?1) AS c, pragma_table_list(?1) AS t ORDER BY c.cid`, name)
	t := sqlTable{name: name, isNew: len(rows) == 0}
	for _, row := range rows {
		t.columns, t.isView = append(t.columns, sqliteColumn(row[0], row[1], row[3] == "1")), row[2] == "view"
	}
	return t, err
}

// query returns the rows of a statement as text.
func (s *sqlite) query(text string, arguments ...string) ([][]string, error) {
	statement, err := s.conn.Prepare(text)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	return statement.Run(lo.Map(arguments, func(a string, _ int) sql.NullString { return sql.NullString{String: a, Valid: true} }))
}

func (s *sqlite) exec(_ context.Context, statement string) error { return s.conn.Exec(statement) }

// insert puts many rows in a statement if the table is new. Any other may have a
// constraint, and a failed statement does not tell which of its rows broke that.
func (s *sqlite) insert(ctx context.Context, t sqlTable, columns []column, b *batch) (int, error) {
	if into := fmt.Sprintf("INSERT INTO %s (%s) VALUES ", t.quoted(), quoteAll(columns, "")); into != s.insertInto {
		s.closeStatements()
		s.insertInto, s.statements = into, map[int]*sqlite3.Stmt{}
	}
	rows := 1
	if t.isNew {
		rows = max(valuesInStatement/len(columns), 1)
	}
	for first := 0; first < len(b.places); first += rows {
		if first+rows > len(b.places) {
			rows = 1
		}
		statement, err := s.prepare(rows, len(columns))
		if err != nil {
			return -1, err
		}
		s.values = s.values[:0]
		for row := first; row < first+rows; row++ {
			for i, c := range b.row(row) {
				text, ok := b.value(c, columns[i])
				s.values = append(s.values, sql.NullString{String: text, Valid: ok})
			}
		}
		if err := s.counting(t, rows, func() error { _, err := statement.Run(s.values); return err }); err != nil {
			return first, err
		}
	}
	// While another program reads, SQLite would keep the whole load in memory.
	if s.unflushed += b.size(); s.unflushed < flushBytes {
		return -1, nil
	}
	s.unflushed = 0
	return -1, withLock(ctx, s.conn.Flush)
}

// counting runs an insert of some rows into t, and counts those that are stored. A view
// stores nothing itself, so there a row counts if its trigger changes anything.
func (s *sqlite) counting(t sqlTable, sent int, insert func() error) error {
	_, before := s.conn.Changes()
	if err := insert(); err != nil {
		return err
	}
	stored, after := s.conn.Changes()
	if t.isView {
		stored = min(after-before, int64(sent))
	}
	s.rows += int(stored)
	return nil
}

func (s *sqlite) stored() int { return s.rows }

func (s *sqlite) prepare(rows, width int) (*sqlite3.Stmt, error) {
	if statement, ok := s.statements[rows]; ok {
		return statement, nil
	}
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	statement, err := s.conn.Prepare(s.insertInto + row + strings.Repeat(", "+row, rows-1))
	if err == nil {
		s.statements[rows] = statement
	}
	return statement, err
}

func (s *sqlite) closeStatements() {
	for _, statement := range s.statements {
		statement.Close()
	}
	s.insertInto, s.statements = "", nil
}

func (s *sqlite) commit(ctx context.Context) error {
	if err := s.keys.check(); err != nil {
		return err
	}
	return withLock(ctx, func() error {
		if now, _ := os.Stat(s.path); !os.SameFile(now, s.opened) {
			return fmt.Errorf("%s was removed or replaced during the load, so the rows would be lost; load them again", s.path)
		}
		return s.conn.Exec("COMMIT")
	})
}

func (s *sqlite) close() error {
	if s.conn == nil {
		return nil
	}
	s.closeStatements()
	// After a failed write, as on a full disk, SQLite leaves its journal for the next
	// reader to play back, so read once. Either call may fail, and Close does the rest.
	_, _ = s.conn.Exec("ROLLBACK"), s.conn.Exec("PRAGMA schema_version")
	err := s.conn.Close()
	s.conn = nil
	return err
}
