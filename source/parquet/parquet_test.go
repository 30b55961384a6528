package parquet_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	pq "github.com/parquet-go/parquet-go"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// reads checks what a field of type V makes of an expression that DuckDB has written. An error is wanted if want
// begins with "! ".
func reads[V any](t *testing.T, expression, want string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.parquet")
	duckdb(t, fmt.Sprintf("COPY (SELECT 1 AS other, %s AS v) TO '%s'", expression, path))
	got, err := read[struct{ V V }](source.File(path))
	if phrase, fails := strings.CutPrefix(want, "! "); fails {
		says(t, err, "in.parquet", `column "v`, phrase)
	} else if err != nil || fmt.Sprint(got[0].V) != want {
		t.Errorf("%s as %T: got %v and %v, want %s", expression, *new(V), got, err, want)
	}
}

func TestValuesFromDuckDBAreRightOrRefused(t *testing.T) {
	for expression, want := range map[string]string{
		"5000000000": "! 5000000000 is not a value of type int32", "-7::TINYINT": "-7", "NULL::INT": "! NULL; use a *int32", "0.75::DOUBLE": "! 0.75",
		"3::DOUBLE": "3", "123.45": "! 123.45", "12.00": "12", "4000000000::UINTEGER": "! 4000000000", "'7'": "! use a string",
		"[1]": "! make the field a slice", "DATE '2026-01-31'": "! use a time.Time", "{a: 1}": "! make the field a struct",
	} {
		reads[int32](t, expression, want)
	}
	for expression, want := range map[string]string{
		"123.45": "123.45", "-123.45::DECIMAL(30,4)": "-123.45", "0.5::FLOAT": "0.5", "5000000000": "5e+09", "9007199254740993": "! 9007199254740993",
	} {
		reads[float64](t, expression, want)
	}
	for expression, want := range map[string]string{
		"'é'": "é", "-0.10::DECIMAL(38,2)": "-0.10", "'123e4567-e89b-12d3-a456-426614174000'::UUID": "123e4567-e89b-12d3-a456-426614174000",
		"1": "! use an int64", "INTERVAL 1 DAY": "! use a []byte",
	} {
		reads[string](t, expression, want)
	}
	for expression, want := range map[string]string{
		"DATE '1969-12-31'": "1969-12-31 00:00:00 +0000 UTC", "TIMESTAMP '0001-01-01 00:00:00.5'": "0001-01-01 00:00:00.5 +0000 UTC",
		"TIMESTAMP_MS '2026-01-31 10:00:00.123'": "2026-01-31 10:00:00.123 +0000 UTC", "1": "! use an int64",
		"TIMESTAMP_NS '2026-01-31 10:00:00.123456789'": "2026-01-31 10:00:00.123456789 +0000 UTC",
	} {
		reads[time.Time](t, expression, want)
	}
	for expression, want := range map[string]string{
		"[1, 2]": "[1 2]", "[]::INT[]": "[]", "NULL::INT[]": "[]", "[1, NULL]": "! NULL", "[[1]]": "! it is a list", "1": "! not a list", "MAP {1: 2}": "! a map",
	} {
		reads[[]int](t, expression, want)
	}
	reads[*int](t, "NULL::INT", "<nil>")
	reads[sql.NullInt64](t, "NULL::INT", "{0 false}")
	reads[[]sql.Null[string]](t, "['a', NULL]", "[{a true} { false}]")
	reads[struct{ A int }](t, "1", "! not a group")
	reads[uint64](t, "18446744073709551615::UBIGINT", "18446744073709551615")
	reads[uint64](t, "18446744073709551615::DECIMAL(20,0)", "18446744073709551615")
	reads[uint64](t, "1e19::DOUBLE", "10000000000000000000")
	reads[float64](t, "9223372036854775808::UBIGINT", "9.223372036854776e+18")
	reads[float64](t, "18446744073709551615::UBIGINT", "! 18446744073709551615")
	reads[[]int](t, "[{a: 1}]", "! make the field a struct")
	reads[time.Duration](t, "TIME '01:02:03.5'", "1h2m3.5s")
	reads[struct{ A int }](t, "{b: 'x', a: 1}", "{1}")
	reads[struct{ C int }](t, "{b: 'x', a: 1}", `! no column "v.C"; the columns are ["v.b" "v.a"]`)
	reads[struct {
		A int `parquet:",optional"`
	}](t, "{a: NULL::INT}", "{0}")
}

type place struct {
	City string
	Host netip.Addr
}

type everything struct {
	ID    int64 `parquet:"id"`
	Small int8
	Large uint64
	Ratio float32
	Price *float64
	Paid  bool
	At    time.Time
	Born  time.Time `parquet:",timestamp(microsecond)"`
	Blob  []byte
	Tags  []string
	Marks []*int
	Ship  place
	place
	Skipped func() `parquet:"-"`
}

var samples = []everything{
	{
		1, -128, math.MaxUint64, 0.5, new(1.25), true, time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC), time.Time{}, []byte{0xff}, []string{"a", ""},
		[]*int{nil, new(3)}, place{"Oslo", netip.MustParseAddr("192.0.2.1")}, place{City: "Lima"}, nil,
	},
	{ID: 2, At: time.Unix(0, 0).UTC(), Tags: []string{}, Blob: []byte{}},
}

