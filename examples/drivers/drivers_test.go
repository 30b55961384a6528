package drivers_test

import (
	"context"
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"gocloud.dev/blob/fileblob"
	_ "modernc.org/sqlite"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestQueryOnSQLite(t *testing.T) {
	db := testkit.Must(sql.Open("sqlite", filepath.Join(t.TempDir(), "test.db")))
	defer func() { testkit.NoError(t, db.Close()) }()
	testkit.Must(db.Exec("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2), (3), ('four')"))
	query := func(ctx context.Context, text string, args ...any) source.Source[int] {
		return source.Query(ctx, db, scanInt, text, args...)
	}

	testkit.NoError(t, xftest.CheckSource(query(t.Context(), "SELECT n FROM t WHERE n < ?", 4), []int{1, 2, 3}))
	testkit.Says(t, testkit.Err(rf.Reduce(query(t.Context(), "SELECT n FROM t"), rf.Count[int]())), "four")
	testkit.Says(t, testkit.Err(rf.Reduce(query(t.Context(), "SELECT n FROM gone"), rf.Count[int]())), "no such table")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := query(ctx, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r")
	testkit.Is(t, testkit.Err(xf.Transduce(endless, xf.Tap(func(int) { cancel() }), rf.Count[int]())), context.Canceled)
	testkit.Equal(t, db.Stats().InUse, 0)
}

func TestFSOnABucket(t *testing.T) {
	bucket := testkit.Must(fileblob.OpenBucket(t.TempDir(), &fileblob.Options{NoTempDir: true}))
	defer func() { testkit.NoError(t, bucket.Close()) }()
	stored := testkit.Gzip("city;n\nOslo;1\n", "Lima;2\n")
	testkit.NoError(t, bucket.WriteAll(t.Context(), "2026/cities.csv.gz", []byte(stored), nil))

	cities := func(in source.Input) source.Source[string] {
		return source.Through(table.Rows(in), xf.Map(func(row table.Row) string { return row.Get("city") }))
	}
	in := source.FS(bucket, "2026/cities.csv.gz")
	testkit.NoError(t, xftest.CheckSource(cities(in), []string{"Oslo", "Lima"}))

	var size int64
	testkit.Must(rf.Reduce(cities(in.Progress(func(_, total int64) { size = total })), rf.Count[string]()))
	testkit.Equal(t, size, int64(len(stored)))
	testkit.Is(t, testkit.Err(rf.Reduce(cities(source.FS(bucket, "gone.csv")), rf.Count[string]())), fs.ErrNotExist, "gone.csv")
}

// pgx closes a result by reading the rest of it, which for this one takes hours.
const endlessRows = "SELECT generate_series(1, 100000000000)"

func postgres(t *testing.T) *sql.DB {
	url := os.Getenv("TRANSDUCE_POSTGRES")
	if url == "" {
		t.Skip("TRANSDUCE_POSTGRES is not set")
	}
	db := testkit.Must(sql.Open("pgx", url))
	t.Cleanup(func() { testkit.NoError(t, db.Close()) })
	return db
}

func scanInt(rows *sql.Rows) (n int, err error) {
	err = rows.Scan(&n)
	return n, err
}

func TestAnEarlyEndCancelsTheQuery(t *testing.T) {
	db := postgres(t)
	endless := source.Query(context.Background(), db, scanInt, endlessRows)
	testkit.Equal(t, testkit.Must(xf.Into(endless, xf.Take[int](3))), []int{1, 2, 3})
	testkit.Same(t, testkit.Err(xf.Into(endless, xf.Check(func(int) error { return testkit.ErrBoom }))), testkit.ErrBoom)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	sleeping := source.Query(context.Background(), db, scanInt, "SELECT 1 FROM pg_sleep(3600)")
	testkit.Same(t, testkit.Err(xf.TransduceContext(ctx, sleeping, xf.Identity[int](), rf.Count[int]())), context.DeadlineExceeded)
	testkit.Equal(t, db.Stats().InUse, 0)
}

func TestAnEarlyEndUndoesNoWork(t *testing.T) {
	db := postgres(t)
	db.SetMaxOpenConns(1) // so that the temporary table is lost if the connection is
	testkit.Must(db.Exec("CREATE TEMPORARY TABLE t (n int)"))
	const many = "SELECT generate_series(1, 1000000)"
	testkit.Must(rf.Reduce(source.Query(t.Context(), db, scanInt, "INSERT INTO t "+many+" RETURNING n"), rf.First[int]()))

	tx := testkit.Must(db.Begin())
	testkit.Must(tx.Exec("INSERT INTO t VALUES (0)"))
	testkit.Must(rf.Reduce(source.Query(t.Context(), tx, scanInt, many), rf.First[int]()))
	testkit.NoError(t, tx.Commit())
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Query(t.Context(), db, scanInt, "SELECT count(*) FROM t"), rf.First[int]())), 1_000_001)
}
