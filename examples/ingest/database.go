package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/transduce/transduce/source/table"
)

// A database is one transaction in SQLite or PostgreSQL.
type database interface {
	// checkColumns and checkRow refuse what would not be stored as it is. They
	// need no connection, and may be called on any goroutine.
	checkColumns(names []string) error
	checkRow(row table.Row) error
	// checkNewColumns refuses names that the database keeps for itself, in a table that is
	// about to be created or that exists.
	checkNewColumns(names []string, tableExists bool) error

	begin(ctx context.Context) error
	// findTable returns the table that -table means.
	findTable(ctx context.Context, name string) (sqlTable, error)
	exec(ctx context.Context, statement string) error
	// insert adds the rows of b to these columns of t. After a failure it returns
	// the row at fault, or -1.
	insert(ctx context.Context, t sqlTable, columns []column, b *batch) (int, error)
	commit(ctx context.Context) error
	// stored returns how many of the rows that were sent the table has taken.
	stored() int
	// close rolls back, unless commit has succeeded. It follows a failed begin too.
	close() error
}

// A sqlTable is a table in a database.
type sqlTable struct {
	schema  string // "" for the database's default
	name    string
	columns []column
	isNew   bool // it did not exist before this load
	isView  bool // set only in SQLite
}

type column struct {
	name   string
	isText bool // so an empty field is an empty string, and not NULL
	// check, if there is one, refuses a value that the column's type would change or misread with no
	// error. Its message goes on from the value, as in "would be rounded".
	check func(text string) error
}

func (c column) isChecked() bool { return c.check != nil }

// quoted returns the name of t in SQL.
func (t sqlTable) quoted() string {
	if t.schema == "" {
		return quote(t.name)
	}
	return quote(t.schema) + "." + quote(t.name)
}

// quote makes any text an SQL name, and nothing more.
func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// quoteAll returns the names of columns as a list in SQL, each followed by suffix.
func quoteAll(columns []column, suffix string) string {
	quoted := make([]string, len(columns))
	for i, c := range columns {
		quoted[i] = quote(c.name) + suffix
	}
	return strings.Join(quoted, ", ")
}

// checkWidth refuses more columns than a database has room for.
func checkWidth(names []string, limit int, product string) error {
	if len(names) > limit {
		return fmt.Errorf("the table would have %d columns, and %s allows %d; check -delimiter, or split the columns between tables", len(names), product, limit)
	}
	return nil
}

var (
	firstSetting = regexp.MustCompile(`^\s*\w+\s*=`)
	knownSetting = regexp.MustCompile(`(^|\s)(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=`)
	// sqliteName matches a path such as host=web1/logs.db, which only looks like a setting.
	sqliteName = regexp.MustCompile(`^\S*\.(db|sqlite|sqlite3)$`)
	// otherAddress matches how other programs name a server: by another URL, by
	// user:password@host, or by Server=...;Password=...
	otherAddress = regexp.MustCompile(`://|^(?i:postgres(ql)?):|^[^/\\]*:[^/\\]*@|(?i:^(host|server)\s*=.*;\s*\w[\w ]*=|[;\s](password|pwd)\s*=)`)
)

// isSettings reports whether text is PostgreSQL's settings, as in "host=db1 user=ann".
func isSettings(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return firstSetting.MatchString(text) && knownSetting.MatchString(text) && !sqliteName.MatchString(text) &&
		(!strings.Contains(first, ";") || strings.HasPrefix(first, "password="))
}

// chooseDatabase returns the database that -db names, not yet opened.
func chooseDatabase(o options, screen *console) (database, error) {
	switch {
	case strings.HasPrefix(o.db, "postgres://"), strings.HasPrefix(o.db, "postgresql://"), isSettings(o.db):
		return &postgres{address: o.db, appending: o.appending, screen: screen}, nil
	case otherAddress.MatchString(o.db): // which is not repeated, since it may hold a password
		return nil, errors.New("-db takes a SQLite file, a postgres:// URL, or settings such as 'host=... dbname=...'; if this is a file, put ./ before it")
	}
	if _, err := os.Stat(absolute(o.db)); errors.Is(err, fs.ErrNotExist) {
		return &draft{options: o, screen: screen}, nil
	}
	return &sqlite{path: absolute(o.db)}, nil
}
