package project_test

import (
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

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
