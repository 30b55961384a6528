package parquet_test

import (
	"archive/zip"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// under returns a file as an input in a folder.
func under(folder, file string) source.Input {
	name := folder + "/part.parquet"
	return source.FS(fstest.MapFS{name: {Data: []byte(file)}}, name)
}

func TestATableFromSpark(t *testing.T) {
	files, dir := must(zip.OpenReader(filepath.Join(corpus(t), "..", "spark", "spark.zip"))), t.TempDir()
	must(0, os.CopyFS(dir, files))
	must(0, files.Close())
	type sale struct {
		ID, Year int
		Month    string
		Number   int `parquet:"month"`
		City     *string
	}
	all, pattern := []sale{{1, 2025, "06", 6, new("Oslo")}, {2, 2026, "06", 6, new("a/b=c d%")}, {3, 2026, "11", 11, nil}}, dir+"/sales/**"
	must(0, xftest.CheckSource(source.Files(pattern, parquet.Structs[sale]), all))
	must(0, xftest.CheckSource(source.Files(pattern, parquet.Where[sale](parquet.In("year", 2026), parquet.Below("month", 7))), all[1:2]))
	must(0, xftest.CheckSource(source.Files(pattern, parquet.Where[sale](parquet.AtLeast("city", ""))), all[:2]))
	must(0, xftest.CheckSource(source.Files(pattern, parquet.Where[sale](parquet.In("year", 1999))), nil))
}

func TestFoldersOfEveryType(t *testing.T) {
	type row struct {
		ID     int64
		Small  uint8
		Ratio  float32
		Paid   bool
		Day    time.Time
		Price  *big.Rat
		Text   *string
		Count  sql.NullInt64
		Bytes  []byte
		None   *int
		Word   sql.NullInt64
		Absent string `parquet:",optional"`
	}
	folder := "id=9/small=007/ratio=0.1/paid=true/day=2026-03-01 10%3A30%3A00/price=1.50/text=a+b%20c/count=-3/bytes=AQI%3D/" +
		"none=__HIVE_DEFAULT_PARTITION__/word=NULL/absent=__HIVE_DEFAULT_PARTITION__"
	got := must(read[row](under(folder, must(written(make([]id, 600)...)))))
	want := `{"ID":0,"Small":7,"Ratio":0.1,"Paid":true,"Day":"2026-03-01T10:30:00Z","Price":"3/2","Text":"a+b c","Count":{"Int64":-3,"Valid":true},` +
		`"Bytes":"AQI=","None":null,"Word":{"Int64":0,"Valid":false},"Absent":""}`
	*got[0].Text, got[0].Bytes[0] = "changed", 0
	got[0].Price.SetInt64(0)
	equal(t, len(got), 600)
	for _, r := range got[1:] {
		equal(t, string(must(json.Marshal(r))), want)
	}
	holds(t, under("year=2026", must(written(id{1}, id{2}))), []struct{ Year int }{{2026}, {2026}}...)
}

// DuckDB, Polars and pyarrow write the empty string as text=, and have another name for NULL.
func TestAnEmptyFolderIsTheEmptyString(t *testing.T) {
	type row struct {
		Text  *string
		Word  sql.NullString
		Count *int
	}
	in, want := under("text=/word=/count=", must(written(id{1}))), row{Text: new(""), Word: sql.NullString{Valid: true}}
	holds(t, in, want)
	equal(t, must(source.Collect(parquet.Where[row](parquet.In("text", ""))(in))), []row{want})
}

func TestFoldersThatDoNotSuit(t *testing.T) {
	file := must(written(id{1}))
	for value, phrase := range map[string]string{"June": "not a value of type int8", "300": "not a value of type int8", "__HIVE_DEFAULT_PARTITION__": "use a *int8"} {
		_, err := read[struct {
			Month int8 `parquet:"month"`
		}](under("month="+value, file))
		says(t, err, "the folder month="+value+": ", phrase)
	}
	_, err := read[struct{ Month []int }](under("Month=1", file))
	says(t, err, "the folder Month=1: ", "one value")
	_, err = source.Collect(parquet.Where[id](parquet.In("month", 6))(under("month=June", file)))
	says(t, err, "the folder month=June: ", "not a value of type int")
	_, err = source.Collect(parquet.Where[struct{ Month int }](parquet.In("month", "6"))(under("month=06", file)))
	says(t, err, `column "month"`, "values of type string")
}

func TestFilesThatAreRuledOutAreNotOpened(t *testing.T) {
	type row struct{ ID, Month int }
	file := must(written(id{7}))
	var mu sync.Mutex
	var opened []int
	inputs := source.Through(source.Range(1, 13), xf.Map(func(month int) source.Input {
		return source.Remote(fmt.Sprintf("sales/month=%02d/a.parquet", month), func(context.Context) (source.RemoteFile, error) {
			mu.Lock()
			defer mu.Unlock()
			if !slices.Contains(opened, month) {
				opened = append(opened, month)
			}
			return source.RemoteFile{Size: int64(len(file)), Read: func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
				return io.NopCloser(strings.NewReader(file[offset:][:length])), nil
			}}, nil
		})
	}))
	read := parquet.Where[row](parquet.In("month", 3, 10))
	must(0, xftest.CheckSource(source.ReadEach(inputs, func(in source.Input) source.Source[row] {
		return source.Catch(read(in.Progress(func(_, _ int64) {})), func(err error) error { return err })
	}), []row{{7, 3}, {7, 10}}))
	slices.Sort(opened)
	equal(t, opened, []int{3, 10})
}

