package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/transduce/transduce/source/table"
)

// maxNameBytes is where PostgreSQL cuts a name off, with no error.
const maxNameBytes = 63

type postgres struct{ tx pgx.Tx }

func openPostgres(ctx context.Context, url string) (database, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	// Our text is UTF-8, whatever the encoding of the database.
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL client_encoding TO 'UTF8'"})
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return postgres{tx}, nil
}

func (p postgres) hasTable(ctx context.Context, name string) (has bool, err error) {
	err = p.tx.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", quote(name)).Scan(&has)
	return has, err
}

func (p postgres) exec(ctx context.Context, statement string) error {
	_, err := p.tx.Exec(ctx, statement)
	return err
}

func (p postgres) insert(ctx context.Context, table string, columns []string, n int, values func(int) []any) (int, error) {
	sent := -1
	_, err := p.tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromSlice(n, func(i int) ([]any, error) {
		sent = i
		return values(i), nil
	}))
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return -1, err
	}
	if strings.HasPrefix(refusal.Message, "COPY from stdin failed") { // pgx could not encode a value
		return sent, err
	}
	var nth int
	_, place, _ := strings.Cut(refusal.Where, "COPY "+table+", ")
	if _, scanErr := fmt.Sscanf(place, "line %d", &nth); scanErr != nil || nth < 1 || nth > n {
		return -1, err
	}
	return nth - 1, err
}

func (p postgres) checkName(name string) error {
	if len(name) > maxNameBytes {
		return fmt.Errorf("the name %.80q is longer than the %d bytes that PostgreSQL keeps; shorten it", name, maxNameBytes)
	}
	return nil
}

func (p postgres) checkRow(row table.Row) error {
	for i := range row.Len() {
		if strings.Contains(row.At(i), "\x00") {
			return fmt.Errorf("column %q has a NUL byte, which PostgreSQL cannot store as text; remove it, or use -rejects", row.Header()[i])
		}
	}
	return nil
}

func (p postgres) commit(ctx context.Context) error { return p.tx.Commit(ctx) }

// The server rolls back when the connection ends.
func (p postgres) close() error { return p.tx.Conn().Close(context.Background()) }
