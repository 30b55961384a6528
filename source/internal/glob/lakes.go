package glob

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/transduce/transduce/internal/file/hive"
)

// isHidden reports whether a wildcard passes over a name. Besides those that begin with a dot, these are what Spark and Hadoop
// leave beside their data: unfinished output, markers and summaries. Any other name that begins with _ may be data, such as _year=2026.
func isHidden(name string) bool {
	switch name {
	case "_temporary", "_SUCCESS", "_metadata", "_common_metadata", "_spark_metadata":
		return true
	}
	for _, marker := range []string{"_started_", "_committed_", "_committed_vacuum"} {
		if number, ok := strings.CutPrefix(name, marker); ok && number != "" && strings.Trim(number, "0123456789") == "" {
			return true
		}
	}
	return strings.HasPrefix(name, ".") || hive.IsMarker(name)
}

// hides reports whether a name is left out although it may match pattern, which is one name too.
func hides(pattern, name string) bool {
	return (strings.IndexAny(pattern, "*?") == 0 || strings.HasPrefix(pattern, "[^")) && isHidden(name)
}

// refuseTables fails if one of files, which were found from root, is in a table whose log says which of its files count.
func refuseTables(root string, files []string) error {
	seen := map[string]bool{}
	for _, file := range files {
		for dir := filepath.Dir(file); !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if kind := tableAt(dir); kind != "" {
				return tableError(dir, kind)
			}
			if dir == root { // above which only a table's own layout leads on
				if full, err := filepath.Abs(dir); err == nil && mayBeInTable(filepath.Base(full)) {
					dir, root = full, filepath.Dir(full)
					continue
				}
				break
			}
		}
	}
	return nil
}

// mayBeInTable reports whether a folder has the name of a partition, or of the folder in which Iceberg keeps those.
func mayBeInTable(name string) bool { return name == "data" || strings.Contains(name, "=") }

func tableError(dir, kind string) error {
	return fmt.Errorf("%s is %s table, whose files also hold rows that were updated or deleted, and only its log tells which; "+
		"export it to plain Parquet with a program that reads such tables, such as Spark or DuckDB", dir, kind)
}

// tableAt is tableKind for a folder on disk.
func tableAt(dir string) string {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return tableKind(has, func(folder string) (names []string) {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // which most folders lack
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	})
}

// tableKind returns the kind of table that a folder is, with its article, or "". It asks whether the folder has a name, and what
// is in a folder below it.
func tableKind(has func(name string) bool, namesIn func(folder string) []string) string {
	switch {
	case has("_delta_log"):
		return "a Delta"
	case has(".hoodie") || has(".hoodie_partition_metadata"):
		return "a Hudi"
	}
	for _, name := range namesIn("metadata") {
		// Iceberg numbers its versions, as in v2.metadata.json and 00002-UUID.metadata.json.
		if name := strings.TrimPrefix(name, "v"); strings.Contains(name, ".metadata.json") && name[0]-'0' <= 9 {
			return "an Iceberg"
		}
	}
	return ""
}
