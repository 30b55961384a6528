package glob

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
	return name[0] == '.' || strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_")
}

// refuseTables fails if one of files, which were found from root, is in a table whose log says which of its files count.
func refuseTables(root string, files []string) error {
	seen := map[string]bool{}
	for _, file := range files {
		for dir := filepath.Dir(file); !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if kind := tableAt(dir); kind != "" {
				return fmt.Errorf("%s is %s table, whose files also hold rows that were updated or deleted, and only its log tells which; "+
					"export it to plain Parquet with a program that reads such tables, such as Spark or DuckDB", dir, kind)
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

// tableAt returns the kind of table that dir is, with its article, or "".
func tableAt(dir string) string {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	switch {
	case has("_delta_log"):
		return "a Delta"
	case has(".hoodie") || has(".hoodie_partition_metadata"):
		return "a Hudi"
	}
	entries, _ := os.ReadDir(filepath.Join(dir, "metadata")) // which most folders lack
	for _, entry := range entries {
		// Iceberg numbers its versions, as in v2.metadata.json and 00002-UUID.metadata.json.
		if name := strings.TrimPrefix(entry.Name(), "v"); strings.Contains(name, ".metadata.json") && name[0]-'0' <= 9 {
			return "an Iceberg"
		}
	}
	return ""
}