func TestAColumnWinsOverItsFolder(t *testing.T) {
	type row struct{ City string }
	in := under(source.PartitionFolder("city", ""), must(written(row{""}, row{"Oslo"})))
	holds(t, in, row{""}, row{"Oslo"})
	equal(t, must(source.Collect(parquet.Where[row](parquet.In("city", ""))(in))), []row{{""}})
}

func TestADateFolderMayHoldAnyTimeOfItsDay(t *testing.T) {
	type row struct{ Date time.Time }
	morning, afternoon := row{utc("2026-01-01 09:00:00")}, row{utc("2026-01-01 15:00:00")}
	noon, meeting := utc("2026-01-01 12:00:00"), func(file string, c parquet.Condition) []row {
		return must(source.Collect(parquet.Where[row](c)(under("date=2026-01-01", file))))
	}
	file := must(written(morning, afternoon))
	equal(t, meeting(file, parquet.AtLeast("date", noon)), []row{afternoon})
	equal(t, meeting(file, parquet.Below("date", noon)), []row{morning})
	equal(t, meeting(file, parquet.In("date", afternoon.Date)), []row{afternoon})
	equal(t, len(meeting(must(written(id{1})), parquet.AtLeast("date", noon))), 0)
	equal(t, len(meeting("not opened", parquet.AtLeast("date", utc("2026-01-02 00:00:00")))), 0)
	equal(t, len(meeting("not opened", parquet.Below("date", utc("2026-01-01 00:00:00")))), 0)
}

func TestAColumnThatBecameADecimal(t *testing.T) {
	type row struct{ Price *big.Rat }
	type signed struct{ Price int32 }
	type unsigned struct{ Price uint64 }
	type decimal struct {
		Price string `parquet:",decimal(2:9)"`
	}
	for file, want := range map[string]string{
		must(written(signed{-7})): "-7", must(written(unsigned{1 << 63})): "9223372036854775808", must(written(decimal{"1.55"})): "31/20",
	} {
		equal(t, must(where[row](file, parquet.AtLeast("price", big.NewRat(-15, 2))))[0].Price.RatString(), want)
	}
	_, err := read[struct{ Price string }](source.Text(must(written(signed{1}))))
	says(t, err, "use an int64 or a decimal type")
}

func TestAColumnThatWasAddedLater(t *testing.T) {
	type item struct{ Names []string }
	type old struct {
		ID    int
		Items []item
		Ship  *item
	}
	type added struct {
		Grams int `parquet:",optional"`
	}
	type grown struct {
		ID    int
		Note  *string  `parquet:",optional"`
		Tags  []string `parquet:",optional"`
		Items []added
		Ship  *added
	}
	file := must(written(old{1, []item{{[]string{"a", "b"}}, {}}, &item{[]string{"c", "d"}}}, old{ID: 2}, old{3, []item{{}}, &item{}}))
	want := []grown{{ID: 1, Items: make([]added, 2), Ship: &added{}}, {ID: 2}, {ID: 3, Items: make([]added, 1), Ship: &added{}}}
	holds(t, source.Text(file), want...)
	holds(t, source.Text(file), make([]added, 3)...)
	equal(t, must(where[grown](file, parquet.AtLeast("id", 2))), want[1:])
	equal(t, len(must(where[grown](file, parquet.AtLeast("note", "")))), 0)

	_, err := read[struct{ Note *string }](source.Text(file))
	says(t, err, `there is no column "Note"`, "add the tag option optional")
	_, err = where[id](file, parquet.In("note", "a"))
	says(t, err, `there is no column "note"`, "give it a field with the tag option optional")
}

