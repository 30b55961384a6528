package drivers_test

import (
	"context"
	"database/sql"
	"io/fs"
	"path/filepath"
	"testing"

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
	scan := func(rows *sql.Rows) (n int, err error) {
		err = rows.Scan(&n)
		return n, err
	}
	query := func(ctx context.Context, text string, args ...any) source.Source[int] {
		return source.Query(ctx, db, scan, text, args...)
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
