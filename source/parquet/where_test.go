package parquet_test

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

// inGroups returns a file with a row group for each of groups.
func inGroups[T any](groups ...[]T) string {
	pages, all := cutFooter(must(written[T]()))
	for _, rows := range groups {
		more, meta := cutFooter(must(written(rows...)))
		for _, group := range meta.RowGroups {
			for i := range group.Columns {
				chunk := &group.Columns[i].MetaData
				if chunk.DataPageOffset += int64(len(pages)); chunk.DictionaryPageOffset > 0 {
					chunk.DictionaryPageOffset += int64(len(pages))
				}
			}
			all.RowGroups, all.NumRows = append(all.RowGroups, group), all.NumRows+group.NumRows
		}
		pages += more
	}
	return joinFooter(pages, all)
}

func where[T any](file string, conditions ...parquet.Condition) ([]T, error) {
	return source.Collect(parquet.Where[T](conditions...)(source.Text(file)))
}

type mixed struct {
	Row    int
	Int    *int32
	Uint   *uint64
	Float  *float64
	Text   *string
	Bool   *bool
	Small  *string    `parquet:",decimal(2:9)"`
	Wide   *string    `parquet:",decimal(2:30)"`
	Day    *time.Time `parquet:",date"`
	Micros *time.Time `parquet:",timestamp(microsecond)"`
	Bytes  []byte
	Lists  [][]int
}

// A check is a condition beside the plain filter that it stands for.
type check struct {
	parquet.Condition
	meets func(mixed) bool
}

// drawCheck returns a condition on a column, whose field get returns.
func drawCheck[V any](random *rand.Rand, column string, draw func() V, get func(mixed) *V, compare func(a, b V) int) check {
	a, b := draw(), draw()
	kind := random.IntN(3)
	return check{
		[]parquet.Condition{parquet.In(column, a, b), parquet.AtLeast(column, a), parquet.Below(column, a)}[kind],
		func(m mixed) bool {
			v := get(m)
			return v != nil && []bool{compare(*v, a) == 0 || compare(*v, b) == 0, compare(*v, a) >= 0, compare(*v, a) < 0}[kind]
		},
	}
}

func converting[A, B any](a *A, f func(A) B) *B {
	if a == nil {
		return nil
	}
	return new(f(*a))
}

func TestWhereIsAPlainFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	around := 0 // drifts, so that statistics rule out some row groups
	small := func() int { return around + random.IntN(7) - 3 }
	unsigned := func() uint64 { return 1<<63 + uint64(small()) }
	quarter := func() float64 { return float64(small()) / 4 }
	text := func() string { return []string{"", "a", "ab", "é", "\U0001F680"}[(small()+100)/3%5] }
	decimal := func() string { return fmt.Sprintf("%.2f", quarter()) }
	day := func() time.Time { return time.Unix(0, 0).UTC().AddDate(0, 0, small()) }
	moment := func() time.Time { return day().Add(time.Duration(random.IntN(3)-1) * 500) }
	rat := func(s string) *big.Rat { return big.NewRat(int64(100*number(s)), 100) }
	null := func() bool { return random.IntN(5) == 0 }
	draw := func(row int) (m mixed) {
		if m.Row = row; !null() {
			m.Int, m.Uint, m.Float, m.Text = new(int32(small())), new(unsigned()), new(quarter()), new(text())
		}
		if !null() {
			m.Bool, m.Small, m.Wide, m.Day, m.Micros = new(small() > 0), new(decimal()), new(decimal()), new(day()), new(day())
			m.Bytes, m.Lists = []byte(text()), [][]int{make([]int, random.IntN(3)), nil, {row}}[:random.IntN(4)]
		}
		if random.IntN(100) == 0 {
			m.Float = new(math.NaN())
		}
		return m
	}
	checks := func() []check {
		around = random.IntN(30) - 15
		notNaN := func(m mixed) *float64 {
			if m.Float != nil && math.IsNaN(*m.Float) {
				return nil
			}
			return m.Float
		}
		return []check{
			drawCheck(random, "int", small, func(m mixed) *int { return converting(m.Int, func(n int32) int { return int(n) }) }, cmp.Compare),
			drawCheck(random, "Int", quarter, func(m mixed) *float64 { return converting(m.Int, func(n int32) float64 { return float64(n) }) }, cmp.Compare),
			drawCheck(random, "Uint", unsigned, func(m mixed) *uint64 { return m.Uint }, cmp.Compare),
			drawCheck(random, "Float", quarter, notNaN, cmp.Compare),
			drawCheck(random, "Float", func() *big.Rat { return big.NewRat(int64(small()), 3) },
				func(m mixed) **big.Rat { return converting(notNaN(m), new(big.Rat).SetFloat64) }, (*big.Rat).Cmp),
			drawCheck(random, "Text", text, func(m mixed) *string { return m.Text }, cmp.Compare),
			drawCheck(random, "Bytes", text, func(m mixed) *string {
				return converting(converting(m.Bool, func(bool) []byte { return m.Bytes }), func(b []byte) string { return string(b) })
			}, cmp.Compare),
			drawCheck(random, "Bool", func() bool { return small() > 0 }, func(m mixed) *bool { return m.Bool },
				func(a, b bool) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }),
			drawCheck(random, "Small", decimal, func(m mixed) *string { return m.Small }, func(a, b string) int { return cmp.Compare(number(a), number(b)) }),
			drawCheck(random, "Wide", quarter, func(m mixed) *float64 { return converting(m.Wide, number) }, cmp.Compare),
			drawCheck(random, "Wide", func() *big.Rat { return rat(decimal()) }, func(m mixed) **big.Rat { return converting(m.Wide, rat) }, (*big.Rat).Cmp),
			drawCheck(random, "Day", moment, func(m mixed) *time.Time { return m.Day }, time.Time.Compare),
			drawCheck(random, "Day", func() string { return day().Format(time.DateOnly) },
				func(m mixed) *string {
					return converting(m.Day, func(t time.Time) string { return t.Format(time.DateOnly) })
				}, cmp.Compare),
			drawCheck(random, "Micros", moment, func(m mixed) *time.Time { return m.Micros }, time.Time.Compare),
		}
	}

	var groups [][]mixed
	var rows []mixed
	for _, size := range []int{1, 3, 2, 30, 1, 5, 1500, 9, 4, 2, 1, 40} {
		around = 2*len(groups) - 12
		for range size {
			rows = append(rows, draw(len(rows)))
		}
		groups = append(groups, rows[len(rows)-size:])
	}
	file := inGroups(groups...)
	files := []string{file, withFooter(file, func(meta *format.FileMetaData) { meta.ColumnOrders = nil })}
	rows = must(read[mixed](source.Text(file)))
	for round := range 400 {
		all := checks()
		some := []check{all[round%len(all)], all[random.IntN(len(all))]}[:1+round/200]
		var conditions []parquet.Condition
		want := slices.Clone(rows)
		for _, c := range some {
			conditions, want = append(conditions, c.Condition), slices.DeleteFunc(want, func(m mixed) bool { return !c.meets(m) })
		}
		in := source.Text(files[random.IntN(2)])
		got := must(xf.Fold(t.Context(), parquet.Where[mixed](conditions...)(in), xf.Identity[mixed](), rf.Collect[mixed]()))
		numbers := must(xf.Into(parquet.Where[struct{ Row int }](conditions...)(in), xf.Map(func(r struct{ Row int }) int { return r.Row })))
		if !slices.EqualFunc(numbers, want, func(row int, m mixed) bool { return row == m.Row }) {
			t.Fatalf("round %d gives %d rows, want %d", round, len(numbers), len(want))
		}
		equal(t, got[:min(len(got), 20)], want[:min(len(want), 20)], cmpopts.EquateNaNs(), cmpopts.EquateEmpty())
		equal(t, got[max(len(got)-20, 0):], want[max(len(want)-20, 0):], cmpopts.EquateNaNs(), cmpopts.EquateEmpty())
	}
}

