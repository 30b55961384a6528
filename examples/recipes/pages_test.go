package recipes_test

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	_ "modernc.org/sqlite"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
)

// runPage runs the program on a page of the manual that needs source/cloud, against a bucket called sales, and
// checks its output. It returns the folder in which that ran, and the bucket.
func runPage(t *testing.T, page string, objects map[string]string, watch func(*http.Request), imports ...string) (dir string, bucket *s3mem.Backend) {
	testkit.Slow(t)
	text := testkit.Must(os.ReadFile(filepath.Join("../..", page)))
	block := regexp.MustCompile("(?s)```go\n(// This needs source/cloud.*?)```\n\n```text\n(.*?)```").FindStringSubmatch(string(text))
	head := `package main; import ("context"; "fmt"; "github.com/samber/lo"; "gocloud.dev/blob"; _ "gocloud.dev/blob/s3blob"; ` +
		`"~/rf"; "~/xf"; "~/source/cloud"; ` + strings.Join(imports, ";") + ")\n"
	dir = t.TempDir()
	path := filepath.Join(dir, "main.go")
	testkit.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(head, "~", "github.com/transduce/transduce")+block[1]), 0o600))
	if out, err := exec.Command("go", "build", "-o", path+".exe", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	bucket = s3mem.New()
	testkit.NoError(t, bucket.CreateBucket("sales"))
	for key, content := range objects {
		testkit.Must(bucket.PutObject("sales", key, nil, strings.NewReader(content), int64(len(content)), nil))
	}
	store := gofakes3.New(bucket).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watch(r)
		store.ServeHTTP(w, r)
	}))
	defer server.Close()
	run := exec.Command(path + ".exe")
	run.Dir, run.Env = dir, []string{
		"AWS_ENDPOINT_URL=" + server.URL, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
		"HOME=" + dir, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
	}
	testkit.Equal(t, string(testkit.Must(run.Output())), block[2])
	return dir, bucket
}

func TestFromABucketIntoADatabase(t *testing.T) {
	const rows = 5000
	var cities, amounts strings.Builder
	for i := range rows {
		fmt.Fprintf(&cities, "c%d\n", i)
		fmt.Fprintf(&amounts, "%d\n", i)
	}
	objects := map[string]string{"cities.csv": "city\n" + cities.String(), "amounts.csv.gz": testkit.Gzip("amount\n" + amounts.String())}
	dir, _ := runPage(t, "README.md", objects, func(*http.Request) {}, `"database/sql"`, `_ "modernc.org/sqlite"`, `"~/merge"`, `"~/source/table"`)

	db := testkit.Must(sql.Open("sqlite", filepath.Join(dir, "sales.db")))
	var paired int
	testkit.NoError(t, db.QueryRow("SELECT count(*) FROM sales WHERE city = 'c' || CAST(amount AS INTEGER)").Scan(&paired))
	testkit.NoError(t, db.Close())
	testkit.Equal(t, paired, rows)
}

func asParquet[T any](rows ...T) string {
	var file strings.Builder
	testkit.Must(rf.Reduce(source.Slice(rows), parquet.Write[T](&file)))
	return file.String()
}

func TestThreeMonthsOfALake(t *testing.T) {
	type old struct {
		City   string
		Amount float64
	}
	type sale struct {
		old
		Coupon *string
	}
	objects := map[string]string{"sales/_SUCCESS": ""}
	for i := range 24 {
		lima, oslo := old{"Lima", float64(i)}, old{"Oslo", 1}
		key := fmt.Sprintf("sales/year=%d/month=%02d/part-0.parquet", 2025+i/12, 1+i%12)
		if objects[key] = asParquet(lima, oslo); i >= 16 {
			objects[key] = asParquet(sale{lima, new("MAY")}, sale{oslo, nil})
		}
	}
	wanted := regexp.MustCompile(`year=2026/month=0[345]/|/spring/`)
	_, bucket := runPage(t, "docs/lakes.md", objects, func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".parquet") && !wanted.MatchString(r.URL.Path) {
			t.Errorf("%s was fetched", r.URL.Path)
		}
	}, `"~/source"`, `"~/source/parquet"`)

	type result struct {
		Month, Amount int
		Coupon        *string
	}
	lima := testkit.Must(io.ReadAll(testkit.Must(bucket.GetObject("sales", "spring/city=Lima/part-0.parquet", nil)).Contents))
	testkit.Equal(t, testkit.Must(source.Collect(parquet.Structs[result](source.Text(string(lima))))), []result{{3, 14, nil}, {4, 15, nil}, {5, 16, new("MAY")}})
}
