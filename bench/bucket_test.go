package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

// In the scripts of these jobs, IN is the address of the store. The SQL is in lower case because of that.
func inBucket(name, duckdb, polars string, keys ...string) wholeJob {
	j := wholeJob{name: name, objects: keys, program: "bucket", ours: []string{"ours"}, polars: polars}
	if hasHTTPFS() {
		j.duckdb = "load httpfs; create secret (type s3, key_id 'test', secret 'test', endpoint IN, url_style 'path', use_ssl false); " + duckdb
	}
	return j
}

func paidInBucket(name, duckdb, polars string, keys ...string) wholeJob {
	return inBucket(name, "copy (select city, sum(amount) from "+duckdb+" where paid group by city) to OUT (header false)",
		polars+".filter(c('paid')).group_by('city').agg(c('amount').sum()).collect(engine='streaming').write_csv(OUT, include_header=False)", keys...)
}

var hasHTTPFS = sync.OnceValue(func() bool {
	argv := duckDB("set autoinstall_known_extensions = false; load httpfs").argv
	return exec.Command(argv[0], argv[1:]...).Run() == nil
})

func bucketJobs() []wholeJob {
	const csv, zipped = "('s3://data/orders.csv')", "('s3://data/orders.csv.gz')"
	copying := inBucket("BucketCopy", "copy (select id, ts, buyer, city, paid, note from read_csv"+csv+" where paid) to 's3://data/out.csv'",
		"pl.scan_csv('s3://data/orders.csv', schema_overrides={'ts': pl.Datetime('us', 'UTC')}).filter(c('paid'))"+
			".select('id', 'ts', 'buyer', 'city', 'paid', 'note').sink_csv('s3://data/out.csv')", "orders.csv")
	copying.ordered = true
	jobs := []wholeJob{
		paidInBucket("BucketCSV", "read_csv"+csv, "pl.scan_csv"+csv, "orders.csv"),
		paidInBucket("BucketGzip", "read_csv"+zipped, "pl.scan_csv"+zipped, "orders.csv.gz"),
		paidInBucket("BucketObjects", "read_ndjson('s3://data/events/*.jsonl')", "pl.scan_ndjson('s3://data/events/*.jsonl')", "events"),
		copying,
		paidInBucket("BucketLockstep", "(select a.city, b.amount, a.paid from read_csv"+csv+" a positional join read_csv"+zipped+" b)",
			"pl.concat([pl.scan_csv"+csv+".select('city', 'paid'), pl.scan_csv"+zipped+".select('amount')], how='horizontal')", "orders.csv", "orders.csv.gz"),
	}
	if hasDuckDB() {
		jobs = append(jobs, paidInBucket("BucketParquet", "read_parquet('s3://data/orders.parquet')", "pl.scan_parquet('s3://data/orders.parquet')", "orders.parquet"))
	}
	return jobs
}

// putObject makes the file, or for "events" the folder of one object for each 500 KB, and returns its size.
func putObject(folder, key string, size int64) int64 {
	path, exact := generate(map[string]form{"orders.csv": orders, "orders.parquet": orders, "orders.csv.gz": orders.gzipped(), "events": events}[key], size)
	if key == "orders.parquet" {
		path, exact = (&parquetForm{name: "4.parquet", times: 4}).of(path)
	}
	data := testkit.Must(os.ReadFile(path))
	if key != "events" {
		check(os.WriteFile(filepath.Join(folder, key), data, 0o666))
		return exact
	}
	check(os.Mkdir(filepath.Join(folder, key), 0o777))
	for i := 0; len(data) > 0; i++ {
		end := min(500_000, len(data)-1)
		end += bytes.IndexByte(data[end:], '\n') + 1
		check(os.WriteFile(filepath.Join(folder, key, fmt.Sprintf("%05d.jsonl", i)), data[:end], 0o666))
		data = data[end:]
	}
	return exact
}

// serve starts a store with the objects of j, and returns its address and their size.
func (j wholeJob) serve(tb testing.TB, size int64, flags ...string) (address string, exact int64) {
	folder := tb.TempDir()
	for _, key := range j.objects {
		exact += putObject(folder, key, size)
	}
	store := exec.Command(binary("store"), append(flags, folder)...)
	stop, printed := testkit.Must(store.StdinPipe()), testkit.Must(store.StdoutPipe())
	check(store.Start())
	tb.Cleanup(func() {
		check(stop.Close())
		check(store.Wait())
	})
	address = strings.TrimSpace(testkit.Must(bufio.NewReader(printed).ReadString('\n')))
	check(os.RemoveAll(folder)) // which the store has read, and the system would write to the disk during the job
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ENDPOINT_URL": "http://" + address, "AWS_ALLOW_HTTP": "true", "POLARS_TEMP_DIR": polarsCache(),
	} {
		tb.Setenv(name, value)
	}
	return address, exact
}

func polarsCache() string { return filepath.Join(scratch, "polars") }

func bucketURL(address string) string {
	return "s3://data?endpoint=http://" + address + "&use_path_style=true&request_checksum_calculation=when_required&response_checksum_validation=when_required"
}

// afterRun moves an answer from the bucket to the file out, and has Polars forget what it has downloaded.
func (j wholeJob) afterRun(address, out string) {
	if j.objects == nil {
		return
	}
	if check(os.RemoveAll(polarsCache())); j.name != "BucketCopy" {
		return
	}
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		response, err := http.DefaultClient.Do(testkit.Must(http.NewRequest(method, "http://"+address+"/data/out.csv?fast", nil)))
		if check(err); method == http.MethodGet {
			check(os.WriteFile(out, testkit.Must(io.ReadAll(response.Body)), 0o666))
		}
		check(response.Body.Close())
	}
}

func TestBucketJobsSurviveCutConnections(t *testing.T) {
	testkit.Slow(t)
	for _, j := range bucketJobs() {
		t.Run(j.name, func(t *testing.T) {
			var answers [][]answerCell
			for _, cut := range []string{"0", "0.6"} {
				address, _ := j.serve(t, 4e6, "-cut", cut)
				out := filepath.Join(t.TempDir(), "out.csv")
				j.programs(address, out)[0].run(t, nil)
				j.afterRun(address, out)
				answers = append(answers, j.answer(out))
			}
			testkit.Equal(t, len(answers[0]) > 100 && slices.Equal(answers[0], answers[1]), true)
		})
	}
}
