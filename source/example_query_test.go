package source_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func ExampleQuery() {
	db := sql.OpenDB(&towns{}) // in a real program, from sql.Open
	scan := func(rows *sql.Rows) (name string, err error) {
		err = rows.Scan(&name)
		return name, err
	}
	names := source.Query(context.Background(), db, scan, "SELECT name FROM towns WHERE country = ?", "NO")
	fmt.Println(rf.Reduce(names, rf.Collect[string]()))
	fmt.Println(db.Close())
	// Output:
	// [Bergen Oslo] <nil>
	// <nil>
}

// towns stands in for a database driver. It is its own connection and rows.
type towns struct {
	driver.Connector
	driver.Conn
	left []string
}

func (t *towns) Connect(context.Context) (driver.Conn, error) { return t, nil }
func (t *towns) Columns() []string                            { return []string{"name"} }
func (t *towns) Close() error                                 { return nil }

func (t *towns) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return &towns{left: []string{"Bergen", "Oslo"}}, nil
}

func (t *towns) Next(row []driver.Value) error {
	if len(t.left) == 0 {
		return io.EOF
	}
	row[0], t.left = t.left[0], t.left[1:]
	return nil
}
