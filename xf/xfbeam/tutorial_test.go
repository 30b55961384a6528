//go:build linux

package xfbeam_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const tutorialImports = `package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)
`

func TestTheLastStepOfTheTutorial(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Skip("the tutorial is not part of this module:", err)
	}
	program, want := tutorialImports, ""
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```(?:\n\n```text\n(.*?)```)?").FindAllStringSubmatch(string(page), -1) {
		if code := block[1]; !strings.Contains(code, "func main()") || strings.Contains(code, "xfbeam") {
			program, want = program+code, block[2]
		}
	}
	path := filepath.Join(t.TempDir(), "main.go")
	must(0, os.WriteFile(path, []byte(program), 0o600))
	if out, err := exec.Command("go", "build", "-o", path+".exe", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run := exec.Command(path + ".exe")
	run.Dir, run.Env = "../../docs/data", append(os.Environ(), "TMPDIR="+t.TempDir())
	equal(t, string(must(run.Output())), want)
}
