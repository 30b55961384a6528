package parquet_test

import (
	"database/sql"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

var sameRat = cmp.Comparer(func(a, b *big.Rat) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 })

// cents stands for a decimal type of another library.
type cents int64

func (c cents) MarshalText() ([]byte, error) {
	return []byte(big.NewRat(int64(c), 100).FloatString(2)), nil
}

func (c *cents) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(strings.Replace(string(text), ".", "", 1), c)
	return err
}

func TestDuckDBSumsDecimals(t *testing.T) {
	type row struct {
		Text  string           `parquet:",decimal(2:9)"`
		Rat   *big.Rat         `parquet:",decimal(2:18)"`
		Own   cents            `parquet:",decimal(2:18)"`
		Wide  sql.Null[string] `parquet:",decimal(10:38)"`
		Parts []string         `parquet:",decimal(0:3)"`
	}
	wide := func(s string) sql.Null[string] { return sql.Null[string]{V: s, Valid: true} }
	rows := []row{
		{"9999999.99", big.NewRat(-1, 4), 1999, wide("-9999999999999999999999999999.9999999999"), []string{"999", "-1"}},
		{"-0.10", big.NewRat(1e15, 1), -101, wide("0.0000000001"), nil},
		{"0.00", nil, 100, sql.Null[string]{}, []string{}},
	}
	path := saved(t, must(written(rows...)))
	equal(t, must(read[row](source.File(path))), rows, sameRat)
	equal(t, duckdb(t, fmt.Sprintf(`SELECT sum(Text) a, sum(Rat) b, sum(Own) c, sum(Wide) d, sum(list_sum(Parts)) e, any_value(typeof(Rat)) f FROM '%s'`, path)),
		"a,b,c,d,e,f\n9999999.89,999999999999999.75,19.98,-9999999999999999999999999999.9999999998,998,\"DECIMAL(18,2)\"\n")
	// DuckDB skips a row group by its bounds, so these also check the order of negative numbers.
	equal(t, duckdb(t, fmt.Sprintf(`SELECT count(*) n FROM '%s' WHERE Wide > 0 AND Text < 0 AND Own < 0`, path)), "n\n1\n")
}

func TestADecimalIsExactOrRefused(t *testing.T) {
	type row struct {
		V string `parquet:",decimal(2:5)"`
	}
	for text, want := range map[string]string{
		"1": "1.00", "-.5": "-0.50", "+1.": "1.00", "999.99": "999.99", "1.2500": "1.25", "00010.5": "10.50", "1.5e2": "150.00", "-1/8e": "! not a number",
		"1.005": "! more than 2 digits after the point", "1/3": "! after the point", "1000": "! more than 3 digits before the point", "-1e3": "! before the point",
		"": "! use a nil pointer", "-": "! not a number", "1,5": "! not a number", "0x10": "! not a number", "1_0": "! not a number", "NaN": "! not a number", "1e99999999": "! not a number",
	} {
		file, err := written(row{text})
		if phrase, fails := strings.CutPrefix(want, "! "); fails {
			says(t, err, `column "V"`, phrase)
		} else {
			holds(t, source.Text(must(file, err)), row{want})
		}
	}
}

func TestADateIsTheSameDayInEveryZone(t *testing.T) {
	type row struct {
		Day  time.Time   `parquet:"day,date"`
		Text *string     `parquet:"text,date"`
		Days []time.Time `parquet:"days,date"`
	}
	midnight := func(year int, zone string) time.Time {
		return time.Date(year, 1, 31, 0, 0, 0, 0, must(time.LoadLocation(zone)))
	}
	path := saved(t, must(written(
		row{midnight(2026, "UTC"), new("1969-12-31"), []time.Time{midnight(2026, "Asia/Tokyo"), midnight(1600, "America/New_York")}}, row{})))
	holds(t, source.File(path), row{midnight(2026, "UTC"), new("1969-12-31"), []time.Time{midnight(2026, "UTC"), midnight(1600, "UTC")}}, row{})

	_, err := written(row{Day: midnight(2026, "UTC").Add(time.Nanosecond)})
	says(t, err, `column "day"`, "has a time of day")
	_, err = written(row{Text: new("2026-02-30")})
	says(t, err, `column "text"`, "is not a date")

	t.Setenv("TZ", "America/New_York")
	equal(t, duckdb(t, fmt.Sprintf("SELECT *, typeof(day) AS type FROM '%s'", path)),
		"day,text,days,type\n2026-01-31,1969-12-31,\"[2026-01-31, 1600-01-31]\",DATE\n0001-01-01,NULL,NULL,DATE\n")
}

