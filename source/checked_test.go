package source_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func ExampleChecked() {
	type order struct{ Amount int }
	orders := source.Checked(table.Structs[order](source.Text("city,amount\nOslo,3\nLima,-1\nPune\nRiga,4\n")), func(o order) error {
		if o.Amount < 0 {
			return errors.New("the amount is negative")
		}
		return nil
	})
	for order := range orders.MustSeq() {
		if order.Err != nil {
			fmt.Println("bad:", order.Err.Line, order.Err.Record)
		} else {
			fmt.Println("good:", order.Value)
		}
	}
	// Output:
	// good: {3}
	// bad: 3 Lima,-1
	// bad: 4 Pune
	// good: {4}
}

type numbered struct{ N int }

var errSeventh = errors.New("a multiple of 7")

func notSeventh(r numbered) error { return lo.Ternary(r.N%7 == 0, errSeventh, nil) }

// outcomes returns the elements of a Checked as text: the value, or else the place.
func outcomes[T any](src source.Source[source.Result[T]]) source.Source[string] {
	return source.Through(src, xf.Map(func(r source.Result[T]) string {
		if r.Err != nil {
			return fmt.Sprintf("%s:%d %s %v", filepath.Base(r.Err.Name), r.Err.Line, r.Err.Record, errors.Is(r.Err, errSeventh))
		}
		return fmt.Sprint(r.Value)
	}))
}

// A badFormat has records of which every 11th cannot be read.
type badFormat struct {
	head, tail, end string
	record          func(n string) string
	read            func(source.Input) source.Source[numbered]
}

var badFormats = map[string]badFormat{
	"Structs": {"n,note\n", "", "\n", func(n string) string { return n + ",some text" }, func(in source.Input) source.Source[numbered] { return table.Structs[numbered](in) }},
	"Rows": {"n,note\n", "", "\n", func(n string) string { return n + ",some text" }, func(in source.Input) source.Source[numbered] {
		return source.Through(table.Rows(in, table.Require("n")), xf.TryMap(table.Decode[numbered]))
	}},
	"JSONLines": {"\n", "", "\n", func(n string) string { return `{"n":` + n + "}" }, func(in source.Input) source.Source[numbered] { return source.JSONLines[numbered](in) }},
	"JSONArray": {"[\n", "]", ",\n", func(n string) string { return `{"n":` + n + "}" }, func(in source.Input) source.Source[numbered] { return source.JSONArray[numbered](in) }},
}

func (f badFormat) file(name string, count int) (text string, want []string) {
	var records []string
	for n := 1; n <= count; n++ {
		record := f.record(lo.Ternary(n%11 == 0, "\"\xff\"", strconv.Itoa(n)))
		if records = append(records, record); n%11 == 0 || n%7 == 0 {
			want = append(want, fmt.Sprintf("%s:%d %s %v", name, n+1, record, n%11 != 0))
		} else {
			want = append(want, fmt.Sprint(numbered{n}))
		}
	}
	return f.head + strings.Join(records, f.end) + f.tail, want
}

func TestCheckedGivesEveryRecordInOrder(t *testing.T) {
	for name, format := range badFormats {
		t.Run(name, func(t *testing.T) {
			dir, count := t.TempDir(), testkit.Size(60_000, 12_000)
			text, plain := format.file("a", count)
			_, gzipped := format.file("b.gz", count)
			_, remote := format.file("c", count)
			testkit.NoError(t, errors.Join(os.WriteFile(dir+"/a", []byte(text), 0o666), os.WriteFile(dir+"/b.gz", []byte(testkit.Gzip(text)), 0o666)))
			var s store
			all := source.Concat(source.Files(dir+"/*", format.read), source.Of(numbered{14}), source.ReadEach(source.Of(s.object("c", text)), format.read))
			all = source.WithContext(t.Context(), source.Catch(all, func(err error) error { return err }))
			want := slices.Concat(plain, gzipped, []string{".:0  true"}, remote)
			for driver, run := range drivers(context.Background(), outcomes(source.Checked(all, notSeventh))) {
				if got := testkit.Must(run()); !slices.Equal(got, want) {
					testkit.Equal(t, got, want)
					t.Fatal(driver)
				}
			}
			// With no context to poll, a cursor's elements are taken in batches.
			testkit.Equal(t, testkit.Must(source.Collect(outcomes(source.Checked(format.read(source.File(dir+"/a")), notSeventh)))), plain)

			text, want = format.file("text", 24)
			testkit.NoError(t, xftest.CheckSource(outcomes(source.Checked(source.Concat(format.read(source.Text(text)), format.read(source.Text(text))), notSeventh)), slices.Concat(want, want)))
		})
	}
}

