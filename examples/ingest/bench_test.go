package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
)

var benchRows = flag.Int("rows", 20_000, "rows in the file that BenchmarkLoad loads")

const benchHeader = "id,day,customer,city,product,quantity,price,status,note,reference"

// BenchmarkLoad loads one file into a new table, by turns with the database's own
// importer. Its x-peer is that importer's time divided by ours, so above 1 we are faster.
func BenchmarkLoad(b *testing.B) {
	path := writeOrders(b, *benchRows)
	b.Run("sqlite", func(b *testing.B) {
		ours, theirs := sqliteSite(b), sqliteSite(b)
		reset := func() { _, _ = os.Remove(ours.dsn), os.Remove(theirs.dsn) } // which are not there at first
		if race(b, ours, path, reset, "sqlite3", theirs.dsn, ".import --csv '"+path+"' data") {
			ours.expect("ATTACH '"+theirs.dsn+"' AS peer; "+differences("peer.data"), "missing=0, extra=0")
		}
	})
	b.Run("postgres", func(b *testing.B) {
		ours := postgresSite(b)
		peer := ours.schema() + ".peer"
		reset := func() { ours.exec("DROP TABLE IF EXISTS data, peer") }
		if race(b, ours, path, reset, "psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1",
			"-c", fmt.Sprintf("CREATE TABLE %s (%s text)", peer, strings.ReplaceAll(benchHeader, ",", " text, ")),
			"-c", fmt.Sprintf(`\copy %s FROM '%s' CSV HEADER`, peer, path), os.Getenv("TRANSDUCE_POSTGRES")) {
			ours.expect(differences(peer), "missing=0, extra=0")
		}
	})
}

// race times ingest and, if that is installed, the peer. It reports whether the peer ran.
func race(b *testing.B, s site, path string, reset func(), peer ...string) bool {
	_, missing := exec.LookPath(peer[0])
	var theirs time.Duration
	for b.Loop() {
		b.StopTimer()
		reset()
		if missing == nil {
			began := time.Now()
			if out, err := exec.CommandContext(b.Context(), peer[0], peer[1:]...).CombinedOutput(); err != nil {
				b.Fatalf("%s: %v\n%s", peer[0], err, out)
			}
			theirs += time.Since(began)
		}
		b.StartTimer()
		s.load(path)
	}
	if missing == nil {
		b.ReportMetric(theirs.Seconds()/float64(b.N), "peer-s/op")
		b.ReportMetric(theirs.Seconds()/b.Elapsed().Seconds(), "x-peer")
	}
	s.expect("SELECT count(*) AS n FROM data", fmt.Sprint("n=", *benchRows))
	return missing == nil
}

// differences returns a query for how many rows only one of data and peer has.
func differences(peer string) string {
	return fmt.Sprintf(`SELECT (SELECT count(*) FROM (SELECT * FROM %[1]s EXCEPT SELECT * FROM data) AS m) AS missing,
		(SELECT count(*) FROM data) - (SELECT count(*) FROM %[1]s) AS extra`, peer)
}

// writeOrders writes a file of ten columns, in which no two rows are alike.
func writeOrders(b *testing.B, rows int) string {
	path := filepath.Join(b.TempDir(), "orders.csv")
	f := testkit.Must(os.Create(path))
	out := bufio.NewWriter(f)
	testkit.Must(fmt.Fprintln(out, benchHeader))
	for i := range rows {
		testkit.Must(fmt.Fprintf(out, "%d,2026-01-%02d,c%d,City%d,p-%d,%d,%d.%02d,shipped,note number %d,%x\n",
			i, i%28+1, i*79%100_000, i%500, i%9973, i%20, i%1000, i%100, i%777, uint32(i)*2654435761))
	}
	testkit.NoError(b, out.Flush())
	testkit.NoError(b, f.Close())
	return path
}
