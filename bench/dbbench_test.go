package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/transduce/transduce/internal/testkit"
)

// dbTable returns the form of one of db-benchmark's tables, with no nulls and in no order, and its number of rows. The
// large tables have n rows. A join's key has one value for each million, thousand or one of those, and a tenth have no match.
func dbTable(name string, n int) (form, int) {
	if name == "groups" {
		k := min(n/2000, 100) // with fewer rows, a hundred would give groups too small for a correlation
		return form{name + ".csv", "id1,id2,id3,id4,id5,id6,v1,v2,v3\n", func(random *rand.Rand) func(int) string {
			upTo := func(n int) int { return 1 + random.IntN(n) }
			return func(int) string {
				return fmt.Sprintf("id%03d,id%03d,id%010d,%d,%d,%d,%d,%d,%.6f\n",
					upTo(k), upTo(k), upTo(n/k), upTo(k), upTo(k), upTo(n/k), upTo(5), upTo(15), 100*random.Float64())
			}
		}}, n
	}
	header := map[string]string{"x": "id1,id2,id3,id4,id5,id6,v1", "small": "id1,id4,v2", "medium": "id1,id2,id4,id5,v2", "big": "id1,id2,id3,id4,id5,id6,v2"}[name]
	counts := []int{max(n/1e6, 10), n / 1e3, n}[:strings.Count(header, ",")/2]
	rows := counts[len(counts)-1]
	return form{name + ".csv", header + "\n", func(shared *rand.Rand) func(int) string {
		random := rand.New(rand.NewPCG(uint64(len(name)), 0)) // so that no two tables are in the same order
		var columns [][]int
		for _, count := range counts {
			keys, column := shared.Perm(count+count/10), random.Perm(rows)
			if name != "x" {
				keys = keys[count/10:]
			}
			for i, at := range column {
				column[i] = 1 + keys[at%count]
			}
			columns = append(columns, column)
		}
		return func(row int) string {
			var numbers, texts []byte
			for _, column := range columns {
				numbers, texts = fmt.Appendf(numbers, "%d,", column[row]), fmt.Appendf(texts, "id%d,", column[row])
			}
			return fmt.Sprintf("%s%s%.6f\n", numbers, texts, 100*random.Float64())
		}
	}}, rows
}

// generateTables returns a folder with the named tables, of which a large one has about the given size, and their exact size.
func generateTables(names []string, size int64) (folder string, exact int64) {
	n := max(int(size/50), 20_000)
	folder = dataPath(fmt.Sprint(n, "rows"))
	check(os.MkdirAll(folder, 0o777))
	for _, name := range names {
		f, rows := dbTable(name, n)
		exact += f.write(filepath.Join(folder, f.name), func(id int, _ int64) bool { return id < rows })
	}
	return folder, exact
}

// question returns a job whose output is a checksum of its answer: the number of rows, and the sums of the figures a and b, and
// of their product. The answer is first held in memory, unless the name begins with s. The SQL is in lower case because of IN and OUT.
func question(name string, tables []string, sql, polars, a, b string) wholeJob {
	var with, scans []string
	for _, table := range tables {
		with = append(with, fmt.Sprintf("%s as (from read_csv(IN || '/%[1]s.csv'))", table))
		scans = append(scans, fmt.Sprintf("%s = pl.scan_csv(IN + '/%[1]s.csv'); ", table))
	}
	kind := "view"
	if name[0] != 's' {
		kind, polars = "table", polars+".collect(engine='streaming').lazy()"
	}
	return wholeJob{
		name: name, tables: tables, program: "dbbench", ours: []string{"ours"},
		duckdb: fmt.Sprintf("create temp %s %s as with %s %s; copy (select count(*), sum(%s), sum(%s), sum((%[5]s)::double * (%[6]s)) from %[2]s) to OUT (header false)",
			kind, name, strings.Join(with, ", "), sql, a, b),
		polars: fmt.Sprintf("%sa, b = pl.sql_expr('%s').cast(float), pl.sql_expr('%s').cast(float); %s.select(n=pl.len(), a=a.sum(), b=b.sum(), ab=(a * b).sum())"+
			".collect(engine='streaming').write_csv(OUT, include_header=False)", strings.Join(scans, ""), a, b, polars),
	}
}

