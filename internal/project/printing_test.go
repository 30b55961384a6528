package project_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/mmapvec"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

type noInts struct{}

func (noInts) Reduce(func(int) error) error { return nil }

func printsAs(t *testing.T, values map[string]any) {
	t.Helper()
	for want, v := range values {
		testkit.Equal(t, fmt.Sprintf("%v|%+v|%s", v, v, v), want+"|"+want+"|"+want)
	}
}

func TestSourcesPrintTheirNames(t *testing.T) {
	ctx, ch, file := t.Context(), make(chan int), source.File("a.csv")
	of, span := source.Of(1), source.Range(0, 9)
	same := func(v int) int { return v }
	key := func(v int) (int, error) { return v, nil }
	path := testkit.File(t, "in.txt", "a\nb\nc\n")
	vec := testkit.Must(mmapvec.Open(path))
	defer func() { testkit.NoError(t, vec.Close()) }()
	printsAs(t, map[string]any{
		"source.Of":                  of,
		"source.Slice":               source.Slice([]int{1}),
		"source.Range":               source.WithSplit(span, func(int) ([]source.Source[int], error) { return nil, nil }),
		"a part of source.Range":     testkit.Must(span.(rf.Splitter[int]).Split(2))[1],
		"source.Entries":             source.Entries(map[int]int{}),
		"source.Repeat":              source.Repeat(1),
		"source.Iterate":             source.Iterate(1, same),
		"source.FromSeq":             source.FromSeq(slices.Values([]int{1})),
		"source.FromSeq2":            source.FromSeq2(of.All()),
		"source.New":                 source.New(func() (source.Cursor[int], error) { return of.Pull(), nil }),
		"source.Chan":                source.Chan(ctx, ch),
		"source.Batches":             source.Batches(ctx, ch, 1, time.Second),
		"source.Pages":               source.Pages(ctx, func(context.Context, int) ([]int, int, error) { return nil, 0, nil }),
		"source.Lines(a.csv)":        source.Lines(file),
		"source.BorrowedLines(text)": source.BorrowedLines(source.Text("a")),
		"source.JSONLines(a.csv)":    source.JSONLines[int](file),
		"source.JSONArray(a.csv)":    source.JSONArray[int](file),
		"source.Files(*.csv)":        source.Files("*.csv", func(source.Input) source.Source[int] { return of }),
		"table.Rows(a.csv)":          table.Rows(file),
		"table.Structs(text)":        table.Structs[struct{ A int }](source.Text("a")),

		"source.Of > Map > Take(3)":                   source.Through(of, xf.CompPull(xf.Map(same), xf.Take[int](3))),
		"source.Of > Interpose":                       xf.Eduction(of, xf.Interpose(0)),
		"project_test.noInts > Map":                   source.FromPush(xf.Eduction(noInts{}, xf.Map(same))),
		"source.Concat(source.Of, source.Range)":      source.Concat(of, span),
		"source.Until(source.WithContext(source.Of))": source.Until(ctx, source.WithContext(ctx, of)),
		"source.Catch(source.Of)":                     source.Catch(source.WithPush(of, noInts{}), func(err error) error { return err }),
		"source.Batched(source.Of)":                   source.Batched(of, 1, time.Second),
		"source.Concurrent(source.Of)":                source.Concurrent(of, 1, func(context.Context, int) (int, error) { return 0, nil }),
		"merge.Zip(source.Of, source.Range)":          merge.Zip(of, span),
		"merge.Sorted(source.Of, source.Range)":       merge.Sorted(cmp.Compare, of, span),
		"merge.HashJoin(source.Of, source.Range)":     merge.HashJoin(merge.Full, of, span, same, same),
		"spill.Join(source.Of, source.Range)":         spill.Join(merge.Full, of, span, key, key),
		"spill.SortBy(source.Of)":                     spill.SortBy(of, key),

		"mmapvec.Lines(a.csv)":                    mmapvec.Lines("a.csv"),
		"mmapvec.Vec(" + path + ")":               vec,
		"mmapvec.Vec(" + path + ")[1:3].Numbered": testkit.Must(vec.Sub(1, 3)).Numbered(),
		"mmapvec.Vec(" + path + ").Backward":      vec.Backward(),
	})
}

func TestReducersPrintTheirNames(t *testing.T) {
	count, collect := rf.Count[int](), rf.Collect[int]()
	printsAs(t, map[string]any{
		"":                           rf.Reducer[int, int]{},
		"rf.Count":                   count,
		"rf.Frequencies":             rf.Frequencies[int](),
		"rf.CountBy":                 rf.CountBy(strconv.Itoa),
		"rf.MaxBy":                   rf.MaxBy(strconv.Itoa),
		"rf.On(rf.OrElse(rf.First))": rf.On(strconv.Itoa, rf.OrElse(rf.First[string](), "")),
		"rf.Groups(rf.Both(rf.Count, rf.Collect))": rf.Groups(strconv.Itoa, rf.Both(count, collect)),
		"rf.InOrder(xf.Before(Take(2), rf.Count))": rf.InOrder(xf.Before(xf.Take[int](2), count)),
		"rf.Chunked(rf.Count, rf.Collect)":         rf.Chunked(2, count, collect),
		"rf.ToFile(out.json)":                      rf.ToFile("out.json", rf.WriteJSONLines[int]),
		"table.Write":                              table.Write(io.Discard),
	})
}

func TestTheNameOfADeepNestIsCutShort(t *testing.T) {
	for _, name := range []string{"é", "aé"} { // so that one cut falls inside a character
		src := source.Lines(source.File(name + strings.Repeat("é", 300)))
		for range 3 {
			if src = source.Concat(src, src); len(fmt.Sprint(src)) > 500 || !utf8.ValidString(fmt.Sprint(src)) {
				t.Fatalf("got the name %q", src)
			}
		}
	}
}

func TestWithCombineNamesTheReducerThatItWasCalledOn(t *testing.T) {
	add := func(a, b int) int { return a + b }
	sum, negate := rf.New(func() int { return 0 }, add), func(v int) int { return -v }
	testkit.Says(t, testkit.Panic(func() { rf.Finish(sum, negate).WithCombine(add) }), "called on rf.Finish(rf.New)", "before that goes into another reducer")
	testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), source.Range(0, 5), xf.Identity[int](), rf.Finish(sum.WithCombine(add), negate))), -10)
}