func TestDuckDBDropsTheNanosecondsThatWeKeep(t *testing.T) {
	type row struct{ At time.Time }
	want := row{time.Unix(1, 123456789).UTC()}
	path := saved(t, must(written(want)))
	holds(t, source.File(path), want)
	equal(t, duckdb(t, fmt.Sprintf(`SELECT epoch_ns("At") n FROM '%s'`, path)), "n\n1123456000\n")
}

// These files are from testdata/make.py.
func TestDurationsHaveTheirUnit(t *testing.T) {
	const wait = 90 * time.Minute
	type group struct {
		N     int
		Waits []time.Duration
	}
	type row struct {
		Group group
		A     time.Duration `parquet:"ms"`
		B     time.Duration `parquet:"us"`
		C     time.Duration `parquet:"ns"`
	}
	type more struct {
		S   *time.Duration
		Map map[string]time.Duration
	}
	pyarrow := source.File("testdata/pyarrow.parquet")
	for _, in := range []source.Input{pyarrow, source.File("testdata/polars.parquet")} {
		holds(t, in, row{group{7, []time.Duration{wait}}, wait, wait, wait})
	}
	holds(t, pyarrow, more{new(wait), map[string]time.Duration{"k": wait}})
	holds(t, source.Text(must(written(row{C: wait + 1}))), row{C: wait + 1})

	_, err := read[struct{ Long time.Duration }](pyarrow)
	says(t, err, "292 years", "as an int64")
	holds(t, pyarrow, struct{ Long int64 }{300 * 365 * 24 * 3600 * 1000})

	file := string(must(os.ReadFile("testdata/pyarrow.parquet")))
	cut := source.Text(withFooter(file, func(m *format.FileMetaData) { m.KeyValueMetadata[0].Value = m.KeyValueMetadata[0].Value[:80] }))
	_, err = read[row](cut)
	says(t, err, "its unit is unknown", "as an int64")
	holds(t, cut, struct{ MS int64 }{wait.Milliseconds()})
}

func TestInt96TimesFromSpark(t *testing.T) {
	// Spark counts microseconds from Julian day 0 in an int64, which overflows for the last of these.
	want := []struct{ At time.Time }{{time.UnixMicro(1e15 + 1).UTC()}, {time.Time{}}, {time.Date(290000, 12, 30, 23, 0, 0, 0, time.UTC)}}
	const microsPerDay = 24 * 3600 * 1_000_000
	rows := make([]struct{ At deprecated.Int96 }, len(want))
	for i, row := range want {
		micros := row.At.UnixMicro() + 2440588*microsPerDay
		nanos := micros % microsPerDay * 1000
		rows[i].At = deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(micros / microsPerDay)}
	}
	var file strings.Builder
	must(0, pq.Write(&file, rows))
	holds(t, source.Text(file.String()), want...)
}

func TestFloat16(t *testing.T) {
	holds(t, source.File("testdata/pyarrow.parquet"), struct{ Halves []float32 }{[]float32{1.5, -65504, 0x1p-24, float32(math.Inf(-1))}})
}

func TestAFileFromAnEarlierReleaseIsRead(t *testing.T) {
	type row struct {
		everything
		Wait  time.Duration
		Exact *big.Rat
	}
	equal(t, must(read[row](source.File("testdata/a089f32.parquet"))), []row{{samples[0], 90 * time.Minute, big.NewRat(1, 3)}, {everything: samples[1]}},
		sameRat, cmp.AllowUnexported(row{}, everything{}), cmpopts.EquateComparable(netip.Addr{}))
}

func TestAPaddedBigIntIsNotOctal(t *testing.T) {
	type text struct{ N string }
	rows := must(read[struct{ N *big.Int }](source.Text(must(written(text{"010"}, text{"-0089"}, text{"0x10"})))))
	equal(t, fmt.Sprint(rows[0].N, rows[1].N, rows[2].N), "10 -89 16")
}