func number(decimal string) (f float64) {
	must(fmt.Sscan(decimal, &f))
	return f
}

func TestWhereAcrossPages(t *testing.T) {
	type row struct {
		Key  int64
		Text string
		List []int64
	}
	random := rand.New(rand.NewPCG(3, 4))
	var rows, want []row
	for i := range 150_000 {
		r := row{random.Int64N(1 << 40), fmt.Sprint(i), []int64{random.Int64(), random.Int64()}[:i%3]}
		if rows = append(rows, r); r.Key < 1<<33 {
			want = append(want, r)
		}
	}
	equal(t, must(where[row](must(written(rows...)), parquet.Below("key", 1<<33))), want)
}

type id struct{ ID int64 }

func TestRowGroupsThatAreRuledOutAreNotFetched(t *testing.T) {
	type row struct{ ID, Noise int64 }
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]row, 600_000)
	for i := range rows {
		rows[i] = row{int64(i), random.Int64()}
	}
	file := must(written(rows...))
	_, meta := cutFooter(file)
	var fetched atomic.Int64
	in := remote(file, func(_, length int64) error { fetched.Add(length); return nil })
	src := parquet.Where[row](parquet.AtLeast("id", 200_000), parquet.Below("id", 200_101))(in)
	equal(t, must(source.Collect(src)), rows[200_000:200_101])
	if most := meta.RowGroups[1].TotalCompressedSize + 300<<10; fetched.Load() > most {
		t.Errorf("%d bytes were fetched, and one row group and the footer are at most %d", fetched.Load(), most)
	}
}

// Each footer has bounds that would rule out the row, if they were trusted.
func TestStatisticsThatAreNotTrusted(t *testing.T) {
	type row struct {
		Signed   int32
		Unsigned uint32
		Text     string
		Decimal  string `parquet:",decimal(0:30)"`
		Float    float64
	}
	want := []row{{1, 1, "é", "1", 1}}
	file := must(written(want...))
	int32s := func(n byte) []byte { return []byte{n, 0, 0, 0} }
	wide := append(make([]byte, 15), 9)
	nan, two := []byte{1, 0, 0, 0, 0, 0, 0xf8, 0x7f}, []byte{0, 0, 0, 0, 0, 0, 0, 0x40}
	conditions := []parquet.Condition{parquet.In("signed", 1), parquet.In("unsigned", 1), parquet.In("text", "é"), parquet.In("decimal", 1), parquet.In("float", 1)}
	byPolars := func(m *format.FileMetaData) { m.CreatedBy = "Polars" }
	for _, c := range []struct {
		reason  string
		column  int
		stats   format.Statistics
		change  func(*format.FileMetaData)
		trusted bool
	}{
		{reason: "ordinary bounds", stats: format.Statistics{MinValue: int32s(2), MaxValue: int32s(3)}, trusted: true},
		{reason: "deprecated bounds of signed numbers", stats: format.Statistics{Min: int32s(2), Max: int32s(3)}, trusted: true},
		{reason: "decimals", column: 3, stats: format.Statistics{MinValue: wide, MaxValue: wide}, trusted: true},
		{reason: "none at all"},
		{reason: "no column order", stats: format.Statistics{MinValue: int32s(2), MaxValue: int32s(3)}, change: func(m *format.FileMetaData) { m.ColumnOrders = nil }},
		{reason: "bounds of the wrong width", stats: format.Statistics{MinValue: []byte{2}, MaxValue: []byte{3}}},
		{reason: "the least above the greatest", stats: format.Statistics{MinValue: int32s(3), MaxValue: int32s(2)}},
		{reason: "deprecated bounds of unsigned numbers", column: 1, stats: format.Statistics{Min: int32s(2), Max: int32s(3)}},
		{reason: "deprecated bounds of text", column: 2, stats: format.Statistics{Min: []byte("a"), Max: []byte("z")}},
		{reason: "deprecated bounds of decimals", column: 3, stats: format.Statistics{Min: wide, Max: wide}},
		{reason: "decimals from an old pyarrow", column: 3, stats: format.Statistics{MinValue: wide, MaxValue: wide},
			change: func(m *format.FileMetaData) { m.CreatedBy = "parquet-cpp version 1.5.1-SNAPSHOT" }},
		{reason: "strings that were cut", column: 2, stats: format.Statistics{MinValue: []byte("\xc3"), MaxValue: []byte("\xc4"), IsMaxValueExact: thrift.New(false)}},
		{reason: "signed numbers from Polars", stats: format.Statistics{MinValue: int32s(2), MaxValue: int32s(3)}, change: byPolars, trusted: true},
		{reason: "unsigned numbers", column: 1, stats: format.Statistics{MinValue: int32s(2), MaxValue: int32s(3)}, trusted: true},
		{reason: "unsigned numbers from Polars", column: 1, stats: format.Statistics{MinValue: int32s(2), MaxValue: int32s(3)}, change: byPolars},
		{reason: "text", column: 2, stats: format.Statistics{MinValue: []byte("a"), MaxValue: []byte("z")}, trusted: true},
		{reason: "text from Polars", column: 2, stats: format.Statistics{MinValue: []byte("a"), MaxValue: []byte("z")}, change: byPolars},
		{reason: "NaN", column: 4, stats: format.Statistics{MinValue: two, MaxValue: nan}},
	} {
		got := must(where[row](withFooter(file, func(meta *format.FileMetaData) {
			if meta.RowGroups[0].Columns[c.column].MetaData.Statistics = c.stats; c.change != nil {
				c.change(meta)
			}
		}), conditions[c.column]))
		if len(got) == 0 != c.trusted {
			t.Errorf("%s: got %v", c.reason, got)
		}
	}
}

