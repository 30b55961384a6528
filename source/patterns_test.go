package source_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// inTree moves to a new folder with the given files. An entry "a>b" is a symbolic link from a to b.
func inTree(t *testing.T, entries ...string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("these names and links need Unix")
	}
	t.Chdir(t.TempDir())
	for _, entry := range entries {
		path, target, isLink := strings.Cut(entry, ">")
		testkit.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if isLink {
			testkit.NoError(t, os.Symlink(target, path))
		} else {
			testkit.Rewrite(t, path, "one line")
		}
	}
}

// found reads the files that match pattern, and returns their names.
func found(pattern string) (string, error) {
	var names []string
	_, err := source.Collect(source.Files(pattern, func(in source.Input) source.Source[string] {
		names = append(names, in.Name())
		return linesOf(in)
	}))
	return strings.Join(names, " "), err
}

func finds(t *testing.T, wants map[string]string) {
	t.Helper()
	for pattern, want := range wants {
		if got, err := found(pattern); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", pattern, got, err, want)
		}
	}
}

func TestFilesComeInOrderOfPath(t *testing.T) {
	inTree(t, "a/x", "a-b/x", "a/b/x", "z")
	finds(t, map[string]string{"*/x": "a-b/x a/x", "**": "a-b/x a/b/x a/x z"})
}

func TestFilesAtAnyDepth(t *testing.T) {
	inTree(t, "d/1.csv", "d/a/2.csv", "d/a/a/3.csv", "d/a/.4.csv", "d/.staging/5.csv", "d/a/.git/b/6.csv", "d/parts.csv/7.csv")
	const all = "d/1.csv d/a/2.csv d/a/a/3.csv d/parts.csv/7.csv"
	finds(t, map[string]string{
		"d/**/*.csv": all, "**/*.csv": all, "d/**": all, "**/**/*.csv": all, "**/a/**/3.csv": "d/a/a/3.csv",
		"d/*.csv": "d/1.csv", "d/*/*.csv": "d/a/2.csv d/parts.csv/7.csv", "d/?*/*": "d/a/2.csv d/parts.csv/7.csv",
		"d/.*/*.csv": "d/.staging/5.csv", "d/.staging/**": "d/.staging/5.csv", "**/.git/**": "d/a/.git/b/6.csv", "**/.*.csv": "d/a/.4.csv",
	})
	for _, pattern := range []string{"d", "d/parts*"} {
		testkit.Is(t, testkit.Err(found(pattern)), fs.ErrNotExist, "only folders", "add /*")
	}
	finds(t, map[string]string{"d/parts*/*": "d/parts.csv/7.csv"})
	for _, pattern := range []string{"d/*/5.csv", "none/**", "d/1.csv/*", "d/1.csv/**", "d/1.csv/x", "none/../*"} {
		testkit.Is(t, testkit.Err(found(pattern)), fs.ErrNotExist, "no file matches")
	}
}

