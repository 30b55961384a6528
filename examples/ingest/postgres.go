package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"

	"github.com/transduce/transduce/source/table"
)

const (
	postgresMaxColumns = 1600
	// maxNameBytes is where PostgreSQL cuts a name off, with no error.
	maxNameBytes = 63
)

type postgres struct {
	address   string // a URL or settings, which may hold a password
	appending bool
	screen    *console

	conn *pgx.Conn
	tx   pgx.Tx
	rows int // stored so far
}

func (*postgres) checkColumns(names []string) error {
	if err := checkWidth(names, postgresMaxColumns, "PostgreSQL"); err != nil {
		return err
	}
	return checkLengths(names...)
}

// systemColumns are in every table of PostgreSQL.
var systemColumns = []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}

func (*postgres) checkNewColumns(names []string, _ bool) error {
	if taken := lo.Intersect(systemColumns, names); len(taken) > 0 {
		return fmt.Errorf("no column can be called %s, since PostgreSQL has one of that name in every table; change the file's header, or %s", listNames(taken), renameAdvice)
	}
	return nil
}

func checkLengths(names ...string) error {
	for _, name := range names {
		if len(name) > maxNameBytes {
			return fmt.Errorf("the name %.80q is longer than the %d bytes that PostgreSQL keeps; shorten it", name, maxNameBytes)
		}
	}
	return nil
}

func (*postgres) checkRow(row table.Row) error {
	for i := range row.Len() {
		if strings.IndexByte(row.At(i), 0) >= 0 {
			return fmt.Errorf("column %q has a NUL byte, which PostgreSQL cannot store as text; remove it, or use -rejects", row.Header()[i])
		}
	}
	return nil
}

func (p *postgres) begin(ctx context.Context) (err error) {
	if p.conn, err = pgx.Connect(ctx, p.address); err != nil {
		return withoutPassword(err)
	}
	// Our text is UTF-8, whatever the encoding of the database.
	p.tx, err = p.conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL client_encoding TO 'UTF8'"})
	return err
}

// withoutPassword replaces the failures to connect that could show a password. The
// driver masks one only if it can tell where in the address that is.
func withoutPassword(err error) error {
	const advice = "In settings, put a value with a space in apostrophes; " + escapeAdvice
	if _, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		if file, ok := errors.AsType[*fs.PathError](err); ok { // such as a certificate
			return fmt.Errorf("-db: %w", file)
		}
		return errors.New("-db is not a valid address for PostgreSQL; check its port, sslmode and other settings. " + advice)
	}
	if failed, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		read := failed.Config.Host + failed.Config.Database + fmt.Sprint(failed.Config.RuntimeParams)
		if strings.Contains(read, "@") {
			return errors.New("could not connect to PostgreSQL, and -db has an @ after its user and password. " + advice)
		}
	}
	return err
}

// findTable takes what is before the first dot of name for a schema, if there is one of
// that name. But a table whose own name has the dot wins over one that does not exist.
func (p *postgres) findTable(ctx context.Context, name string) (sqlTable, error) {
	whole, wholeErr := p.describe(ctx, "", name)
	prefix, rest, _ := strings.Cut(name, ".")
	if prefix == "" || rest == "" {
		return whole, wholeErr
	}
	var schema string
	err := p.tx.QueryRow(ctx, "SELECT nspname FROM pg_namespace WHERE nspname::text = ANY($1) ORDER BY array_position($1, nspname::text)", spellings(prefix)).Scan(&schema)
	if errors.Is(err, pgx.ErrNoRows) {
		if wholeErr == nil && whole.isNew {
			p.screen.warn("there is no schema %q, so the table is named %q, dot included", prefix, name)
		}
		return whole, wholeErr
	} else if err != nil {
		return sqlTable{}, errors.Join(wholeErr, err)
	}
	qualified, err := p.describe(ctx, schema, rest)
	if err == nil && qualified.isNew && wholeErr == nil && !whole.isNew {
		p.screen.warn("the schema %q has no table %q, so this is the table named %q, dot included", schema, rest, name)
		return whole, nil
	}
	return qualified, err
}

