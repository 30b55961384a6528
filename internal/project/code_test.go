package project_test

import (
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

// The order comes from the table in docs/architecture.md.
func TestImportsPointDown(t *testing.T) {
	rank := map[string]int{}
	page := pages(t)[filepath.Join(testkit.Root(t), "docs", "architecture.md")]
	layout, _, _ := strings.Cut(page, "## One mechanism")
	for i, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(layout, -1) {
		for folder := range strings.SplitSeq(row[1], "`, `") {
			rank[module+folder] = i + 1
		}
	}
	listing := testkit.Must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output())
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && (rank[names[0]] == 0 || rank[imported] <= rank[names[0]]) {
				t.Errorf("%s imports %s, which is not below it in docs/architecture.md", names[0], imported)
			}
		}
	}
}

func TestEveryFunctionHasAnExample(t *testing.T) {
	for _, folder := range public {
		files := token.NewFileSet()
		var parsed []*ast.File
		for _, name := range testkit.Must(filepath.Glob(filepath.Join(testkit.Root(t), folder, "*.go"))) {
			if !testkit.Must(build.Default.MatchFile(filepath.Split(name))) {
				continue // which this version of Go may not be able to parse
			}
			parsed = append(parsed, testkit.Must(parser.ParseFile(files, name, nil, parser.ParseComments)))
		}
		shown := map[string]bool{}
		for _, example := range doc.Examples(parsed...) {
			if example.Output == "" || example.Play == nil {
				t.Errorf("%s: Example%s must have an output, and run on its own", folder, example.Name)
			}
			ast.Inspect(example.Code, func(node ast.Node) bool {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Name == filepath.Base(folder) {
						shown[selector.Sel.Name] = true
					}
				}
				return true
			})
		}
		pkg := testkit.Must(doc.NewFromFiles(files, parsed, module+folder))
		funcs := pkg.Funcs
		for _, typ := range pkg.Types {
			funcs = append(funcs, typ.Funcs...)
		}
		for _, f := range funcs {
			if family := strings.TrimRight(f.Name, "345678"); !shown[family] {
				t.Errorf("%s.%s is in no example", folder, f.Name)
			} else if (folder == "xf" || folder == "rf") && !strings.Contains(pkg.Doc, "["+family+"]") {
				t.Errorf("%s.%s is not listed in the package's doc", folder, f.Name)
			}
		}
	}
}
