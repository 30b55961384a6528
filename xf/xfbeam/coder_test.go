//go:build linux

package xfbeam_test

import (
	"fmt"
	"io"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/coder"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

type (
	tally struct {
		City string
		sum  int
	}
	coded    struct{ n byte }  // has a coder as an element
	provided struct{ n int64 } // has one in a struct
	base     struct{ ID int }
	count    int
	caption  string

	deep         struct{ ByCity map[string][]*[1]tally }
	keyed        struct{ Sums map[tally]int }
	embedsTally  struct{ tally }
	embedsNumber struct{ count }
	holdsBig     struct{ N *big.Int }
	holdsCoded   struct{ C coded }
	tallies      [1]tally
	omitted      [1]struct {
		N int `json:"-"`
	}
	anything map[string]any
	stamped  [1]struct {
		time.Time
		N int
	}

	whole struct {
		base
		At    time.Time
		Own   []provided
		Bytes []byte
		_     struct{}
	}
	bigs [1]*big.Int
	tree map[string]tree

	texts struct{ ByKey map[string][]*string }
)

type provider struct{}

func (provider) FromLogicalType(reflect.Type) (reflect.Type, error) {
	return reflect.TypeFor[struct{ N int64 }](), nil
}

func (provider) BuildEncoder(reflect.Type) (func(any, io.Writer) error, error) {
	return func(v any, w io.Writer) error {
		must(0, coder.WriteSimpleRowHeader(1, w))
		return coder.EncodeVarInt(v.(provided).n, w)
	}, nil
}

func (provider) BuildDecoder(reflect.Type) (func(io.Reader) (any, error), error) {
	return func(r io.Reader) (any, error) {
		must(0, coder.ReadSimpleRowHeader(1, r))
		n, err := coder.DecodeVarInt(r)
		return provided{n}, err
	}, nil
}

func encodeCoded(c coded) []byte { return []byte{c.n} }
func decodeCoded(b []byte) coded { return coded{b[0]} }

// This runs after the vars below are set, as it does in a user's program.
func init() {
	beam.RegisterCoder(reflect.TypeFor[coded](), encodeCoded, decodeCoded)
	beam.RegisterSchemaProvider(reflect.TypeFor[provided](), provider{})
}

// emitting declares a ParDo that gives v, and returns the func that sends that through Beam's coder and prints it.
func emitting[B any](name string, v B) func(beam.Scope) beam.PCollection {
	emit := xfbeam.ParDo(name, xf.Map(func(int) B { return v }))
	return func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, valueText, beam.Reshuffle(s, emit(s, beam.Create(s, 0))))
	}
}

var dropped = map[string]func(beam.Scope) beam.PCollection{
	"private field sum of xfbeam_test.tally": emitting("private", tally{}),
	"[]*xfbeam_test.tally cannot":            emitting("in a slice", []*tally{}),
	"xfbeam_test.deep cannot":                emitting("deep", deep{}),
	"xfbeam_test.keyed cannot":               emitting("in a key", keyed{}),
	"xfbeam_test.embedsTally cannot":         emitting("embedded", embedsTally{}),
	"private field count":                    emitting("embedded number", embedsNumber{count: 1}),
	"of big.Int":                             emitting("big", holdsBig{}),
	"private field n of xfbeam_test.coded":   emitting("coder in a struct", holdsCoded{}),
	"table.Row cannot":                       emitting("row", table.Row{}),
	"xfbeam_test.tallies cannot":             emitting("in an array", tallies{}),
	"JSON, which leaves out the field N":     emitting("omitted", omitted{}),
	"JSON, which loses the type":             emitting("anything", anything{}),
	"embeds leave out its other fields":      emitting("stamped", stamped{}),
}

var takesTallies = xfbeam.ParDo("takes tallies", xf.Map(func(t tally) int { return t.sum }))