func TestWhatIsWrittenComesBack(t *testing.T) {
	addresses := cmp.Comparer(func(a, b netip.Addr) bool { return a == b })
	if err := errors.Join(
		xftest.CheckSource(parquet.Structs[everything](source.Text(must(written(samples...)))), samples, addresses),
		xftest.CheckSource(parquet.Structs[everything](source.Text(must(written[everything]()))), nil),
		xftest.CheckReducer(parquet.Write[everything](io.Discard), samples),
	); err != nil {
		t.Error(err)
	}
	path := filepath.Join(t.TempDir(), "out.parquet")
	must(rf.Reduce(source.Slice(samples), rf.ToFile(path, parquet.Write[everything])))
	const want = `id,Small,Large,Ratio,Price,Paid,At,Born,Blob,Tags,Marks,Ship,City,Host
1,-128,18446744073709551615,0.5,1.25,true,1769817600.0,-62135596800.0,\xFF,"[a, '']","[NULL, 3]","{'City': Oslo, 'Host': 192.0.2.1}",Lima,
2,0,0,0.0,NULL,false,0.0,-62135596800.0,,[],NULL,"{'City': '', 'Host': ''}",,
`
	got := duckdb(t, fmt.Sprintf(`SELECT * REPLACE (epoch("At") AS "At", epoch(Born) AS Born) FROM '%s'`, path))
	if diff := cmp.Diff(want, strings.ReplaceAll(got, `""`, "")); diff != "" {
		t.Errorf("DuckDB reads (-want +got):\n%s", diff)
	}
}

func TestSQLNullIsWrittenAsNULL(t *testing.T) {
	type row struct{ N sql.NullInt64 }
	path := filepath.Join(t.TempDir(), "out.parquet")
	must(rf.Reduce(source.Of(row{}, row{sql.NullInt64{Valid: true}}), rf.ToFile(path, parquet.Write[row])))
	if got, want := duckdb(t, fmt.Sprintf("FROM '%s'", path)), "N\nNULL\n0\n"; got != want {
		t.Errorf("DuckDB reads %q, want %q", got, want)
	}
}

func TestWhatCannotBeWrittenOrReadIsRefused(t *testing.T) {
	_, err := written(everything{})
	says(t, err, `column "At"`, "timestamp(microsecond)")
	_, err = written(everything{At: time.Now(), Ship: place{City: "\xff"}})
	says(t, err, `column "Ship.City"`, "UTF-8")
	_, err = rf.Reduce(parquet.Structs[place](source.Reader(iotest.HalfReader(strings.NewReader("")))), rf.Count[place]())
	says(t, err, "is a stream")
	_, err = rf.Reduce(parquet.Structs[place](source.Text("city,host\n")), rf.Count[place]())
	says(t, err, "not a whole Parquet file")
	panics(t, func() { parquet.Structs[struct{ M chan int }](source.Text("")) }, "parquet.Structs: the field M has the unsupported type")
}

type sale struct {
	ID     int     `csv:"id"     parquet:"id"`
	City   string  `csv:"city"   parquet:"city"`
	Amount float64 `csv:"amount" parquet:"amount"`
	Note   string  `csv:"note"   parquet:"note"`
}