// spellings returns name, and then what PostgreSQL may have made of it without quotes. In UTF-8 it
// puts only A to Z in lower case, and in an encoding of single bytes the other letters too.
func spellings(name string) []string {
	ascii := strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, name)
	return slices.Compact([]string{name, ascii, strings.ToLower(name)})
}

// describe returns the table with that name. For -append it tries each of its spellings.
func (p *postgres) describe(ctx context.Context, schema, name string) (sqlTable, error) {
	if err := checkLengths(name); err != nil {
		return sqlTable{}, err
	}
	names := []string{name}
	if p.appending {
		names = spellings(name)
	}
	for _, name := range names {
		if t, err := p.describeExactly(ctx, schema, name); err != nil || !t.isNew {
			return t, err
		}
	}
	return sqlTable{schema: schema, name: name, isNew: true}, nil
}

func (p *postgres) describeExactly(ctx context.Context, schema, name string) (sqlTable, error) {
	t := sqlTable{schema: schema, name: name}
	if err := p.tx.QueryRow(ctx, "SELECT to_regclass($1) IS NULL", t.quoted()).Scan(&t.isNew); err != nil || t.isNew {
		return t, err
	}
	rows, _ := p.tx.Query(ctx, `SELECT attname, typcategory = 'S' FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
		WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, t.quoted()) // rows has the error too
	var err error
	t.columns, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (c column, err error) {
		err = row.Scan(&c.name, &c.isText)
		return c, err
	})
	if err != nil {
		return t, err
	}
	return t, p.addChecks(ctx, t)
}

// addChecks gives each column of t the check for its type.
func (p *postgres) addChecks(ctx context.Context, t sqlTable) error {
	settings, err := p.readSettings(ctx)
	if err != nil {
		return err
	}
	// Describing a query needs no right to run it, and gives the base type of a domain.
	query, err := p.conn.PgConn().Prepare(ctx, "", fmt.Sprintf("SELECT %s FROM %s", quoteAll(t.columns, ""), t.quoted()), nil)
	if err != nil {
		return err
	}
	for i, field := range query.Fields {
		t.columns[i].check = settings.checkFor(p.conn.TypeMap(), field.DataTypeOID, field.TypeModifier)
	}
	return nil
}

func (p *postgres) exec(ctx context.Context, statement string) error {
	_, err := p.tx.Exec(ctx, statement)
	return err
}

// insert copies text, so that the server reads each value as its column's type. The
// driver's own CopyFrom is binary, and gets types such as money wrong.
func (p *postgres) insert(ctx context.Context, t sqlTable, columns []column, b *batch) (int, error) {
	tag, err := p.conn.PgConn().CopyFrom(ctx, &copyText{batch: b, columns: columns},
		fmt.Sprintf("COPY %s (%s) FROM STDIN", t.quoted(), quoteAll(columns, "")))
	p.rows += int(tag.RowsAffected()) // which leaves out those that a trigger has skipped
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return -1, err
	}
	var nth int
	_, place, _ := strings.Cut(refusal.Where, "COPY "+t.name+", ")
	if _, scanErr := fmt.Sscanf(place, "line %d", &nth); scanErr != nil || nth < 1 || nth > len(b.places) {
		return -1, err
	}
	if name, ok := strings.CutPrefix(place, fmt.Sprintf("line %d, column ", nth)); ok {
		name, _, _ = strings.Cut(name, ": ")
		err = fmt.Errorf("column %q: %w", name, err)
	}
	return nth - 1, err
}

func (p *postgres) stored() int { return p.rows }

var errUnconfirmed = errors.New("the server did not confirm the commit, so look at the table before you load again")

// commit is not interrupted, since that would leave its outcome unknown.
func (p *postgres) commit(ctx context.Context) error {
	err := p.tx.Commit(context.WithoutCancel(ctx))
	if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && !refused {
		return fmt.Errorf("%w: %w", errUnconfirmed, err)
	}
	return err
}

// The server rolls back when the connection ends.
func (p *postgres) close() error {
	if p.conn == nil {
		return nil
	}
	return p.conn.Close(context.Background())
}
