package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/transduce/transduce/internal/testkit"
)

// parquetJobs need DuckDB, which writes the Parquet that they read and reads the Parquet that they write.
func parquetJobs() []wholeJob {
	if !hasDuckDB() {
		return nil
	}
	write := converting("CSVToParquet", "out.parquet", "COPY (FROM read_csv(IN)) TO OUT (COMPRESSION snappy)", ".sink_parquet(OUT, compression='snappy')")
	read := paidByCity("ParquetFew", orders, "read_parquet", "scan_parquet")
	write.program, read.program, read.asParquet = "parquet", "parquet", true
	return []wholeJob{write, read}
}

// parquetOf returns a Parquet file that has the rows of a CSV file several times, since once is too quick to time, and its size.
func parquetOf(csv string, times int) (path string, size int64) {
	path = fmt.Sprint(csv, times, ".parquet")
	if _, err := os.Stat(path); err != nil {
		copyWithDuckDB("CREATE TABLE t AS FROM read_csv(IN); COPY (FROM t"+strings.Repeat(" UNION ALL FROM t", times-1)+") TO OUT", csv, path)
	}
	return path, testkit.Must(os.Stat(path)).Size()
}

func copyWithDuckDB(sql, in, out string) {
	testkit.Must(exec.Command("duckdb", "-c", withPaths(sql, in, out)).Output())
}
