package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"github.com/transduce/transduce/source/table"
)

const (
	sqliteMaxColumns = 2000
	// sqliteMaxMemory has room for the longest rows. It is taken only as it is needed.
	sqliteMaxMemory = 1 << 30
	// valuesInStatement is about how many go into one INSERT of many rows.
	valuesInStatement = 500
)

// lockWait is how long a load waits for another program to let go of the file.
var lockWait = 5 * time.Second

// sqlite uses the driver's own statements, which cost far less for each value than
// those of database/sql. The context of begin interrupts every later call.
type sqlite struct {
	path   string      // in full, so that it is never taken for a URI with options
	opened fs.FileInfo // the file that was at path when it was opened
	conn   *sqlite3.Conn
	ctx    context.Context // which also ends when a wait for the lock has failed

	// The inserts that are prepared, by their number of rows. All begin with insertInto.
	insertInto string
	statements map[int]*sqlite3.Stmt
}

func (*sqlite) checkColumns(names []string) error {
	return checkWidth(names, sqliteMaxColumns, "SQLite")
}

// SQLite stores any text.
func (*sqlite) checkRow(table.Row) error { return nil }

func (s *sqlite) begin(ctx context.Context) error {
	if err := s.open(ctx, "BEGIN IMMEDIATE"); err != nil {
		return fmt.Errorf("opening the database %s: %w", s.path, err)
	}
	return nil
}

// open connects, and runs the statements that start the transaction.
func (s *sqlite) open(ctx context.Context, start string) (err error) {
	if s.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, sqliteMaxMemory), s.path); err != nil {
		return err
	}
	if s.opened, err = os.Stat(s.path); err != nil {
		return err
	}
	var giveUp context.CancelCauseFunc
	s.ctx, giveUp = context.WithCancelCause(ctx)
	s.conn.SetInterrupt(s.ctx)

	// The driver departs from SQLite's defaults, on which an existing schema and its
	// triggers may rely.
	_, quotesErr := s.conn.Config(sqlite3.DBCONFIG_DQS_DML, true)
	err = errors.Join(quotesErr, fts5.Register(s.conn), rtree.Register(s.conn), s.conn.BusyHandler(waitForLock(giveUp)))
	if err != nil {
		return err
	}
	return s.exec(ctx, "PRAGMA foreign_keys = OFF; PRAGMA trusted_schema = ON; PRAGMA synchronous = FULL; "+start)
}

// waitForLock returns a busy handler that ends the load after lockWait. A timeout
// alone would not: when a reader keeps SQLite from writing out its cache, it goes
// on, and waits again for every page.
func waitForLock(giveUp context.CancelCauseFunc) func(context.Context, int) bool {
	var since time.Time
	return func(_ context.Context, tries int) (retry bool) {
		if tries == 0 {
			since = time.Now()
		}
		if time.Since(since) >= lockWait {
			giveUp(fmt.Errorf("the database is locked: another program has been using it for %v; "+
				"try again when it has finished or, if it only reads, set PRAGMA journal_mode = WAL on the database", lockWait))
			return false
		}
		time.Sleep(5 * time.Millisecond)
		return true
	}
}

// explain returns why a call was interrupted, if it was, and otherwise err.
func (s *sqlite) explain(err error) error {
	if err != nil && s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return err
}

// findTable takes main.orders for orders, unless a table has that whole name. SQLite
// has no other schema to load into, so any other dot is part of the name.
func (s *sqlite) findTable(_ context.Context, name string) (sqlTable, error) {
	t, err := s.describe(name)
	if schema, rest, _ := strings.Cut(name, "."); err == nil && t.isNew && strings.EqualFold(schema, "main") && rest != "" {
		return s.describe(rest)
	}
	return t, err
}

func (s *sqlite) describe(name string) (t sqlTable, err error) {
	query, _, err := s.conn.Prepare("SELECT name, upper(type) FROM pragma_table_info(?)")
	if err != nil {
		return t, s.explain(err)
	}
	if err = query.BindText(1, name); err == nil {
		for query.Step() {
			t.columns = append(t.columns, column{name: query.ColumnText(0), isText: isTextType(query.ColumnText(1))})
		}
		err = query.Err()
	}
	t.name, t.isNew = name, len(t.columns) == 0
	return t, s.explain(errors.Join(err, query.Close()))
}

// isTextType follows SQLite's rules of affinity. A column with no type counts as text too.
func isTextType(declared string) bool {
	has := func(part string) bool { return strings.Contains(declared, part) }
	return declared == "" || declared == "ANY" || !has("INT") && (has("CHAR") || has("CLOB") || has("TEXT"))
}

func (s *sqlite) exec(_ context.Context, statement string) error {
	return s.explain(s.conn.Exec(statement))
}

// insert puts many rows in a statement if the table is new. Any other may have a
// constraint, and a failed statement does not tell which of its rows broke that.
func (s *sqlite) insert(_ context.Context, t sqlTable, columns []column, b *batch) (int, error) {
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
			return -1, s.explain(err)
		}
		if err := execRows(statement, columns, b, first, rows); err != nil {
			return first, s.explain(err)
		}
	}
	return -1, nil
}

func (s *sqlite) prepare(rows, width int) (statement *sqlite3.Stmt, err error) {
	if statement = s.statements[rows]; statement == nil {
		row := "(?" + strings.Repeat(", ?", width-1) + ")"
		statement, _, err = s.conn.Prepare(s.insertInto + row + strings.Repeat(", "+row, rows-1))
		s.statements[rows] = statement
	}
	return statement, err
}

// execRows runs statement on so many rows of b, from first.
func execRows(statement *sqlite3.Stmt, columns []column, b *batch, first, rows int) (err error) {
	for row := range rows {
		for i, c := range b.row(first + row) {
			parameter := row*len(columns) + i + 1
			if text, ok := b.value(c, columns[i]); ok {
				err = statement.BindText(parameter, text)
			} else {
				err = statement.BindNull(parameter)
			}
			if err != nil {
				return err
			}
		}
	}
	return statement.Exec()
}

func (s *sqlite) closeStatements() {
	for _, statement := range s.statements {
		_ = statement.Close() // which only repeats the failure of its last run
	}
	s.insertInto, s.statements = "", nil
}

// commit can be interrupted only while it waits for the lock, when nothing is decided.
func (s *sqlite) commit(ctx context.Context) error {
	if now, _ := os.Stat(s.path); !os.SameFile(now, s.opened) {
		return fmt.Errorf("%s was removed or replaced during the load, so the rows would be lost; run it again", s.path)
	}
	return s.exec(ctx, "COMMIT")
}

func (s *sqlite) close() error {
	if s.conn == nil {
		return nil
	}
	s.closeStatements()
	s.conn.SetInterrupt(context.Background())
	// After a failed write, as on a full disk, SQLite leaves its journal for the next
	// reader to play back. So read once, without waiting; closing does all the rest.
	_, _, _ = s.conn.BusyHandler(nil), s.conn.Exec("ROLLBACK"), s.conn.Exec("PRAGMA schema_version")
	return s.conn.Close()
}
