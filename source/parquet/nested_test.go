package parquet_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

type item struct {
	Name  string
	Count *int
	Flags []bool
}

type nested struct {
	Grid   [][]int
	Items  []item
	Maybe  []*item
	Only   []struct{ N int }
	Labels map[string]string
	Index  map[int][]item
	Deep   []map[string]map[string]*float64
	Owner  *struct{ Item *item }
}

// some returns nil, an empty slice, or up to three values.
func some[V any](r *rand.Rand, value func() V) []V {
	n := r.IntN(5) - 1
	if n < 0 {
		return nil
	}
	all := []V{}
	for range n {
		all = append(all, value())
	}
	return all
}

func someMap[K comparable, V any](r *rand.Rand, key func() K, value func() V) (m map[K]V) {
	keys := some(r, key)
	if keys != nil {
		m = map[K]V{}
	}
	for _, k := range keys {
		m[k] = value()
	}
	return m
}

func maybe[V any](r *rand.Rand, v V) *V { return []*V{nil, &v, &v}[r.IntN(3)] }

func randomNested(n int) []nested {
	r, rows := rand.New(rand.NewPCG(1, 2)), make([]nested, n)
	number := func() int { return r.IntN(1000) - 500 }
	word := func() string { return fmt.Sprint("é", number()) }
	anItem := func() item { return item{word(), maybe(r, number()), some(r, func() bool { return number() > 0 })} }
	for i := range rows {
		rows[i] = nested{
			some(r, func() []int { return some(r, number) }), some(r, anItem), some(r, func() *item { return maybe(r, anItem()) }),
			some(r, func() struct{ N int } { return struct{ N int }{number()} }),
			someMap(r, word, word), someMap(r, number, func() []item { return some(r, anItem) }),
			some(r, func() map[string]map[string]*float64 {
				return someMap(r, word, func() map[string]*float64 { return someMap(r, word, func() *float64 { return maybe(r, r.Float64()) }) })
			}),
			maybe(r, struct{ Item *item }{maybe(r, anItem())}),
		}
	}
	return rows
}

func asJSON[T any](v T) string { return string(must(json.Marshal(v))) }

func TestNestedValuesToAndFromDuckDB(t *testing.T) {
	want := randomNested(5000)
	ours := saved(t, must(written(want...)))
	must(0, xftest.CheckSource(parquet.Structs[nested](source.Text(must(written(want[:20]...)))), want[:20]))
	equal(t, asJSON(must(read[nested](source.File(ours)))), asJSON(want))

	asText, theirs := filepath.Join(t.TempDir(), "out.json"), filepath.Join(t.TempDir(), "out.parquet")
	duckdb(t, fmt.Sprintf("COPY (FROM '%s') TO '%s' (ARRAY)", ours, asText))
	var seen []nested
	must(0, json.Unmarshal(must(os.ReadFile(asText)), &seen))
	equal(t, asJSON(seen), asJSON(want))
	for _, version := range []string{"V1", "V2"} {
		duckdb(t, fmt.Sprintf("COPY (FROM '%s') TO '%s' (ROW_GROUP_SIZE 2048, PARQUET_VERSION %s)", ours, theirs, version))
		got := must(xf.Fold(t.Context(), parquet.Structs[nested](source.File(theirs)), xf.Identity[nested](), rf.Collect[nested]()))
		equal(t, asJSON(got), asJSON(want))
	}
}

// legacy returns a file of one column V, in which each slice is a bare repeated field, and the elements with the given names have those types.
func legacy[V any](v V, types map[string]deprecated.ConvertedType) source.Input {
	var file strings.Builder
	must(0, pq.Write(&file, []struct{ V V }{{v}, {}, {v}}))
	return source.Text(withFooter(file.String(), func(m *format.FileMetaData) {
		for i, e := range m.Schema {
			if converted, ok := types[e.Name]; ok {
				m.Schema[i].ConvertedType = thrift.New(converted)
			}
		}
	}))
}

func readsLegacy[V any](t *testing.T, in source.Input, want, empty V) {
	t.Helper()
	holds(t, in, []struct{ V V }{{want}, {empty}, {want}}...)
}

// These are the layouts in the rules for backward compatibility of Parquet's LogicalTypes.md.
func TestLegacyListsAndMaps(t *testing.T) {
	type one struct{ N int }
	type pair struct{ Key, Value int }
	type array[E any] struct {
		Elems []E `parquet:"array"`
	}
	type tuple struct {
		Elems []one `parquet:"V_tuple"`
	}
	ints, ones, pairs := []int{5, 6}, []one{{5}, {6}}, []pair{{1, 2}, {3, 4}}
	list := map[string]deprecated.ConvertedType{"V": deprecated.List}

	readsLegacy(t, legacy(ints, nil), ints, []int{})
	readsLegacy(t, legacy(ones, nil), ones, []one{})
	readsLegacy(t, legacy(struct{ Element []int }{ints}, list), ints, []int{})
	readsLegacy(t, legacy(struct{ Element []pair }{pairs}, list), pairs, []pair{})
	readsLegacy(t, legacy(array[one]{ones}, list), ones, []one{})
	readsLegacy(t, legacy(tuple{ones}, list), ones, []one{})
	readsLegacy(t, legacy(struct{ Bag []one }{ones}, list), ints, []int{}) // as Hive names it
	readsLegacy(t, legacy(array[array[int]]{[]array[int]{{ints}, {}, {ints[:1]}}}, map[string]deprecated.ConvertedType{"V": deprecated.List, "array": deprecated.List}),
		[][]int{{5, 6}, {}, {5}}, [][]int{})
	for _, types := range []map[string]deprecated.ConvertedType{{"V": deprecated.Map}, {"V": deprecated.MapKeyValue}, {"Map": deprecated.MapKeyValue}} {
		readsLegacy(t, legacy(struct{ Map []pair }{pairs}, types), map[int]int{1: 2, 3: 4}, map[int]int{})
		readsLegacy(t, legacy(struct{ Map []pair }{pairs}, types), pairs, []pair{})
	}
}

func TestKeysThatAreWrittenAlikeAreRefused(t *testing.T) {
	now := time.Unix(0, 0)
	_, err := written(struct{ M map[time.Time]int }{map[time.Time]int{now.UTC(): 1, now.In(time.FixedZone("", 3600)): 2}})
	says(t, err, "two keys of a map are written alike")
}
