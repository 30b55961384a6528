package rf_test

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

type day time.Time

type tree struct {
	Label    string
	Children []*tree
}

// values has a value of each kind that the format describes.
type values struct {
	flag         bool
	small        int8
	large        uint64
	single       float32
	double       float64
	complex      complex128
	invalid      string
	bytes        []byte
	none, empty  []int
	pair         [2]int16
	prices       map[string]sql.Null[int64]
	tree         *tree
	times        []time.Time
	day          day
	zone, noZone *time.Location
	whole        *big.Int
	ratio        big.Rat
	address      netip.Addr
	rows         []table.Row
}

func sample() values {
	oslo := testkit.Must(time.LoadLocation("Europe/Oslo"))
	summer := time.Date(2026, 7, 1, 12, 0, 0, 5, oslo)
	rows := testkit.Must(rf.Reduce(table.Rows(source.Text("note;price;fee;at\n\"a;\"\"b\";1,5;€2;01.07.2026\nNULL;x;€3;\n"),
		table.DecimalComma(), table.Nulls("NULL"), table.TimeLayout("02.01.2006"), table.Location(oslo),
		table.Respell("fee", func(cell string) string { return strings.TrimPrefix(cell, "€") })), rf.Collect[table.Row]()))
	return values{
		flag: true, small: -128, large: math.MaxUint64, single: 0.1, double: math.Inf(-1), complex: 1 - 2i, invalid: "\xff",
		bytes: []byte{0, 1}, empty: []int{}, pair: [2]int16{-1, 1}, prices: map[string]sql.Null[int64]{"tea": {V: 3, Valid: true}},
		tree: &tree{"root", []*tree{nil, {Label: "leaf"}}}, day: day(summer), zone: oslo,
		times: []time.Time{{}, summer, summer.UTC(), summer.In(time.FixedZone("CET", 3600)), summer.In(time.FixedZone("", 19800))},
		whole: new(big.Int).Lsh(big.NewInt(-3), 200), ratio: *big.NewRat(1, 3), address: netip.MustParseAddr("fe80::1%eth0"),
		rows: append(rows, table.Row{}, rows[0].With("price", "2.5"), table.NewRow([]string{"note"}, []string{`"made"`})),
	}
}

// describing gives all that a program could find out about its last values.
func describing() rf.Reducer[values, string] {
	return rf.Finish(rf.Last[values](), func(v values) string {
		text := fmt.Sprintf("%#v\n", []any{v.flag, v.small, v.large, v.single, v.double, v.complex, v.invalid, v.bytes, v.none, v.empty, v.pair, v.prices})
		text += fmt.Sprintln(v.tree.String(), v.zone, v.noZone == nil, v.whole, &v.ratio, v.address)
		for _, at := range append(v.times, time.Time(v.day)) {
			text += fmt.Sprintln(at, at.Location(), at.AddDate(0, 6, 0))
		}
		for _, row := range v.rows {
			text += fmt.Sprintln(row, row.File(), row.Line(), fmt.Sprint(row.Float("price")), fmt.Sprint(row.Int("fee")), fmt.Sprint(row.Time("at")))
		}
		return text
	})
}

func (t *tree) String() string {
	if t == nil {
		return "nil"
	}
	return fmt.Sprint(t.Label, t.Children)
}

// golden returns the bytes in a file of testdata, by name. Such a file is never changed.
func golden(file string) map[string][]byte {
	all := map[string][]byte{}
	for line := range strings.Lines(string(testkit.Must(os.ReadFile("testdata/" + file)))) {
		name, data, _ := strings.Cut(strings.TrimSpace(line), " ")
		all[name] = testkit.Must(hex.DecodeString(data))
	}
	return all
}

func TestFormat1KeepsOpening(t *testing.T) {
	all := golden("format1.txt")
	for name, r := range combining() {
		acc, err := r.Resume(all[name])
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		testkit.Equal(t, outcome(acc, numbers[8:]...), outcome(r.Start(), numbers...))
	}
	testkit.Equal(t, outcome(testkit.Must(describing().Resume(all["values"]))), outcome(describing().Start(), sample()))
}

// A release that reads only format 1 must be able to read what this one writes.
func TestFormat1IsWhatIsWritten(t *testing.T) {
	all := golden("format1.txt")
	for name, r := range combining() {
		if name != "ToMap" { // whose entries are in no order
			testkit.Equal(t, testkit.Must(stored(r, numbers[:8]...)), all[name])
		}
	}
	testkit.Equal(t, testkit.Must(stored(describing(), sample())), all["values"])
}

// These bytes are of the numbers 0 to 5, with a group for each NaN and for each zone of one instant.
func TestStoredGroupsWithEqualKeysAreCombined(t *testing.T) {
	noon := time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)
	instant := func(n int) time.Time { return noon.Add(time.Duration(n%3/2) * time.Hour) }
	float := func(n int) float64 { return []float64{math.NaN(), 1}[n%2] }
	const first, second = "2026-07-01 14:00:00 +0200 +0200", "2026-07-01 13:00:00 +0000 UTC"
	all := golden("format1-equal-keys.txt")
	for name, tc := range map[string]struct {
		r    rf.Reducer[int, string]
		want string
	}{
		"Collect":       {printed(rf.GroupBy(float, rf.Collect[int]())), "map[NaN:[0 2 4 6] 1:[1 3 5]]"},
		"First":         {printed(rf.Groups(instant, before(rf.Both(rf.First[int](), rf.Sum[int]())))), "[{" + first + " {0 14}} {" + second + " {2 7}}]"},
		"Nested":        {printed(rf.Groups(instant, rf.CountBy(float))), "[{" + first + " map[NaN:3 1:2]} {" + second + " map[NaN:1 1:1]}]"},
		"CountDistinct": {printed(rf.On(instant, rf.CountDistinct[time.Time]())), "2"},
		"ToMap":         {printed(rf.ToMap(func(n int) (float64, *tree) { return float(n), &tree{Label: fmt.Sprint(n)} })), "map[NaN:6[] 1:1[]]"},
	} {
		again := testkit.Must(testkit.Must(tc.r.Resume(all[name])).MarshalBinary())
		for _, data := range [][]byte{all[name], again} {
			testkit.Equal(t, outcome(testkit.Must(tc.r.Resume(data)), 6), tc.want+"<nil>")
		}
	}
}
