package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// asCommand is set when the test binary should be the command.
const asCommand = "INGEST_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	m.Run()
}

// A site is an empty database of a test's own.
type site struct {
	testing.TB
	driver, dsn string
}

func sqliteSite(t testing.TB) site { return site{t, "sqlite", filepath.Join(t.TempDir(), "test.db")} }

func postgresSite(t testing.TB) site {
	server := os.Getenv("TRANSDUCE_POSTGRES")
	if server == "" {
		t.Skip("TRANSDUCE_POSTGRES does not name a server")
	}
	admin, schema := site{t, "pgx", server}, "test_"+strings.ToLower(rand.Text())
	admin.exec("CREATE SCHEMA " + schema)
	t.Cleanup(func() { admin.exec("DROP SCHEMA " + schema + " CASCADE") })
	u := testkit.Must(url.Parse(server))
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return site{t, "pgx", u.String()}
}

func inBoth(t *testing.T, test func(site)) {
	t.Run("sqlite", func(t *testing.T) { test(sqliteSite(t)) })
	t.Run("postgres", func(t *testing.T) { test(postgresSite(t)) })
}

func (s site) file(name, content string) string { return testkit.File(s, name, content) }

// ingest runs the command in this process, and returns its warnings and its report.
func (s site) ingest(args ...string) (string, error) {
	var out strings.Builder
	o, err := parse(append([]string{"-db", s.dsn}, args...))
	if err == nil {
		err = run(s.Context(), o, &out, &out)
	}
	return out.String(), err
}

func (s site) load(args ...string) string {
	s.Helper()
	out, err := s.ingest(args...)
	testkit.NoError(s, err)
	return out
}

// refuses checks that a load fails with each of the phrases, and returns its message.
func (s site) refuses(args []string, phrases ...string) string {
	s.Helper()
	_, err := s.ingest(args...)
	testkit.Says(s, err, phrases...)
	return err.Error()
}

// command returns the command as a process of its own.
func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), os.Args[0], append([]string{"-db", s.dsn}, args...)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

func (s site) exec(statement string) {
	s.Helper()
	testkit.NoError(s, testkit.Err(s.query(statement)))
}

// query returns each row as name=value pairs.
func (s site) query(query string) ([]string, error) {
	db := testkit.Must(sql.Open(s.driver, s.dsn))
	defer func() { testkit.NoError(s, db.Close()) }()
	return rf.Reduce(source.Query(context.Background(), db, func(rows *sql.Rows) (string, error) {
		pairs := slices.Clone(testkit.Must(rows.Columns()))
		values := make([]any, len(pairs))
		for i := range values {
			values[i] = &sql.NullString{}
		}
		err := rows.Scan(values...)
		for i, value := range values {
			if v := value.(*sql.NullString); v.Valid {
				pairs[i] += "=" + v.String
			} else {
				pairs[i] += " NULL"
			}
		}
		return strings.Join(pairs, ", "), err
	}, query), rf.Collect[string]())
}

func (s site) expect(query string, want ...string) {
	s.Helper()
	got, err := s.query(query)
	testkit.NoError(s, err)
	testkit.Equal(s, got, want)
}

// expectUntouched checks that nothing has been left in the database.
func (s site) expectUntouched() {
	s.Helper()
	if s.driver == "sqlite" {
		s.expectFiles()
	} else {
		s.expect("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
	}
}

// expectFiles checks the names of all that is in the folder of a SQLite site.
func (s site) expectFiles(want ...string) {
	s.Helper()
	testkit.Equal(s, namesIn(filepath.Dir(s.dsn)), want)
}

func namesIn(folder string) (names []string) {
	for _, entry := range testkit.Must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	return names
}

func argv(args ...string) []string { return args }

func contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("got %q, want it to have %q", text, phrase)
		}
	}
}

func lacks(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("got %q, want it not to have %q", text, phrase)
		}
	}
}

// schema returns the schema that a PostgreSQL site has to itself.
func (s site) schema() string { return testkit.Must(url.Parse(s.dsn)).Query().Get("search_path") }