// Each of these columns has statistics that rule out some of its own rows.
func TestWrongStatisticsFromPolars(t *testing.T) {
	file := string(must(os.ReadFile("testdata/polars-statistics.parquet")))
	for _, c := range []struct {
		condition   parquet.Condition
		first, last int64
	}{
		{parquet.Below("decimal", 0), 0, 9},
		{parquet.AtLeast("decimal", 0), 10, 99},
		{parquet.Below("float", 5), 1, 4},
		{parquet.AtLeast("half", "0"), 50, 99},
	} {
		var want []id
		for n := c.first; n <= c.last; n++ {
			want = append(want, id{n})
		}
		equal(t, must(where[id](file, c.condition)), want)
	}
}

type level int

func (l level) MarshalText() ([]byte, error) { return []byte([]string{"low", "high"}[l]), nil }

func TestValuesOfConditions(t *testing.T) {
	type row struct {
		ID      int64
		Zero    float64
		Price   string `parquet:",decimal(2:9)"`
		Ratio   *big.Rat
		Level   level
		Wait    time.Duration
		Written string
	}
	file := must(written(
		row{math.MinInt64, math.Copysign(0, -1), "0.10", big.NewRat(9, 1), 0, time.Second, "2026-01-01T01:00:00+02:00"},
		row{math.MaxInt64, math.Inf(1), "0.30", big.NewRat(10, 1), 1, time.Hour, "2026-01-01T00:00:00Z"}))
	first, second := []id{{math.MinInt64}}, []id{{math.MaxInt64}}
	for i, c := range []struct {
		parquet.Condition
		want []id
	}{
		{parquet.Below("id", uint64(1<<63)), append(first, second...)},
		{parquet.AtLeast("id", uint64(1<<63)), nil},
		{parquet.AtLeast("id", math.Inf(-1)), append(first, second...)},
		{parquet.In("id", -math.Pow(2, 63), math.Pow(2, 63)), first},
		{parquet.Below("id", math.NaN()), nil},
		{parquet.In[int]("id"), nil},
		{parquet.In("id", nil, new(int64(math.MaxInt64))), second},
		{parquet.In("id", sql.NullInt64{Int64: math.MaxInt64}, sql.NullInt64{Int64: math.MinInt64, Valid: true}), first},
		{parquet.In("zero", 0), first},
		{parquet.AtLeast("zero", math.Inf(1)), second},
		{parquet.In("price", 0.1), first},
		{parquet.AtLeast("price", float32(0.3)), second},
		{parquet.In("price", "0.3"), second},
		{parquet.Below("ratio", big.NewRat(19, 2)), first},
		{parquet.In("level", level(1)), second},
		{parquet.AtLeast("wait", time.Minute), second},
		{parquet.Below("written", time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)), first},
	} {
		if got, err := where[id](file, c.Condition); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("condition %d: got %v and %v, want %v", i, got, err, c.want)
		}
	}
}