func TestCheckedLines(t *testing.T) {
	lines := source.Lines(source.Text("a\ntoo long\nb\n"), source.MaxLineBytes(3))
	got := testkit.Must(source.Collect(source.Checked(lines, nil)))
	testkit.Equal(t, []any{len(got), got[0].Value, got[1].Err.Line, got[2].Value, got[2].Err == nil}, []any{3, "a", 2, "b", true})
}

func TestCheckedWithNoPositionHasJustTheCause(t *testing.T) {
	text, _ := badFormats["Structs"].file("text", 10)
	rows := table.Structs[numbered](source.Text(text))
	for name, src := range map[string]source.Source[numbered]{
		"a slice":            source.Of(numbered{7}, numbered{8}),
		"a stage that holds": source.Through(rows, xf.CompPull(xf.PartitionAll[numbered](2), xf.Map(lo.FirstOrEmpty[numbered]))),
		"one with no flush":  source.Through(rows, xf.DropLast[numbered](1)),
		"a merge":            merge.Interleave(rows),
		"a cursor on a push": source.New(func() (source.Cursor[numbered], error) {
			return source.FromPush(xf.Eduction(rows, xf.Identity[numbered]())).Pull(), nil
		}),
	} {
		got := testkit.Must(source.Collect(source.Checked(src, notSeventh)))
		if bad, at, _ := lo.FindIndexOf(got, func(r source.Result[numbered]) bool { return r.Err != nil }); at == len(got)-1 || bad.Value.N != 7 || bad.Err.Line != 0 || bad.Err.Error() != errSeventh.Error() {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatEndsARunOfChecked(t *testing.T) {
	text, _ := badFormats["Structs"].file("text", 30)
	rows := func(opts ...table.Option) source.Source[numbered] {
		return table.Structs[numbered](source.Text(text), opts...)
	}
	failure := errors.New("enough")
	count := func(src source.Source[numbered]) (int, error) {
		return rf.Reduce(source.Checked(src, nil), rf.Count[source.Result[numbered]]())
	}
	testkit.Equal(t, testkit.Must(count(rows(table.OnError(func(*source.Error) error { return nil })))), 30)
	testkit.Is(t, testkit.Err(count(rows(table.OnError(func(*source.Error) error { return failure })))), failure, "text:12: ")
	testkit.Says(t, testkit.Err(count(rows(table.Require("other")))), `no column "other"`)
	testkit.Is(t, testkit.Err(count(source.Through(rows(), xf.Check(notSeventh)))), errSeventh, "text:8: ")
	// To skip a bad row behind a merge would give later ones the wrong partner.
	testkit.Says(t, testkit.Err(count(merge.Lockstep(func(a, _ numbered) numbered { return a }, rows(), rows()))), "text:12: ")

	_, err := rf.Reduce(source.Checked(source.Catch(rows(), func(error) error { return nil }), nil), rf.Each(func(r source.Result[numbered]) error {
		return lo.Ternary(r.Err != nil, failure, nil)
	}))
	testkit.Is(t, err, failure, "text:12: ")
}

func TestCheckedKeepsThePartnersOfAMerge(t *testing.T) {
	checked := func(text string) source.Source[source.Result[numbered]] {
		return source.Checked(table.Structs[numbered](source.Text(text)), nil)
	}
	sums := merge.Lockstep(func(a, b source.Result[numbered]) source.Result[numbered] {
		return source.Result[numbered]{Value: numbered{a.Value.N + b.Value.N}, Err: lo.CoalesceOrEmpty(a.Err, b.Err)}
	}, checked("n\n1\nx\n3\n"), checked("n\n10\n20\n30\n"))
	gives(t, outcomes(sums), "{11}", "text:3 x false", "{33}")
}
