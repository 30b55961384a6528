package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func factsOf(t *testing.T, source string) []string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return facts(pkg)
}

func TestOnlyABreakingChangeLosesALine(t *testing.T) {
	const chain = "type S[A any] struct{};"
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{chain + "func (S[A]) Map[B any](func(A) B) {}", chain, true},
		{chain + "func (S[A]) Map[B any](func(A) B) {}", chain + "func (S[A]) Map[B any](func(B) A) {}", true},
		{chain + "func (S[A]) M() {}", chain + "func (*S[A]) M() {}", true},
		{"func F(...int) {}", "func F([]int) {}", true},
		{"func F[T any]() {}", "func F[T comparable]() {}", true},
		{"type n interface{ ~int | ~uint }; func F[T n]() {}", "type n interface{ ~int }; func F[T n]() {}", true},
		{"type I interface{ A() }", "type I interface{ A(); B() }", true},
		{"type I interface{ A() }", "type I interface{ A(); b() }", true},
		{"type S struct{ A int }", "type S struct{ A int; b []int }", true},
		{"type s struct{ A int }; type S struct{ s }", "type S struct{}", true},
		{"const C = 1", "const C = 2", true},
		{"var V chan int", "var V <-chan int", true},

		{chain, chain + "func (S[A]) Map[B any](func(A) B) {}; func F() {}", false},
		{"func F[T any](a func(b T)) {}", "func F[U any](c func(d U)) {}", false},
		{"type S struct{ A int }", "type S struct{ A, B int; c bool }", false},
		{"type S struct{ A, c int }", "type S struct{ A, B, c, d int }", false},
		{"type I interface{ A(); b() }", "type I interface{ A(); B(); c() }", false},
	} {
		after := factsOf(t, c.after)
		lost := slices.DeleteFunc(factsOf(t, c.before), func(line string) bool { return slices.Contains(after, line) })
		if breaks := len(lost) > 0; breaks != c.breaks {
			t.Errorf("from %q to %q: lost %q, want a loss to be %v", c.before, c.after, lost, c.breaks)
		}
	}
}

func TestOnlyAnAnnouncedRemovalIsAllowed(t *testing.T) {
	changelog := filepath.Join(t.TempDir(), "CHANGELOG.md")
	text := "## Changed\n- `rf.Sum` fails.\n## Removed\n- `table.Row.Get`: use `table.Row.At`.\n- `merge.Pair` is gone.\n"
	if err := os.WriteFile(changelog, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	const announced = "source/table.Row.Get method\nmerge.Pair type\nmerge.Pair.Left field\n"
	const others = "rf.Sum func\nsource/table.Row type\nsource/table.Row.At method\nmerge.Pairs func\n"
	awk := exec.Command("awk", "-f", "unannounced.awk", changelog, "-")
	awk.Stdin = strings.NewReader(announced + others)
	if got, err := awk.Output(); string(got) != others || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, others)
	}
}
