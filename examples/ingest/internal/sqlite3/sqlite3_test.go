package sqlite3_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/transduce/transduce/examples/ingest/internal/sqlite3"
	"github.com/transduce/transduce/internal/testkit"
)

func open(t *testing.T, path string) *sqlite3.Conn {
	conn := testkit.Must(sqlite3.Open(path))
	t.Cleanup(func() { testkit.NoError(t, conn.Close()) })
	return conn
}

func TestValues(t *testing.T) {
	statement := testkit.Must(open(t, ":memory:").Prepare("SELECT quote(?), quote(?)"))
	defer statement.Close()
	text := func(s string) sql.NullString { return sql.NullString{String: s, Valid: true} }
	long := strings.Repeat("é", 100_000)
	for _, c := range []struct {
		reason string
		values []sql.NullString
		want   []string
	}{
		{"empty is not NULL", []sql.NullString{text(""), {}}, []string{"''", "NULL"}},
		{"the buffer grows", []sql.NullString{text("a"), text(long)}, []string{"'a'", "'" + long + "'"}},
		{"nothing is left of the last run", []sql.NullString{text("b"), text("c")}, []string{"'b'", "'c'"}},
	} {
		t.Run(c.reason, func(t *testing.T) { testkit.Equal(t, testkit.Must(statement.Run(c.values)), [][]string{c.want}) })
	}
	testkit.Says(t, testkit.Err(statement.Run(nil)), "takes 2 values, not 0")
}

func TestFailures(t *testing.T) {
	testkit.Says(t, testkit.Err(sqlite3.Open(filepath.Join(t.TempDir(), "no", "such.db"))), "unable to open")

	path := filepath.Join(t.TempDir(), "test.db")
	reader, writer := open(t, path), open(t, path)
	testkit.Says(t, testkit.Err(writer.Prepare("SELECT * FROM t")), "no such table")
	testkit.NoError(t, writer.Exec("CREATE TABLE t (a)"))
	testkit.NoError(t, reader.Exec("BEGIN; SELECT * FROM t"))
	testkit.NoError(t, writer.Exec("BEGIN; INSERT INTO t VALUES (1)"))
	testkit.Is(t, writer.Flush(), sqlite3.ErrBusy)
	testkit.Is(t, writer.Exec("COMMIT"), sqlite3.ErrBusy)
	testkit.NoError(t, reader.Exec("COMMIT"))
	testkit.NoError(t, writer.Exec("COMMIT"))
}
