package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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
	write.program, read.program, read.parquet = "parquet", "parquet", &parquetForm{name: "8.parquet", times: 8}
	return []wholeJob{
		write, read,
		paidWhere("LakeAll", lake, "true"), paidWhere("LakeMonth", lake, "year = 2026 AND month = 3"),
		paidWhere("SortedAll", sortedParquet, "true"), paidWhere("SortedRange", sortedParquet, "seq >= 500000000 AND seq < 510000000"),
		paidWhere("UnsortedRange", sortedParquet, "amount >= 5000 AND amount < 5100"),
	}
}

// paidWhere is ParquetFew for the rows that meet a condition.
func paidWhere(name string, form *parquetForm, condition string) wholeJob {
	from := map[*parquetForm]string{lake: "IN || '/**/*.parquet'", sortedParquet: "IN"}[form]
	return wholeJob{
		name: name, form: orders, parquet: form, program: "parquet", ours: []string{"ours"},
		duckdb: "COPY (SELECT city, sum(amount) FROM read_parquet(" + from + ") WHERE paid AND " + condition + " GROUP BY city) TO OUT (HEADER false)",
	}
}

// A parquetForm is a Parquet file or folder that has the rows of a CSV file several times, since once is too quick to time.
type parquetForm struct {
	name             string
	times            int
	columns, options string // further ones, for DuckDB's SELECT and COPY
}

var (
	lake = &parquetForm{"lake", 4, ", 2025 + id % 24 // 12 AS year, 1 + id % 12 AS month", ", PARTITION_BY (year, month)"}
	// seq rises from 0 to a billion.
	sortedParquet = &parquetForm{"sorted.parquet", 4, ", row_number() OVER () * 250000000 // (SELECT count(*) FROM t) AS seq", ""}
)

// of returns the path and the size of f for a CSV file.
func (f *parquetForm) of(csv string) (path string, size int64) {
	path = csv + f.name
	if _, err := os.Stat(path); err != nil {
		copyWithDuckDB(fmt.Sprintf("CREATE TABLE t AS FROM read_csv(IN); COPY (SELECT * %s FROM (FROM t%s)) TO OUT (FORMAT parquet %s)",
			f.columns, strings.Repeat(" UNION ALL FROM t", f.times-1), f.options), csv, path)
	}
	check(filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	return path, size
}

func copyWithDuckDB(sql, in, out string) {
	testkit.Must(exec.Command("duckdb", "-c", withPaths(sql, in, out)).Output())
}