func TestAColumnOfNULLsFitsAnyFieldThatCanBeNULL(t *testing.T) {
	type stored struct {
		A, B, C, D, E *float64
		F, G          []int
	}
	type row struct {
		A *string
		B []string
		C *struct{ X int }
		D map[string]int
		E time.Time `parquet:",optional"`
		F sql.NullBool
		G []struct{ X string }
	}
	nulls := []stored{{}, {G: []int{}}}
	holds(t, source.Text(must(written(nulls...))), row{}, row{G: []struct{ X string }{}})
	equal(t, len(must(where[row](must(written(nulls...)), parquet.In("a", "x")))), 0)

	// NaN leaves the column without statistics, so only its row shows the fault.
	file := must(written(stored{}, stored{A: new(math.NaN())}))
	_, err := read[row](source.Text(file))
	says(t, err, "text:2: ", "DOUBLE, which cannot be read as string")
	_, err = where[struct{ B *int }](file, parquet.In("a", "x"))
	says(t, err, "text:2: ", "values of type string")
	_, err = read[struct{ A string }](source.Text(must(written(nulls...))))
	says(t, err, "DOUBLE, which cannot be read as string")
}

// pyarrow runs a script, with pyarrow as pa and pyarrow.parquet as pq.
func pyarrow(t *testing.T, script string) string {
	t.Helper()
	const imports = "import json, pyarrow as pa, pyarrow.dataset as ds, pyarrow.parquet as pq; "
	if exec.Command("python3", "-c", imports).Run() != nil {
		t.Skip("pyarrow is not installed")
	}
	out, err := exec.Command("python3", "-c", imports+script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestColumnsOfTheNULLTypeFromPyarrow(t *testing.T) {
	path := saved(t, "")
	pyarrow(t, fmt.Sprintf("pq.write_table(pa.table({'a': [None], 'b': [None], 'c': [None], 'd': [[]]}), %q)", path))
	type row struct {
		A *time.Time
		B []string
		C *id
		D []id
	}
	holds(t, source.File(path), row{D: []id{}})
	equal(t, len(must(source.Collect(parquet.Where[row](parquet.In("a", 1))(source.File(path))))), 0)
}

func TestOthersReadOurPartitions(t *testing.T) {
	values := []string{"Oslo", "", "06", "a/b=c d%", "../../up", "..", `C:\x`, "a+b", "%41", "NULL", "null", "é 🚀", "dot.", " both ", "tab\tand\nline", `"*?[^]{}<>|#'`}
	dir := t.TempDir()
	var rows []id
	var want []*string
	for i, value := range values {
		if rows, want = append(rows, id{int64(i)}), append(want, &value); value == "" {
			want[i] = nil
		}
	}
	must(rf.Reduce(source.Slice(rows), rf.Route(func(r id) string { return values[r.ID] }, func(value string) rf.Reducer[id, int] {
		return rf.ToFile(filepath.Join(dir, source.PartitionFolder("city", value), "part.parquet"), parquet.Write[id])
	})))
	equal(t, len(must(filepath.Glob(dir+"/city=*/part.parquet"))), len(values))

	type row struct {
		ID   int
		City *string
	}
	same := func(t *testing.T, rows []row) {
		got := make([]*string, len(rows))
		for _, r := range rows {
			got[r.ID] = r.City
		}
		equal(t, got, want)
	}
	fromJSON := func(text string) (rows []row) {
		must(0, json.Unmarshal([]byte(text), &rows))
		return rows
	}
	same(t, must(source.Collect(source.Files(dir+"/**", parquet.Structs[row]))))
	t.Run("DuckDB", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "rows.json")
		duckdb(t, fmt.Sprintf("COPY (FROM '%s/*/*.parquet') TO '%s' (ARRAY)", dir, out))
		same(t, fromJSON(string(must(os.ReadFile(out)))))
	})
	t.Run("pyarrow", func(t *testing.T) {
		same(t, fromJSON(pyarrow(t, fmt.Sprintf("print(json.dumps(ds.dataset(%q, partitioning='hive').to_table().to_pylist()))", dir))))
	})
}