func grouping(name, keys, sql, polars, a, b string) wholeJob {
	return question(name, []string{"groups"}, "select "+keys+", "+sql+" from groups group by "+keys,
		"groups.group_by('"+strings.ReplaceAll(keys, ", ", "', '")+"').agg"+polars, a, b)
}

func joining(name, kind, right, key string) wholeJob {
	return question(name, []string{"x", right}, fmt.Sprintf("from x %s join %s using (%s)", kind, right, key),
		fmt.Sprintf("x.join(%s, on='%s', how='%s')", right, key, kind), "v1", "v2")
}

func (j wholeJob) also(ours string) wholeJob {
	j.ours = append(j.ours, ours)
	return j
}

// dbJobs are the questions of db-benchmark, and two of its joins summed as they stream by.
var dbJobs = []wholeJob{
	grouping("g1", "id1", "sum(v1) a", "(a=c('v1').sum())", "a", "a"),
	grouping("g2", "id1, id2", "sum(v1) a", "(a=c('v1').sum())", "a", "a"),
	grouping("g3", "id3", "sum(v1) a, avg(v3) b", "(a=c('v1').sum(), b=c('v3').mean())", "a", "b"),
	grouping("g4", "id4", "avg(v1) v1, avg(v2) v2, avg(v3) v3", "(c('v1', 'v2', 'v3').mean())", "v1 + v2", "v3"),
	grouping("g5", "id6", "sum(v1) v1, sum(v2) v2, sum(v3) v3", "(c('v1', 'v2', 'v3').sum())", "v1 + v2", "v3"),
	grouping("g6", "id4, id5", "median(v3) a, stddev(v3) b", "(a=c('v3').median(), b=c('v3').std())", "a", "b"),
	grouping("g7", "id3", "max(v1) - min(v2) a", "(a=c('v1').max() - c('v2').min())", "a", "a"),
	grouping("g8", "id6", "unnest(max(v3, 2)) a", "(a=c('v3').top_k(2)).explode('a')", "a", "a"),
	grouping("g9", "id2, id4", "corr(v1, v2) ** 2 a", "(a=pl.corr('v1', 'v2') ** 2)", "a", "a"),
	grouping("g10", "id1, id2, id3, id4, id5, id6", "sum(v3) a, count(*) b", "(a=c('v3').sum(), b=pl.len())", "a", "b").also("ours-map"),
	joining("j1", "inner", "small", "id1"),
	joining("j2", "inner", "medium", "id2"),
	joining("j3", "left", "medium", "id2"),
	joining("j4", "inner", "medium", "id5"),
	joining("j5", "inner", "big", "id3"),
	joining("s2", "inner", "medium", "id2"),
	joining("s5", "inner", "big", "id3"),
}

// A peer takes longer to start than to answer, so each answers all the questions in one process.
func TestDBBenchmarkAgrees(t *testing.T) {
	testkit.Slow(t)
	folder := t.TempDir()
	in, _ := generateTables([]string{"groups", "x", "small", "medium", "big"}, 2e6)
	out := func(j wholeJob, impl string) string { return filepath.Join(folder, j.name+impl+".csv") }
	var peers []program
	if hasDuckDB() {
		peers = append(peers, duckDB(""))
	}
	if hasPolars() {
		peers = append(peers, polars(""))
	}
	for _, peer := range peers {
		for _, j := range dbJobs {
			script := map[string]string{"duckdb": j.duckdb, "polars": j.polars}[peer.name]
			peer.argv[len(peer.argv)-1] += withPaths(script, in, out(j, peer.name)) + ";"
		}
		peer.run(t, nil)
	}
	for _, j := range dbJobs {
		t.Run(j.name, func(t *testing.T) {
			for _, p := range j.programs(in, out(j, "ours"))[:len(j.ours)] {
				p.run(t, nil)
				got := j.answer(out(j, "ours"))
				if len(got) != 4 || got[0].Number < 20 || !(got[3].Number > 0) {
					t.Fatalf("%s gives %v", p.name, got)
				}
				for _, peer := range peers {
					t.Log(p.name, "against", peer.name)
					testkit.Equal(t, got, j.answer(out(j, peer.name)), cmpopts.EquateApprox(1e-9, 0))
				}
			}
		})
	}
}