func TestWrongConditions(t *testing.T) {
	file := must(written(mixed{Int: new(int32(1)), Text: new("a"), Small: new("1"), Day: new(time.Time{}), Micros: new(time.Time{}), Bool: new(true)}))
	for _, c := range []struct {
		parquet.Condition
		says string
	}{
		{parquet.In("rwo", 1), `there is no column "rwo"`},
		{parquet.In("row", "1"), "values of type string"},
		{parquet.In("row", true), "values of type bool"},
		{parquet.In("row", time.Time{}), "values of type time.Time"},
		{parquet.In("bool", 1), "values of type int"},
		{parquet.In("text", 1), "values of type int"},
		{parquet.Below("text", level(1)), "values of type parquet_test.level"},
		{parquet.In("small", "one"), "values of type string"},
		{parquet.In("day", "31.01.2026"), "values of type string"},
		{parquet.In("day", 1), "values of type int"},
		{parquet.In("micros", 1), "values of type int"},
		{parquet.In("lists", 1), "a condition needs single values"},
		{parquet.In("row", []int{1}), "pass a slice as In(column, values...)"},
	} {
		_, err := where[struct{ Row int }](file, c.Condition)
		says(t, err, "text: ", c.says)
	}
	panics(t, func() { parquet.Where[id](parquet.Condition{}) }, "parquet.Where", "no column")
}

func TestRowsThatAreLeftOutAreNotConverted(t *testing.T) {
	type stored struct{ A, B *int }
	type row struct{ A, B int8 }
	file := inGroups([]stored{{new(0), new(0)}}, []stored{{nil, nil}, {new(1), new(1)}, {new(0), new(1000)}, {new(2), new(1000)}})
	equal(t, must(where[row](file, parquet.In("a", 1))), []row{{1, 1}})
	_, err := where[row](file, parquet.AtLeast("a", 1))
	says(t, err, "text:5: ", "1000 is not a value of type int8")
	_, err = xf.Into(parquet.Where[row](parquet.In("a", 1))(source.Text(file)), xf.TryMap(func(row) (int, error) { return 0, context.Canceled }))
	says(t, err, "text:3: ")
}

func TestWhereAllocatesNothingForARow(t *testing.T) {
	type row struct {
		ID   int64
		Text string
		Time time.Time
	}
	rows := make([]row, 20_000)
	for i := range rows {
		rows[i] = row{int64(i), strings.Repeat("a", i%3), time.Unix(int64(i), 0)}
	}
	src := parquet.Where[id](parquet.AtLeast("id", 5), parquet.In("text", "a"), parquet.Below("time", time.Now()))(source.Text(must(written(rows...))))
	if n := testing.AllocsPerRun(2, func() { must(rf.Reduce(src, rf.Count[id]())) }); n > 1000 {
		t.Errorf("%v allocations", n)
	}
}

func TestAFloatIsComparedAsGoWouldWithItsField(t *testing.T) {
	type short struct{ F float32 }
	type long struct{ F float64 }
	file, from, to := must(written(short{0.7}, short{0.8}, short{0.9})), parquet.AtLeast("f", 0.7), parquet.Below("f", 0.9)
	equal(t, must(where[short](file, from, to)), []short{{0.7}, {0.8}})
	equal(t, must(where[short](file, parquet.In("f", 0.7, 0.80000001))), []short{{0.7}})
	equal(t, must(where[long](file, from, to)), []long{{float64(float32(0.8))}, {float64(float32(0.9))}})
}