func sales(n int) source.Source[sale] {
	return source.Through(source.Range(0, n), xf.Map(func(i int) sale {
		return sale{i, fmt.Sprint("city", i*i%400), float64(i%1000) / 4, fmt.Sprint("a note of some length, number ", i*7919%100003)}
	}))
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // since a sync.Pool outlasts one
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestCSVToParquetAndBackInFlatMemory(t *testing.T) {
	const n = 600_000
	dir := t.TempDir()
	first, middle, last := filepath.Join(dir, "a.csv"), filepath.Join(dir, "b.parquet"), filepath.Join(dir, "c.csv")
	asCSV := func(w io.Writer) rf.Reducer[sale, int] { return table.WriteStructs[sale](w) }
	before, most := liveBytes(), int64(0)
	watch := xf.Tap(func(s sale) {
		if s.ID%65536 == 65535 {
			most = max(most, liveBytes()-before)
		}
	})
	must(rf.Reduce(sales(n), rf.ToFile(first, asCSV)))
	must(xf.Transduce(table.Structs[sale](source.File(first)), watch, rf.ToFile(middle, parquet.Write[sale])))
	must(xf.Transduce(parquet.Structs[sale](source.File(middle)), watch, rf.ToFile(last, asCSV)))
	if most > 16<<20 || !bytes.Equal(must(os.ReadFile(first)), must(os.ReadFile(last))) {
		t.Errorf("the files differ, or the %d bytes that were live are too many", most)
	}

	rows := parquet.Structs[sale](source.File(middle))
	if parts := must(rows.(rf.Splitter[sale]).Split(0)); len(parts) != 5 {
		t.Errorf("got %d parts, want one for each of 5 row groups", len(parts))
	}
	_, err := xf.Fold(t.Context(), rows, xf.Check(func(s sale) error { return map[bool]error{true: io.EOF}[s.ID >= 400_000] }), rf.Count[sale]())
	says(t, err, "b.parquet:400001: EOF")
}

func TestDeltasOfAnyWidthFromDuckDB(t *testing.T) {
	type row struct {
		Signed   *int32
		Unsigned uint32
		Long     int64
		List     []int32
		Day      time.Time
	}
	const count = 5000
	path := filepath.Join(t.TempDir(), "in.parquet")
	duckdb(t, fmt.Sprintf(`COPY (SELECT CASE WHEN i %% 7 > 0 THEN (u - 2147483648)::INT END AS signed, u::UINTEGER AS unsigned,
		((u - 2147483648) * 4294967296)::BIGINT AS long, [(u - 2147483648)::INT, i::INT] AS list, DATE '1970-01-01' + i::INT AS day
		FROM (SELECT i, (i + 1) * 2654435761 %% 4294967296 AS u FROM range(%d) t(i))) TO '%s' (PARQUET_VERSION V2, ROW_GROUP_SIZE 2048)`, count, path))
	says(t, errors.New(duckdb(t, fmt.Sprintf("SELECT DISTINCT type || ' ' || encodings FROM parquet_metadata('%s')", path))), "INT32 DELTA_BINARY_PACKED")
	want := make([]row, count)
	for i := range want {
		u := uint32(i+1) * 2654435761
		signed := int32(u - 1<<31)
		want[i] = row{&signed, u, int64(signed) << 32, []int32{signed, int32(i)}, time.Unix(int64(i)*24*60*60, 0).UTC()}
		if i%7 == 0 {
			want[i].Signed = nil
		}
	}
	got := must(xf.Fold(t.Context(), parquet.Structs[row](source.File(path)), xf.Identity[row](), rf.Collect[row]()))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%.1000s", diff)
	}
}

func TestWrappedDeltasAsTheStandardHasThem(t *testing.T) {
	type written struct {
		V int32 `parquet:"v,delta"`
	}
	var file bytes.Buffer
	must(0, pq.Write(&file, []written{{math.MaxInt32}, {math.MinInt32}, {0}, {math.MaxInt32}, {-1}}))
	got := must(rf.Reduce(parquet.Structs[struct{ V int64 }](source.Text(file.String())), rf.Collect[struct{ V int64 }]()))
	if want := "[{2147483647} {-2147483648} {0} {2147483647} {-1}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

type (
	Amount struct{ Units int }
	money  struct {
		Amount
		currency string
	}
)

func (m money) MarshalText() ([]byte, error) { return fmt.Append(nil, m.Units, " ", m.currency), nil }

func (m *money) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &m.Units, &m.currency)
	return err
}

func TestEmbeddingLosesNoField(t *testing.T) {
	type row struct{ Price money }
	var file bytes.Buffer
	want := row{money{Amount{5}, "EUR"}}
	must(rf.Reduce(source.Of(want), parquet.Write[row](&file)))
	if got := must(rf.Reduce(parquet.Structs[row](source.Text(file.String())), rf.First[row]())); got != want {
		t.Errorf("got %v, want %v", got, want)
	}

	type byPointer struct {
		*row
		Name string
	}
	panics(t, func() { parquet.Write[byPointer](io.Discard) }, "row is a pointer", "embed the struct itself")
}

// BenchmarkFold sums a column by city on all cores, beside parquet-go with a goroutine for each row group.
func BenchmarkFold(b *testing.B) {
	type row struct {
		City   string  `parquet:"city"`
		Amount float64 `parquet:"amount"`
	}
	path := filepath.Join(b.TempDir(), "sales.parquet")
	must(rf.Reduce(sales(2<<20), rf.ToFile(path, parquet.Write[sale])))
	ours := func() map[string]float64 {
		return must(xf.Fold(context.Background(), parquet.Structs[row](source.File(path)), xf.Identity[row](),
			rf.GroupBy(func(r row) string { return r.City }, rf.SumBy(func(r row) float64 { return r.Amount }))))
	}
	direct := func() map[string]float64 {
		f := must(os.Open(path))
		defer func() { _ = f.Close() }()
		groups, results := must(pq.OpenFile(f, must(f.Stat()).Size())).RowGroups(), make(chan map[string]float64)
		for _, group := range groups {
			go func() {
				sums, reader, batch := map[string]float64{}, pq.NewGenericRowGroupReader[row](group), make([]row, 1024)
				for err := error(nil); err == nil; {
					var n int
					n, err = reader.Read(batch)
					for _, r := range batch[:n] {
						sums[r.City] += r.Amount
					}
				}
				results <- must(sums, reader.Close())
			}()
		}
		total := map[string]float64{}
		for range groups {
			for city, sum := range <-results {
				total[city] += sum
			}
		}
		return total
	}
	if diff := cmp.Diff(direct(), ours()); diff != "" {
		b.Fatal(diff)
	}
	for name, run := range map[string]func() map[string]float64{"ours": ours, "parquet-go": direct} {
		b.Run("impl="+name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
