package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Root returns the folder of this module.
func Root(t testing.TB) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOMOD").Output()
	NoError(t, err)
	return filepath.Dir(strings.TrimSpace(string(out)))
}

// Go runs "go verb ." on one file, in a module of its own that uses this one as
// a user would. The files of docs/data are beside it. It returns what was printed,
// and whether that succeeded. It skips the test unless TRANSDUCE_LONG=1.
func Go(t testing.TB, verb, program string) (output string, ok bool) {
	t.Helper()
	Slow(t)
	dir := filepath.Dir(File(t, "main.go", program))
	Rewrite(t, filepath.Join(dir, "go.mod"), "module example.com/user\n\ngo 1.26.0\n")
	NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(Root(t), "docs", "data"))))
	work := filepath.Join(dir, "go.work")
	Rewrite(t, work, fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", Root(t)))
	cmd := exec.Command("go", verb, ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK="+work, "GOFLAGS=")
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}
