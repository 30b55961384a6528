package source

import (
	"context"
	"database/sql"

	"github.com/transduce/transduce/internal/arg"
)

// Query returns the rows of a query, each made into a T by scan, which should
// call Scan on its argument and nothing else. The db is a *sql.DB, *sql.Tx or
// *sql.Conn. Each run makes the query anew, and holds a connection until it
// ends.
func Query[T any](ctx context.Context, db interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}, scan func(*sql.Rows) (T, error), query string, args ...any,
) Source[T] {
	arg.Check(ctx != nil && db != nil && scan != nil, "source.Query", "nil context, database or func")
	return New(func() (Cursor[T], error) {
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			return nil, err
		}
		return &queryCursor[T]{rows, scan}, nil
	})
}

type queryCursor[T any] struct {
	rows *sql.Rows
	scan func(*sql.Rows) (T, error)
}

func (c *queryCursor[T]) Next() (v T, ok bool, err error) {
	if !c.rows.Next() {
		return v, false, c.rows.Err()
	}
	v, err = c.scan(c.rows)
	return v, err == nil, err
}

func (c *queryCursor[T]) Close() error { return c.rows.Close() }