func TestPatternsMeanWhatTheyDoToFilepathGlob(t *testing.T) {
	inTree(t, "d/a", "d/b", "d/x", "d/!", "d/{a,b}", "d/ab", "d/a-b", "d/*", `d/\`, "d/[1]", "e/a/b", "e/[x]/b", "link>d")
	root := testkit.Must(os.Getwd())
	for _, pattern := range []string{
		"d/{a,b}", "d/{a,b}*", "d/[!x]", "d/[^x]", "d/a**b", "d/**b", `d/\*`, `d/\\`, `d/\[1\]`, "d/[[]1]", `e/\[x]/*`, "./d/a", "./d/a*", "d//a*",
		"e/../d/a*", "../" + filepath.Base(root) + "/d/?", root + "/*/a?", "l*/a", "link/a*", "e/*/b", "?/a/?",
	} {
		finds(t, map[string]string{pattern: strings.Join(testkit.Must(filepath.Glob(pattern)), " ")})
	}
}

func TestFilesSaysThatBracketsAreSpecial(t *testing.T) {
	inTree(t, "orders [2026]/a.csv")
	testkit.Is(t, testkit.Err(found("orders [2026]/*.csv")), fs.ErrNotExist, "brackets are special", "[[]")
	finds(t, map[string]string{"orders [[]2026]/*.csv": "orders [2026]/a.csv"})
}

func TestFilesThroughLinks(t *testing.T) {
	inTree(t, "d/may/1.csv", "d/latest>may", "d/may/loop>..", "d/up>..", "d/self>self", "d/broken>none", "d/out>../far/in",
		"far/in/2.csv", "far/in/back>../../d", "far/3.csv", "4.csv")
	finds(t, map[string]string{
		"d/**/*.csv": "d/may/1.csv d/out/2.csv", "d/*/1.csv": "d/latest/1.csv d/may/1.csv", "d/out/../*.csv": "far/3.csv",
	})
	testkit.Is(t, testkit.Err(found("d/b*")), fs.ErrNotExist, "d/broken")
}

func TestFilesFailsWhereItCannotSearch(t *testing.T) {
	inTree(t, "d/a/x", "d/b>"+strings.Repeat("n", 300), "e/a/x", "e/locked/x")
	for _, pattern := range []string{"d/*/x", "d/**/x", "d/b/*"} {
		testkit.Is(t, testkit.Err(found(pattern)), syscall.ENAMETOOLONG, "d/b")
	}
	testkit.NoError(t, os.Chmod("e/locked", 0))
	defer func() { testkit.NoError(t, os.Chmod("e/locked", 0o755)) }()
	finds(t, map[string]string{"e/a*/x": "e/a/x"})
	if _, err := os.ReadDir("e/locked"); err != nil { // root can read it
		for _, pattern := range []string{"e/*/x", "e/**/x", "e/locked/x"} {
			testkit.Is(t, testkit.Err(found(pattern)), fs.ErrPermission, "e/locked")
		}
	}
}

func TestWildcardsLeaveOutWhatSparkLeavesBesideItsData(t *testing.T) {
	inTree(t, "t/a.parquet", "t/_year=1/b.parquet", "t/_c.parquet", "t/_started_late", "t/_SUCCESS", "t/_metadata", "t/_common_metadata", "t/_started_17",
		"t/_committed_17", "t/_temporary/0/d.parquet", "t/_year=1/_temporary/e.parquet", "t/_spark_metadata/0", "t/_year=1_$folder$", "t/f.parquet._COPYING_")
	finds(t, map[string]string{
		"t/**/*.parquet": "t/_c.parquet t/_year=1/b.parquet t/a.parquet", "t/**": "t/_c.parquet t/_started_late t/_year=1/b.parquet t/a.parquet",
		"t/[^.]*/**/*.parquet": "t/_year=1/b.parquet", "t/_SUCC*": "t/_SUCCESS", "t/_temporary/**": "t/_temporary/0/d.parquet",
	})
}

func TestATableWithALogIsRefused(t *testing.T) {
	inTree(t, "lake/delta/_delta_log/0.json", "lake/delta/a.parquet", "lake/delta/y=1/m=2/a.parquet",
		"lake/iceberg/metadata/00001-ab.metadata.json", "lake/iceberg/data/y=1/a.parquet", "hadoop/metadata/v1.metadata.json", "hadoop/data/a.parquet",
		"hudi/.hoodie/hoodie.properties", "hudi/a.parquet", "hudi/2026/01/.hoodie_partition_metadata", "hudi/2026/01/a.parquet",
		"lake/plain/metadata/my.metadata.json", "lake/plain/data/a.parquet")
	for pattern, says := range map[string]string{
		"lake/delta/*.parquet": "delta is a Delta", "lake/**/*.parquet": "delta is a Delta", "lake/delta/y=1/m=2/*": "delta is a Delta",
		"lake/iceberg/**/*.parquet": "iceberg is an Iceberg", "lake/iceberg/data/y=1/*": "iceberg is an Iceberg", "hadoop/data/*": "hadoop is an Iceberg",
		"hudi/*": "hudi is a Hudi", "hudi/2026/01/*": "a Hudi",
	} {
		testkit.Says(t, testkit.Err(found(pattern)), says, "updated or deleted", "export it")
	}
	finds(t, map[string]string{
		"lake/plain/**/*.parquet": "lake/plain/data/a.parquet", "lake/delta/_delta_log/*": "lake/delta/_delta_log/0.json", "lake/delta/a.parquet": "lake/delta/a.parquet",
	})
	t.Chdir("lake/delta/y=1")
	testkit.Says(t, testkit.Err(found("**")), "delta is a Delta")
}

func linesOf(in source.Input) source.Source[string] { return source.Lines(in) }

func TestFiles(t *testing.T) {
	gives(t, source.Files("testdata/app-*", linesOf), "plain", "gzip", "bzip2")

	dir := t.TempDir()
	src := source.Files(filepath.Join(dir, "*.gz"), func(in source.Input) source.Source[string] {
		return source.Through(source.Lines(in), xf.TakeWhile(func(line string) bool { return line != "end" }))
	})
	for _, drive := range drivers(t.Context(), src) {
		testkit.Is(t, testkit.Err(drive()), fs.ErrNotExist, "*.gz: no file matches")
	}
	for _, name := range []string{"c", "a", "b"} {
		testkit.Rewrite(t, filepath.Join(dir, name+".gz"), testkit.Gzip(name+"\nend\nx\n"))
	}
	gives(t, src, "a", "b", "c")
	testkit.Equal(t, len(testkit.Must(src.(rf.Splitter[string]).Split(0))), 3)
	testkit.EveryExit(t, func() int { return testkit.Holding(dir) }, ways(src)["folded"])
	testkit.Says(t, testkit.Panic(func() { source.Files("[", linesOf) }), "source.Files", "malformed")
}

func TestFilesMatchesHiddenFilesOnlyByTheirDot(t *testing.T) {
	dir := filepath.Dir(testkit.File(t, "a.txt", "a"))
	testkit.Rewrite(t, filepath.Join(dir, "._a.txt"), "hidden")
	for pattern, want := range map[string]string{"*": "a", "*.txt": "a", "?*": "a", ".*": "hidden"} {
		files := source.Files(filepath.Join(dir, pattern), func(in source.Input) source.Source[string] { return source.Lines(in) })
		testkit.Equal(t, testkit.Must(rf.Reduce(files, rf.Join(" "))), want)
	}
}