func TestTypesThatBeamWouldCutAreRefused(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	for phrase, build := range dropped {
		says(t, panicOf(func() { build(s) }), "xfbeam.ParDo", phrase)
	}
	says(t, panicOf(func() { takesTallies(s, beam.Create(s, tally{})) }), "private field sum", "export the field", "RegisterSchemaProvider")
}

var (
	noon    = time.Date(2026, 1, 31, 12, 0, 0, 1, time.FixedZone("", 5*3600+1800))
	carried = []func(beam.Scope) beam.PCollection{
		emitting("time", noon),
		emitting("coder", []coded{{7}}),
		emitting("provider", provided{8}),
		emitting("whole", whole{base: base{1}, At: noon, Own: []provided{{2}}, Bytes: []byte{0xff}}),
		emitting("methods", bigs{big.NewInt(9)}),
		emitting("recursive", tree{"a": {"b": nil}}),
		emitting("protocol buffer", durationpb.New(3*time.Second)),
	}
)

func TestTypesThatBeamCarriesWholePass(t *testing.T) {
	equal(t, must(lines(t, func(s beam.Scope) beam.PCollection {
		var all []beam.PCollection
		for _, build := range carried {
			all = append(all, build(s))
		}
		return beam.Flatten(s, all...)
	})), []string{noon.String(), "[9]", "[{7}]", "map[a:map[b:map[]]]", "seconds:3", "{8}", fmt.Sprintf("{{1} %v [{2}] [255] {}}", noon)})
}

var changed = map[string]func(beam.Scope) beam.PCollection{
	`"caf\xe9" is not UTF-8`:           emitting("string", "caf\xe9"),
	`"caf\xe8" is not UTF-8`:           emitting("named string", []caption{"tea", "caf\xe8"}),
	`field ByKey: "\xe7" is not UTF-8`: emitting("deep string", texts{map[string][]*string{"k": {nil, new("\xe7")}}}),
	`"\xe6" is not UTF-8`:              emitting("deep key", tree{"a": {"\xe6": nil}}),
	"+00:19:32 has seconds":            emitting("old time", whole{At: noon.In(time.FixedZone("AMT", 19*60+32))}),
}

var joinedLines = xfbeam.FoldByKey("joined lines", readLines, xf.Map(same), func(string) int { return 1 }, rf.Join(" "))

func TestValuesThatBeamWouldChangeAreRefused(t *testing.T) {
	for phrase, build := range changed {
		_, err := lines(t, build)
		says(t, err, phrase)
	}
	_, err := lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, must(joinedLines(t.Context(), s, latinFile(t))))
	})
	says(t, err, `key 1: "tea caf\xe9 caf\xe8" is not UTF-8`, "[]byte")
}

var (
	tallied = rf.New(func() tally { return tally{} }, func(t tally, s sale) tally { return tally{s.City, t.sum + s.Amount} }).
		WithCombine(func(a, b tally) tally { return tally{b.City, a.sum + b.sum} })
	tallyJob    = xfbeam.Fold("tally", readSales, notSeven, tallied)
	tallyByCity = xfbeam.FoldByKey("tally by city", readSales, notSeven, city, tallied)
	baseByCity  = xfbeam.FoldByKey("finished tally", readSales, notSeven, city, rf.Finish(tallied, func(t tally) base { return base{t.sum} }))
)

func TestAStateKeepsItsPrivateFieldsAndAResultMayHaveNone(t *testing.T) {
	files := writeSales(t, 3, func(file int) string { return fmt.Sprintf("Oslo,%d\n", file+1) })
	equal(t, must(tallyJob.Run(t.Context(), "prism", files, t.TempDir())).sum, 6)
	_, s := beam.NewPipelineWithRoot()
	_, err := tallyByCity(t.Context(), s, files)
	says(t, err, "xfbeam.FoldByKey: tally by city", "private field sum")
	equal(t, must(lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, must(baseByCity(t.Context(), s, files)))
	})), []string{"Oslo {6}"})
}
