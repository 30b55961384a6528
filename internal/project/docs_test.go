package project_test

import (
	"fmt"
	"go/build"
	"go/format"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

const module = "github.com/transduce/transduce/"

var (
	// snippet matches a Go block, and the text block that may follow it.
	snippet = regexp.MustCompile("(?s)```go\n(.*?)```(?:\n\n```text\n(.*?)```)?")
	link    = regexp.MustCompile(`\]\(([^):#]+)[)#]`)

	public     = []string{"rf", "xf", "xf/xftest", "source", "source/table", "merge", "merge/spill", "mmapvec"}
	importable = []string{"context", "fmt", "io", "log", "os/signal", "net/url", "os", "strconv", "time", "strings", "testing", "golang.org/x/text/encoding/charmap", "github.com/samber/lo"}
)

// pages returns the text of every page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	root, texts := testkit.Root(t), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		for _, page := range testkit.Must(filepath.Glob(filepath.Join(root, pattern))) {
			texts[page] = strings.ReplaceAll(string(testkit.Must(os.ReadFile(page))), "\r\n", "\n")
		}
	}
	return texts
}

// asPackage puts declarations in a package, with the imports that they use.
func asPackage(name, code string) string {
	head := "package " + name + "\n"
	add := func(importPath string) {
		if regexp.MustCompile(`\b` + path.Base(importPath) + `\.[A-Z]`).MatchString(code) {
			head += fmt.Sprintf("import %q\n", importPath)
		}
	}
	for _, name := range importable {
		add(name)
	}
	for _, name := range public {
		add(module + name)
	}
	return head + code
}

func TestSnippets(t *testing.T) {
	count := 0
	for page, text := range pages(t) {
		declared := "" // by the earlier steps of the tutorial
		for i, match := range snippet.FindAllStringSubmatch(text, -1) {
			count++
			code, want, earlier := match[1], match[2], declared
			hasMain := strings.Contains(code, "func main()")
			if filepath.Base(page) == "tutorial.md" && !hasMain {
				declared += code
			}
			t.Run(fmt.Sprint(filepath.Base(page), "/", i+1), func(t *testing.T) {
				t.Parallel()
				if strings.HasPrefix(code, "// This needs Go 1.27.") && !slices.Contains(build.Default.ReleaseTags, "go1.27") {
					t.Skip("needs Go 1.27")
				} else if strings.HasPrefix(code, "// This needs xfbeam.") {
					t.Skip("the tests of xf/xfbeam run it")
				} else if strings.HasPrefix(code, "// This needs source/cloud") {
					t.Skip("the tests of examples/recipes run it")
				}
				testkit.Equal(t, code, string(testkit.Must(format.Source([]byte(code)))))
				verb, refused := "run", strings.HasPrefix(code, "// This does not compile.")
				if !hasMain {
					verb, code = "build", asPackage("snippet", earlier+code)
				} else if !strings.HasPrefix(code, "package main") {
					code = asPackage("main", earlier+code)
				}
				if got, ok := testkit.Go(t, verb, code); ok == refused || !strings.HasSuffix(got, want) {
					t.Errorf("go %s printed:\n%s\nwant:\n%s", verb, got, want)
				}
			})
		}
	}
	if count == 0 {
		t.Fatal("no snippets were found")
	}
}

func TestTheTutorialShowsItsFile(t *testing.T) {
	docs := filepath.Join(testkit.Root(t), "docs")
	_, shown, _ := strings.Cut(pages(t)[filepath.Join(docs, "tutorial.md")], "```csv\n")
	shown, _, _ = strings.Cut(shown, "```")
	testkit.Equal(t, strings.Fields(shown), strings.Fields(string(testkit.Must(os.ReadFile(filepath.Join(docs, "data", "export.csv"))))))
}

func TestLinks(t *testing.T) {
	for page, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
