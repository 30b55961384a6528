package source

import (
	"context"
	"database/sql"
	"strings"
	"time"
	"unicode"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
)

// closeGrace is how long a driver may take to close a result, which some do by
// reading all the rest of it, before the query is cancelled. Cancelling at once
// would cost a connection even when few rows are left.
const closeGrace = 50 * time.Millisecond

// Query returns the rows of a query, each made into a T by scan, which should
// call Scan on its argument and nothing else. The db is a *sql.DB, *sql.Tx or
// *sql.Conn. Each run makes the query anew, and holds a connection until it
// ends. A [sql.RawBytes] is overwritten by the next row, so copy one to keep it.
//
// On a *sql.DB, a run that is cancelled or ends early cancels its query. Drivers
// do that by dropping the connection, which would undo a transaction or a write.
// So on a *sql.Tx or *sql.Conn, and for a statement with a word such as INSERT or
// RETURNING, only ctx cancels, and an early end may wait while the driver reads
// the remaining rows. Use LIMIT there.
func Query[T any](ctx context.Context, db interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}, scan func(*sql.Rows) (T, error), query string, args ...any,
) Source[T] {
	arg.Check(ctx != nil && db != nil && scan != nil, "source.Query", "nil context, database or func")
	_, isPool := db.(interface{ Stats() sql.DBStats })
	mayCancel := isPool && !mayWrite(query)
	return opened("source.Query", func(scope *cancel.Scope) (c sources.Cursor[T], err error) {
		ctx, cancel := ctx, func() {}
		if mayCancel {
			ctx, cancel = scope.ReadContext(ctx)
		}
		// Each driver has its own words for a query that was cancelled.
		unlessEnded := func(err error) error {
			if err != nil && ctx.Err() != nil && scope.Ended() {
				return ctx.Err()
			}
			return err
		}
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			defer cancel()
			return c, unlessEnded(err)
		}
		c.Next = func() (v T, ok bool, err error) {
			if !rows.Next() {
				return v, false, unlessEnded(rows.Err())
			}
			v, err = scan(rows)
			return v, err == nil, err
		}
		c.OnClose = func() error {
			defer cancel()
			timer := time.AfterFunc(closeGrace, cancel)
			defer timer.Stop()
			if err := rows.Close(); !mayCancel || ctx.Err() == nil {
				return err
			}
			return nil // the driver can only report that the query was cancelled
		}
		return c, nil
	})
}

// mayWrite reports whether a statement has a word that suggests a write. To be
// wrong about a read costs only time.
func mayWrite(query string) bool {
	for word := range strings.FieldsFuncSeq(query, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		switch strings.ToLower(word) {
		case "insert", "update", "delete", "merge", "upsert", "returning", "into", "call", "exec", "execute":
			return true
		}
	}
	return false
}
