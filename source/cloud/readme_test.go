package cloud_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

const readmeImports = `package main

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/samber/lo"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob"
	_ "modernc.org/sqlite"
)
`

func TestTheProgramInTheREADME(t *testing.T) {
	page, err := os.ReadFile("../../README.md")
	if err != nil || os.Getenv("TRANSDUCE_LONG") != "1" {
		t.Skip("it builds a program, so it needs TRANSDUCE_LONG=1, and the whole repository")
	}
	block := regexp.MustCompile("(?s)```go\n(// This needs source/cloud.*?)```\n\n```text\n(.*?)```").FindStringSubmatch(string(page))
	dir := t.TempDir()
	path := filepath.Join(dir, "main.go")
	must(0, os.WriteFile(path, []byte(readmeImports+block[1]), 0o600))
	if out, err := exec.Command("go", "build", "-o", path+".exe", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	const rows = 5000
	var cities, amounts strings.Builder
	for i := range rows {
		fmt.Fprintf(&cities, "c%d\n", i)
		fmt.Fprintf(&amounts, "%d\n", i)
	}
	s := newS3(t)
	s.put("cities.csv", "city\n"+cities.String())
	s.put("amounts.csv.gz", gzipped("amount\n"+amounts.String()))
	run := exec.Command(path + ".exe")
	run.Dir, run.Env = dir, []string{
		"AWS_ENDPOINT_URL=" + s.URL, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
		"HOME=" + dir, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
	}
	equal(t, string(must(run.Output())), block[2])

	db := must(sql.Open("sqlite", filepath.Join(dir, "sales.db")))
	var paired int
	must(0, db.QueryRow("SELECT count(*) FROM sales WHERE city = 'c' || CAST(amount AS INTEGER)").Scan(&paired))
	must(0, db.Close())
	equal(t, paired, rows)
}
