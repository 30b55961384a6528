//go:build linux

package xfbeam_test

import (
	stdcmp "cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

type sale struct {
	City   string `csv:"city"`
	Amount int    `csv:"amount"`
}

func readSales(in source.Input) source.Source[sale]     { return table.Structs[sale](in) }
func readRows(in source.Input) source.Source[table.Row] { return table.Rows(in) }
func city(s sale) string                                { return s.City }
func amount(s sale) int                                 { return s.Amount }
func byAmount(a, b sale) int                            { return stdcmp.Compare(a.Amount, b.Amount) }

// everything returns an rf.Struct of every built-in reducer that can combine.
func everything() rf.Reducer[sale, [32]any] {
	var fields []rf.StructField[sale, [32]any]
	for i, r := range []rf.Reducer[sale, any]{
		boxed(rf.Count[sale]()), boxed(rf.SumBy(amount)), boxed(rf.On(amount, rf.Sum[int]())), boxed(rf.On(amount, rf.Mean[int]())),
		boxed(rf.On(amount, rf.Stats[int]())), boxed(rf.On(amount, rf.Quantile[int](0.9))), boxed(rf.Collect[sale]()),
		boxed(rf.On(city, rf.Join("/"))), boxed(rf.Set[sale]()), boxed(rf.CountDistinct[sale]()), boxed(rf.Frequencies[sale]()),
		boxed(rf.CountBy(city)), boxed(rf.ToMap(func(s sale) (string, int) { return s.City, s.Amount })),
		boxed(rf.First[sale]()), boxed(rf.OrElse(rf.Last[sale](), sale{})), boxed(rf.On(city, rf.Min[string]())), boxed(rf.On(amount, rf.Max[int]())),
		boxed(rf.MinFunc(byAmount)), boxed(rf.MaxFunc(byAmount)), boxed(rf.MinBy(amount)), boxed(rf.MaxBy(amount)), boxed(rf.TopK(5, byAmount)),
		boxed(rf.Any(func(s sale) bool { return s.Amount == 99 })), boxed(rf.All(func(s sale) bool { return s.Amount < 100 })),
		boxed(rf.Both(rf.First[sale](), rf.Last[sale]())), boxed(rf.Three(rf.Count[sale](), rf.First[sale](), rf.SumBy(amount))),
		boxed(xf.Before(xf.Filter(func(s sale) bool { return s.Amount > 90 }), rf.First[sale]())),
		boxed(rf.New(func() string { return "" }, func(all string, s sale) string { return all + strconv.Itoa(s.Amount) }).
			WithCombine(func(a, b string) string { return a + b })),
	} {
		fields = append(fields, rf.Field(func(all *[32]any) *any { return &all[i] }, r))
	}
	return rf.Struct(fields...)
}

func boxed[R any](r rf.Reducer[sale, R]) rf.Reducer[sale, any] {
	return rf.Finish(r, func(result R) any { return result })
}

var (
	notSeven = xf.Filter(func(s sale) bool { return s.Amount != 7 })
	reports  = rf.Both(everything(), rf.GroupBy(city, everything()))

	reportJob = xfbeam.Fold("report", readSales, notSeven, reports)
	sumJob    = xfbeam.Fold("sum", readSales, xf.Map(amount), rf.Sum[int]())
	lastJob   = xfbeam.Fold("last row", readRows, xf.Identity[table.Row](), rf.Last[table.Row]())
	untilJob  = xfbeam.Fold("until 40", readSales, xf.TryMap(func(s sale) (int, error) {
		if s.Amount == 40 {
			return 0, rf.ErrStop
		}
		return s.Amount, nil
	}), rf.Sum[int]())
)

func equal[V any](t testing.TB, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Errorf("-want +got:\n%.2000s", diff)
	}
}

// randomSales gives no rows for every fifth file, the first included.
func randomSales(file int) string {
	random, rows := rand.New(rand.NewPCG(1, uint64(file))), ""
	for range file % 5 * 8 {
		rows += fmt.Sprintf("%s,%d\n", []string{"Oslo", "Lima", "\"Pune,\nIndia\""}[random.IntN(3)], random.IntN(100))
	}
	return rows
}

func TestEveryReducerGivesTheLocalResult(t *testing.T) {
	files, temp := writeSales(t, 150, randomSales), t.TempDir()
	want := must(xf.Fold(t.Context(), source.Files(files, readSales), notSeven, reports))
	equal(t, must(reportJob.Run(t.Context(), "prism", files, temp)), want)
	equal(t, len(must(os.ReadDir(temp))), 0)
}

