//go:build linux

package xfbeam_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
)

const oneSale = "city,amount\nOslo,1\n"

func TestTwoStarsReachEveryLevel(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.csv", "x/a.csv", "x/y.csv/a.csv", ".hidden/a.csv"} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(oneSale), 0o600))
	}
	equal(t, must(sumJob.Run(t.Context(), "prism", dir+"/**/*.csv", t.TempDir())), 3)
	says(t, errorOf(t.Context(), sumJob, "memfs://sales/**/*.csv", dir), "a * for each level")
	says(t, errorOf(t.Context(), sumJob, "[", dir), "syntax error in pattern")
}

func TestABucketIsListedAsAFolderIs(t *testing.T) {
	defer func(kind string) { *jobopts.EnvironmentType = kind }(*jobopts.EnvironmentType)
	*jobopts.EnvironmentType = "loopback" // so that the worker has the same memory
	for _, name := range []string{
		"plain/_year=1/a.csv", "plain/x/_a.csv", "plain/x/_SUCCESS", "plain/x/_committed_12", "plain/_temporary/a.csv", "plain/x/b.csv._COPYING_",
		"delta/y=1/a.csv", "delta/_delta_log/0.json", "hudi/y=1/a.csv", "hudi/.hoodie/hoodie.properties", "ice/data/a.csv", "ice/metadata/v1.metadata.json",
	} {
		memfs.Write("memfs://lake/"+name, []byte(oneSale))
	}
	for glob, want := range map[string]int{"plain/*/*": 2, "*/x/*.csv": 1, "plain/_temporary/*": 1} {
		equal(t, must(sumJob.Run(t.Context(), "prism", "memfs://lake/"+glob, "memfs://temp")), want)
	}
	for glob, want := range map[string]string{
		"delta/*/*.csv": "delta is a Delta", "delta/y=1/a*.csv": "delta is a Delta", "h*/*/*.csv": "hudi is a Hudi", "ice/data/*": "ice is an Iceberg",
	} {
		says(t, errorOf(t.Context(), sumJob, "memfs://lake/"+glob, "memfs://temp"), want)
	}
}
