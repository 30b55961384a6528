package table_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func spilled(all ...table.Row) []table.Row {
	same := func(table.Row) (int, error) { return 0, nil }
	return testkit.Must(source.Collect(spill.SortBy(source.Slice(all), same, spill.Memory(1))))
}

func stored(all ...table.Row) []byte {
	acc := rf.Collect[table.Row]().Start()
	for _, row := range all {
		testkit.Must(0, acc.Step(row))
	}
	return testkit.Must(acc.MarshalBinary())
}

func resumed(all ...table.Row) []table.Row {
	return testkit.Must(testkit.Must(rf.Collect[table.Row]().Resume(stored(all...))).Result())
}

// copies returns row, and what comes back from disk and from an accumulator.
func copies(row table.Row) []table.Row {
	return slices.Concat([]table.Row{row}, spilled(row, row), resumed(row, row), resumed(spilled(resumed(row)...)...))
}

func TestAnAmbiguousColumnCannotBeUsed(t *testing.T) {
	const orders, payments = "id,buyer\no-7,b2\n", "buyer,id\nb2,p-4\n"
	order, payment := firstRow(orders), firstRow(payments)
	for _, row := range copies(table.Merge(order, payment)) {
		for _, err := range []error{
			testkit.Panic(func() { row.Get("id") }),
			testkit.Panic(func() { row.Lookup("ID") }),
			testkit.Panic(func() { row.At(0) }),
			testkit.Panic(func() { row.Fields() }),
			testkit.Panic(func() { row.Map() }),
			testkit.Panic(func() { row.With("x", "y").Get("id") }),
			testkit.Panic(func() { table.Merge(row, table.Row{}).Get("id") }),
			testkit.Err(row.Int("id")),
			testkit.Err(row.Float("id")),
			testkit.Err(row.Time("id")),
			testkit.Err(json.Marshal(row)),
			testkit.Err(table.Decode[struct{ ID string }](row)),
			testkit.Err(written([]table.Row{order, row})),
			testkit.Err(written([]table.Row{row}, table.WriteColumns("id"))),
			testkit.Err(rf.Reduce(source.Of(row), rf.WriteJSONLines[table.Row](io.Discard))),
			testkit.Err(xf.Fold(t.Context(), source.Of(order, row, order), xf.Identity[table.Row](), table.Write(io.Discard), xf.Parts(3))),
		} {
			testkit.Says(t, err, `text:2: the column "id" is ambiguous`, `"o-7" and "p-4"`, "Rename", "Overlay")
		}
		testkit.Equal(t, row.String(), `{id:ambiguous("o-7", "p-4") buyer:b2}`)
		testkit.Equal(t, []string{row.Get("buyer"), row.At(1), testkit.Must(table.Decode[struct{ Buyer string }](row)).Buyer}, []string{"b2", "b2", "b2"})
		testkit.Equal(t, testkit.Must(written([]table.Row{row}, table.WriteColumns("buyer"))), "buyer\nb2\n")
		testkit.Equal(t, row.With("id", "7").Fields(), []string{"7", "b2"})
	}

	testkit.Equal(t, table.Overlay(order, payment).Fields(), []string{"p-4", "b2"})
	renamed := firstRow(payments, table.Rename(strings.NewReplacer("id", "payment").Replace))
	testkit.Equal(t, table.Merge(order, renamed).String(), "{id:o-7 buyer:b2 payment:p-4}")
}

func TestMergeComparesValuesAndNotRawText(t *testing.T) {
	a, b := firstRow("k,gap\n\"x\",\n"), firstRow("K;gap\nx;NULL\n", table.Nulls("NULL"))
	testkit.Equal(t, table.Merge(a, b).Fields(), []string{"x", ""})
}

// The model of a row is the set of fields that each column has been given.
func TestMergesAndOverlaysAgreeWithAModel(t *testing.T) {
	type model = map[string]map[string]bool
	random, names := rand.New(rand.NewPCG(3, 4)), []string{"a", "b", "c", "d"}
	var build func(depth int) (table.Row, model)
	build = func(depth int) (table.Row, model) {
		if depth == 0 {
			var header, fields []string
			m := model{}
			for _, i := range random.Perm(len(names))[:random.IntN(len(names))] {
				field := []string{"x", "x", "y", ""}[random.IntN(4)]
				header, fields, m[names[i]] = append(header, names[i]), append(fields, field), map[string]bool{field: true}
			}
			return table.NewRow(header, fields), m
		}
		a, inA := build(random.IntN(depth))
		b, inB := build(random.IntN(depth))
		if random.IntN(3) == 0 {
			maps.Copy(inA, inB)
			return table.Overlay(a, b), inA
		}
		for name, fields := range inB {
			maps.Copy(fields, inA[name])
			inA[name] = fields
		}
		return table.Merge(a, b), inA
	}
	var all []table.Row
	for range 1000 {
		row, want := build(5)
		all = append(all, row)
		testkit.Equal(t, row.Len(), len(want))
		for name, fields := range want {
			if len(fields) > 1 {
				testkit.Says(t, testkit.Err(row.Int(name)), "ambiguous")
			} else if !fields[row.Get(name)] {
				t.Fatalf("got %v, want %v", row, want)
			}
		}
	}
	testkit.Equal(t, fmt.Sprint(spilled(all...)), fmt.Sprint(all))
	testkit.Equal(t, fmt.Sprint(resumed(all...)), fmt.Sprint(all))
}

func TestGetRefusesAColumnThatATableLacks(t *testing.T) {
	order, made := firstRow("id,customer\n1,c2\n"), table.NewRow([]string{"id", "customer"}, []string{"1", "c2"})
	for _, row := range []table.Row{order, made, order.With("x", "y"), table.Merge(order, made), table.Overlay(made, order)} {
		for _, row := range append(spilled(row, row), row) {
			testkit.Says(t, testkit.Panic(func() { row.Get("custmer") }), "table.Row.Get: ", `no column "custmer"; the columns are "id", "customer"`, "Lookup")
			_, ok := row.Lookup("custmer")
			testkit.Equal(t, ok, false)
		}
	}

	var zero table.Row
	unmatched := table.Merge(order, zero)
	for _, row := range []table.Row{
		zero, zero.With("a", "1"), unmatched, unmatched.With("x", "y"), table.Merge(made, unmatched), table.Overlay(zero, order),
		table.Merge(order.With("x", "y"), zero), fromJSON(`{"a":"1"}`), fromJSON(`{"a":1}`), table.Merge(order, fromJSON(`{"a":1}`)),
	} {
		for _, row := range copies(row) {
			testkit.Equal(t, row.Get("name"), "")
		}
	}
	testkit.Equal(t, stored(unmatched), stored(order))
}

func TestANameThatFitsTwoColumnsIsRefused(t *testing.T) {
	row := firstRow("AB,Ab\n1,2\n")
	for _, err := range []error{
		testkit.Panic(func() { row.Get("ab") }),
		testkit.Err(row.Int("ab")),
		testkit.Err(written([]table.Row{row}, table.WriteColumns("ab"))),
	} {
		testkit.Says(t, err, `"ab" could be any of "AB", "Ab"; spell it exactly`)
	}
	testkit.Equal(t, []any{row.Get("AB"), testkit.Must(row.Int("Ab"))}, []any{"1", int64(2)})
}