func TestARowKeepsItsPlace(t *testing.T) {
	files := writeSales(t, 1, func(int) string { return "Oslo,1\nLima,2\n" })
	row := must(lastJob.Run(t.Context(), "prism", files, t.TempDir()))
	equal(t, fmt.Sprint(row, " ", filepath.Base(row.File()), ":", row.Line()), "{city:Lima amount:2} 000.csv:3")
}

// There are enough files for three levels of merges.
func TestTheFirstFailureOrStopInFileOrderWins(t *testing.T) {
	files := writeSales(t, 260, func(file int) string {
		if file == 41 || file == 45 || file > 200 {
			return "Oslo,1\nLima,many\n"
		}
		return fmt.Sprintf("Oslo,%d\n", file)
	})
	_, want := xf.Fold(t.Context(), source.Files(files, readSales), xf.Map(amount), rf.Sum[int]())
	_, err := sumJob.Run(t.Context(), "prism", files, t.TempDir())
	got, ok := errors.AsType[*source.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *source.Error", err)
	}
	equal(t, fmt.Sprint(filepath.Base(got.Name), ":", got.Line, " ", got.Record), "041.csv.gz:3 Lima,many")
	equal(t, err.Error(), want.Error())

	equal(t, must(untilJob.Run(t.Context(), "prism", files, t.TempDir())), 39*40/2)
}

var (
	statefulJob   = xfbeam.Fold("stateful", readSales, xf.Take[sale](1), rf.Count[sale]())
	uncombinedJob = xfbeam.Fold("uncombined", readSales, notSeven, rf.Each(func(sale) error { return nil }))
	boxedJob      = xfbeam.Fold("boxed", readSales, xf.Map(func(s sale) any { return s }), rf.Last[any]())
	takenName     = panicOf(func() { xfbeam.Fold("boxed", readSales, notSeven, rf.Count[sale]()) })
	latinName     = panicOf(func() { xfbeam.Fold("caf\xe9", readSales, notSeven, rf.Count[sale]()) })
)

func errorOf[R any](ctx context.Context, job *xfbeam.Job[R], glob, tempDir string) error {
	_, err := job.Run(ctx, "no such runner", glob, tempDir) // with which Beam would end the process
	return err
}

func TestRefusalsComeBeforeTheRunner(t *testing.T) {
	files, temp := writeSales(t, 1, randomSales), t.TempDir()
	for _, job := range []*xfbeam.Job[int]{statefulJob, uncombinedJob} {
		if err := errorOf(t.Context(), job, files, temp); !errors.Is(err, xf.ErrNotParallel) {
			t.Errorf("got %v, want ErrNotParallel", err)
		}
	}
	says(t, errorOf(t.Context(), boxedJob, files, temp), "boxed", "interface {}", "concrete type")
	if err := errorOf(t.Context(), sumJob, files+"x", temp); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want ErrNotExist", err)
	}
	says(t, errorOf(t.Context(), sumJob, "unknown://files/*", temp), `scheme "unknown" not registered`)
	says(t, errorOf(t.Context(), sumJob, files, "isolate.sh"), "tempDir cannot be written")
	says(t, takenName, `"boxed" is empty or taken`)
	says(t, latinName, `"caf\xe9"`, "not UTF-8")
	says(t, panicOf(func() { xfbeam.Fold("late", readSales, notSeven, rf.Count[sale]()) }), "package-level var")
}

func TestAFileSystemOfBeam(t *testing.T) {
	files := writeSales(t, 3, func(file int) string { return fmt.Sprintf("Oslo,%d\n", 10*file) })
	_, err := sumJob.Run(t.Context(), "prism", files, "memfs://temp")
	says(t, err, "no result came back", "share with this machine")

	defer func(kind string) { *jobopts.EnvironmentType = kind }(*jobopts.EnvironmentType)
	*jobopts.EnvironmentType = "loopback" // so that the worker has the same memory
	for _, path := range must(filepath.Glob(files)) {
		memfs.Write("memfs://sales/"+filepath.Base(path), must(os.ReadFile(path)))
	}
	memfs.Write("memfs://sales/.hidden.csv", []byte("city,amount\nOslo,1\n"))
	memfs.Write("memfs://sales/.staging/000.csv", []byte("city,amount\nOslo,1\n"))
	equal(t, must(sumJob.Run(t.Context(), "prism", "memfs://sales/*", "memfs://temp")), 30)
}
