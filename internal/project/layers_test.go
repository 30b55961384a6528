package project_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

// layers has every package of the core, the lowest first. A package may import only those in earlier rows.
var layers = [][]string{
	{"internal/arg", "internal/remedy", "internal/value/mem", "internal/value/memo", "internal/value/textfmt", "internal/value/zone"},
	{"internal/value/codec", "internal/value/isotime"},

	{"internal/engine/errs", "internal/engine/pool"},
	{"internal/engine/cancel"},
	{"internal/keyed/keys"},
	{"internal/engine/stages"},
	{"internal/engine/sources", "internal/engine/reducers"},
	{"internal/engine/drive", "internal/keyed/groups"},

	{"internal/file/hive", "internal/file/lines", "internal/file/magic"},
	{"internal/json/scan", "internal/json/fields", "source/table/internal/mark"},
	{"internal/json/decode", "internal/json/encode", "source/table/internal/csvscan", "source/table/internal/cell"},
	{"source/table/internal/csvlayout", "internal/file/fetch"},
	{"internal/file/input", "internal/file/outfile", "source/internal/glob"},

	{"rf"},
	{"xf"},
	{"source"},
	{"internal/public"},
	{"source/table", "merge", "mmapvec", "xf/xftest"},
	{"merge/spill"},
	{"", "bench", "internal/testkit", "internal/model", "internal/project"},
}

// mayImport reports whether the layers allow an import.
func mayImport(from, to string) bool {
	layer := func(pkg string) int {
		return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, pkg) })
	}
	return layer(to) >= 0 && layer(to) < layer(from)
}

func TestImportsPointDown(t *testing.T) {
	listing := testkit.Must(exec.Command("go", "list", "-f", `{{.ImportPath}}/ {{join .Imports " "}}`, module+"...").Output())
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		from := strings.TrimSuffix(strings.TrimPrefix(names[0], module), "/")
		for _, imported := range names[1:] {
			if to, ours := strings.CutPrefix(imported, module); ours && !mayImport(from, to) {
				t.Errorf("%s imports %s, which is not in a lower layer", from, to)
			}
		}
	}
}

func TestTheLayersKeepGeneralCodeFromSpecialCode(t *testing.T) {
	for _, wrong := range [][2]string{
		{"engine/reducers", "file/outfile"}, {"keyed/keys", "engine/reducers"}, {"json/decode", "file/input"}, {"value/zone", "value/codec"}, {"value/isotime", "value/codec"},
	} {
		if mayImport(path.Join("internal", wrong[0]), path.Join("internal", wrong[1])) {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	if folders := testkit.Must(os.ReadDir(filepath.Join(testkit.Root(t), "internal"))); len(folders) > 12 {
		t.Errorf("internal has %d folders; put a new package in the folder for its subject", len(folders))
	}
}

func TestUsersCanCopyTheCommands(t *testing.T) {
	files := testkit.Must(filepath.Glob(filepath.Join(testkit.Root(t), "examples", "*", "*.go")))
	if len(files) == 0 {
		t.Skip("examples is a module of its own, which is not in a download of this one")
	}
	for _, file := range files {
		if !strings.HasSuffix(file, "_test.go") && strings.Contains(string(testkit.Must(os.ReadFile(file))), module+"internal/") {
			t.Errorf("%s imports an internal package", file)
		}
	}
}
