//go:build linux

package xfbeam_test

import (
	"flag"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

var (
	rowsPerFile = flag.Int("rows", 1000, "how many rows each of the 150 files of the benchmark has")
	cityTotals  = rf.GroupBy(city, rf.SumBy(amount))
	cityJob     = xfbeam.Fold("city totals", readSales, notSeven, cityTotals)
)

func cpuTime(who int) time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkFold reports the CPU time of the worker process, its start included, over that of a local Fold.
func BenchmarkFold(b *testing.B) {
	var rows strings.Builder
	for i := range *rowsPerFile {
		fmt.Fprintf(&rows, "city %d,%d\n", i*7919%400, i*31%10007)
	}
	files := writeSales(b, 150, func(int) string { return rows.String() })
	var local, workers time.Duration
	for b.Loop() {
		before := cpuTime(syscall.RUSAGE_SELF)
		want := must(xf.Fold(b.Context(), source.Files(files, readSales), notSeven, cityTotals))
		local += cpuTime(syscall.RUSAGE_SELF) - before

		before = cpuTime(syscall.RUSAGE_CHILDREN)
		equal(b, must(cityJob.Run(b.Context(), "prism", files, b.TempDir())), want)
		for cpuTime(syscall.RUSAGE_CHILDREN) == before { // until prism has ended the worker and waited for it
			time.Sleep(10 * time.Millisecond)
		}
		workers += cpuTime(syscall.RUSAGE_CHILDREN) - before
	}
	b.ReportMetric(local.Seconds()/float64(b.N), "local-cpu-s")
	b.ReportMetric(workers.Seconds()/local.Seconds(), "workers/local")
}
