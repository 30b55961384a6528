package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
)

// A wholeJob is done by whole processes, from a file to a file. In the SQL and
// the Python, IN and OUT stand for those.
type wholeJob struct {
	name    string
	form    form
	tables  []string // of db-benchmark, in place of a form; IN is then their folder
	objects []string // the keys in a bucket, in place of a form
	output  string   // the name of the file; "" for a CSV file
	program string   // the folder in bench/jobs
	ours    []string // the implementations in that
	duckdb  string
	polars  string
	sort    string // the key for GNU sort
	ordered bool   // the order of the rows is part of the answer

	parquet *parquetForm // is set if the input is the rows of form, as DuckDB writes them in Parquet
}

// A program is one way to do a wholeJob.
type program struct {
	name string
	argv []string
}

// binary returns the path of the program in a folder of bench/jobs, which it builds if it has not yet.
func binary(folder string) string {
	path := filepath.Join(scratch, "jobs-"+folder+".exe")
	if _, err := os.Stat(path); err != nil {
		if out, err := exec.Command("go", "build", "-C", filepath.Join("jobs", folder), "-o", path).CombinedOutput(); err != nil {
			panic(fmt.Sprintf("building bench/jobs/%s: %v\n%s", folder, err, out))
		}
	}
	return path
}

var hasPolars = sync.OnceValue(func() bool { return exec.Command("python3", "-c", "import polars").Run() == nil })

func hasDuckDB() bool { return testkit.Err(exec.LookPath("duckdb")) == nil }

// The extension for buckets is not signed if it comes from conda-forge.
func duckDB(sql string) program { return program{"duckdb", []string{"duckdb", "-unsigned", "-c", sql}} }

func polars(script string) program {
	return program{"polars", []string{"python3", "-c", "import polars as pl; c = pl.col; " + script}}
}

func withPaths(script, in, out string) string {
	return strings.NewReplacer("IN", "'"+in+"'", "OUT", "'"+out+"'", "TEMP", "'"+scratch+"'").Replace(script)
}

// input returns the file, the folder or the store that j reads, and how many bytes that is.
func (j wholeJob) input(tb testing.TB, size int64) (path string, exact int64) {
	if j.objects != nil {
		return j.serve(tb, size)
	} else if j.tables != nil {
		return generateTables(j.tables, size)
	}
	if path, exact = generate(j.form, size); j.parquet != nil {
		return j.parquet.of(path)
	}
	return path, exact
}

// programs returns ours, and then the peers that are installed.
func (j wholeJob) programs(in, out string) (all []program) {
	for _, name := range j.ours {
		all = append(all, program{name, []string{binary(j.program), j.name + "/" + name, lo.Ternary(j.objects == nil, in, bucketURL(in)), out}})
	}
	if j.duckdb != "" && hasDuckDB() {
		all = append(all, duckDB(withPaths(j.duckdb, in, out)))
	}
	if version, _ := exec.Command("sort", "--version").Output(); j.sort != "" && bytes.Contains(version, []byte("GNU")) {
		script := `exec <IN >OUT; read -r header; echo "$header"; LC_ALL=C exec sort -s -S 64M --parallel=2 -t, ` + j.sort
		all = append(all, program{"gnu-sort", []string{"sh", "-c", withPaths(script, in, out)}})
	}
	if j.polars != "" && hasPolars() {
		all = append(all, polars(withPaths(j.polars, in, out)))
	}
	return all
}

// run runs p, and calls watch with its process id until it ends.
func (p program) run(tb testing.TB, watch func(pid int)) *os.ProcessState {
	var output bytes.Buffer
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Stdout, cmd.Stderr = &output, &output
	testkit.NoError(tb, cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for ; watch != nil && len(done) == 0; time.Sleep(time.Millisecond) {
		watch(cmd.Process.Pid)
	}
	if err := <-done; err != nil {
		tb.Fatalf("%s: %v\n%s", p.name, err, &output)
	}
	return cmd.ProcessState
}

// peakRSS runs p, and returns its most resident memory in MiB, or 0 on a system
// with no /proc. The figure in a child's rusage would include this process's own.
func (p program) peakRSS(tb testing.TB) (peak float64) {
	p.run(tb, func(pid int) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			peak = testkit.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
		}
	})
	return peak
}

func (j wholeJob) measure(b *testing.B) {
	in, size := j.input(b, benchScale().fileBytes)
	out := filepath.Join(b.TempDir(), cmp.Or(j.output, "out.csv"))
	for _, p := range j.programs(in, out) {
		b.Run("impl="+p.name, func(b *testing.B) {
			peak := p.peakRSS(b) // which also warms the caches
			j.afterRun(in, out)
			var cpu time.Duration
			b.SetBytes(size)
			for b.Loop() {
				b.StopTimer()
				check(os.Remove(out)) // to overwrite it would cost each program a wait for the disk
				b.StartTimer()
				state := p.run(b, nil)
				b.StopTimer()
				j.afterRun(in, out)
				b.StartTimer()
				cpu += state.UserTime() + state.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(peak, "RSS-MiB")
			if j.output != "" {
				b.ReportMetric(float64(testkit.Must(os.Stat(out)).Size())/1e6, "output-MB")
			}
		})
	}
}

func TestProgramsAgree(t *testing.T) {
	testkit.Slow(t)
	for _, j := range slices.Concat(csvJobs, formatJobs, parquetJobs(), bucketJobs(), timeJobs) {
		t.Run(j.name, func(t *testing.T) {
			size := int64(200_000)
			if j.parquet != nil {
				size *= 10 // since some of those jobs keep a hundredth of the rows
			}
			in, _ := j.input(t, size)
			out := filepath.Join(t.TempDir(), cmp.Or(j.output, "out.csv"))
			var want []answerCell
			for _, p := range j.programs(in, out) {
				t.Log(p.name)
				p.run(t, nil)
				j.afterRun(in, out)
				got := j.answer(out)
				if check(os.Remove(out)); want == nil {
					want = got
				}
				if len(got) < 100 {
					t.Fatalf("%s gives only %d fields", p.name, len(got))
				}
				testkit.Equal(t, got, want, cmpopts.EquateApprox(1e-9, 1e-9))
			}
		})
	}
}

// BenchmarkJob times whole processes, beside the peers that are installed: duckdb,
// GNU sort, and a python3 with polars.
func BenchmarkJob(b *testing.B) {
	for _, j := range slices.Concat(csvJobs, formatJobs, parquetJobs(), bucketJobs(), timeJobs, dbJobs) {
		b.Run("job="+j.name, j.measure)
	}
}