func TestATimestampWithNoZoneIsCopied(t *testing.T) {
	type row struct {
		Micros time.Time `parquet:",timestamp(microsecond:local)"`
		Nanos  time.Time `parquet:",timestamp(nanosecond:local)"`
	}
	inTokyo := time.Date(2026, 3, 1, 0, 30, 0, 0, time.FixedZone("", 9*3600))
	clock := utc("2026-03-01 00:30:00")
	holds(t, source.Text(must(written(row{inTokyo, inTokyo}))), row{clock, clock})

	path := saved(t, "")
	duckdb(t, fmt.Sprintf("COPY (SELECT TIMESTAMP '2026-03-31 23:30:00' AS micros, TIMESTAMP_NS '2026-03-31 23:30:00.000000001' AS nanos) TO '%s'", path))
	must(rf.Reduce(parquet.Structs[row](source.File(path)), rf.ToFile(path, parquet.Write[row])))
	equal(t, duckdb(t, fmt.Sprintf("SELECT typeof(micros) AS a, typeof(nanos) AS b, * FROM '%s'", path)),
		"a,b,Micros,Nanos\nTIMESTAMP,TIMESTAMP_NS,2026-03-31 23:30:00,2026-03-31 23:30:00.000000001\n")
}

func TestAFolderMeetsAConditionAsItsColumnWould(t *testing.T) {
	type tagged struct {
		ID    int64
		Price string    `parquet:"price,decimal(2:5)"`
		Day   time.Time `parquet:"day,date"`
	}
	type rational struct {
		ID    int64
		Price *big.Rat
	}
	var without, with []source.Input // the columns, beside the folders
	for i, price := range []string{"2.50", "5.00", "12.50"} {
		day := time.Date(2026, 1, i+1, 0, 0, 0, 0, time.UTC)
		folder := "price=" + price + "/day=" + day.Format(time.DateOnly)
		without = append(without, under(folder, must(written(id{int64(i)}))))
		with = append(with, under(folder, must(written(tagged{int64(i), price, day}))))
	}
	for _, c := range []struct {
		parquet.Condition
		want    []int64
		onPrice bool
	}{
		{parquet.AtLeast("price", "5.00"), []int64{1, 2}, true},
		{parquet.Below("price", "5"), []int64{0}, true},
		{parquet.In("price", "2.5"), []int64{0}, true},
		{parquet.AtLeast("price", 5), []int64{1, 2}, true},
		{parquet.In("price", 12), nil, true},
		{parquet.In("day", "2026-01-02"), []int64{1}, false},
		{parquet.Below("day", "2026-01-03"), []int64{0, 1}, false},
	} {
		for _, ins := range [][]source.Input{without, with} {
			equal(t, idsWhere(ins, c.Condition, func(r tagged) int64 { return r.ID }), c.want)
			if c.onPrice {
				equal(t, idsWhere(ins, c.Condition, func(r rational) int64 { return r.ID }), c.want)
			}
		}
		equal(t, idsWhere(with, c.Condition, func(r id) int64 { return r.ID }), c.want)
	}
	_, err := read[struct{ Count int }](under("COUNT=%20x%20", must(written(id{}))))
	says(t, err, "the folder COUNT=%20x%20:")
}

func idsWhere[T any](ins []source.Input, c parquet.Condition, id func(T) int64) (ids []int64) {
	for _, in := range ins {
		for _, row := range must(source.Collect(parquet.Where[T](c)(in))) {
			ids = append(ids, id(row))
		}
	}
	return ids
}

func TestAFolderThatMayBeTextOrANumberIsRefused(t *testing.T) {
	type withText struct{ Month string }
	in := under("month=12", must(written(id{1})))
	_, err := source.Collect(parquet.Where[id](parquet.AtLeast("month", "5"))(in))
	says(t, err, "the folder month=12", "give it numbers", "a string field")

	equal(t, must(source.Collect(parquet.Where[id](parquet.AtLeast("month", 5))(in))), []id{{1}})
	equal(t, len(must(source.Collect(parquet.Where[withText](parquet.AtLeast("month", "5"))(in)))), 0)
	equal(t, must(source.Collect(parquet.Where[id](parquet.In("month", "12"))(in))), []id{{1}})
}
