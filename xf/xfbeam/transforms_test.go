//go:build linux

package xfbeam_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

func pairText(key beam.X, value beam.Y) string { return fmt.Sprint(key, " ", value) }
func valueText(value beam.X) string            { return fmt.Sprint(value) }

func init() {
	register.Function2x1(pairText)
	register.Function1x1(valueText)
}

// lines runs a pipeline on prism, and returns the strings that build gives, sorted.
func lines(t *testing.T, build func(beam.Scope) beam.PCollection) ([]string, error) {
	p, s := beam.NewPipelineWithRoot()
	path := filepath.Join(t.TempDir(), "out")
	textio.Write(s, path, build(s))
	if _, err := beam.Run(t.Context(), "prism", p); err != nil {
		return nil, err
	}
	all := strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n")
	slices.Sort(all)
	return all, nil
}

type counts struct{ ByAmount map[int]int }

type history struct {
	First   int
	Amounts []int
}

var (
	histories = rf.On(amount, rf.Struct(
		rf.Field(func(h *history) *int { return &h.First }, rf.First[int]()),
		rf.Field(func(h *history) *[]int { return &h.Amounts }, rf.Collect[int]())))
	historyByCity = xfbeam.FoldByKey("history", readSales, notSeven, city, histories)
	firstByAmount = xfbeam.FoldByKey("first city", readSales, notSeven, amount, rf.On(city, rf.First[string]()))
	statsByCity   = xfbeam.FoldByKey("stats", readSales, notSeven, city, rf.On(amount, rf.Stats[int]()))
	salesByCity   = xfbeam.FoldByKey("sales", readSales, notSeven, city, rf.Collect[sale]())
	countsByCity  = xfbeam.FoldByKey("counts", readSales, notSeven, city, rf.Finish(rf.CountBy(amount), func(m map[int]int) counts { return counts{m} }))
	stopsByCity   = xfbeam.FoldByKey("stops", readSales, xf.TryMap(func(s sale) (sale, error) { return s, rf.ErrStop }), city, rf.Count[sale]())
	dedupedByCity = xfbeam.FoldByKey("deduped", readSales, xf.Dedupe[sale](), city, rf.Count[sale]())
)

func TestFoldByKeyWithManyKeys(t *testing.T) {
	// The last file returns to keys of the first, and to its own after it has shipped them.
	files := writeSales(t, 5, func(file int) string {
		var rows strings.Builder
		for i := range 50_000 + file/4*20_000 {
			fmt.Fprintf(&rows, "city%d,%d\n", (file*50_000+i)%250_000, 100+i)
		}
		fmt.Fprintf(&rows, "city%d,%d\ncity200000,%d\n", file, file, 10+file)
		return rows.String()
	})
	var want []string
	for key, h := range must(xf.Fold(t.Context(), source.Files(files, readSales), notSeven, rf.GroupBy(city, histories))) {
		want = append(want, pairText(key, h))
	}
	slices.Sort(want)
	equal(t, len(want), 250_000)
	got := must(lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, must(historyByCity(t.Context(), s, files)))
	}))
	equal(t, strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func TestFoldByKeyWithResultsOfEachKind(t *testing.T) {
	files := writeSales(t, 3, func(file int) string { return fmt.Sprintf("Oslo,%d\n", file/2*3) })
	got := must(lines(t, func(s beam.Scope) beam.PCollection {
		var all []beam.PCollection
		for _, fold := range []func(context.Context, beam.Scope, string) (beam.PCollection, error){statsByCity, salesByCity, countsByCity} {
			all = append(all, beam.ParDo(s, pairText, beam.Reshuffle(s, must(fold(t.Context(), s, files)))))
		}
		return beam.Flatten(s, all...)
	}))
	equal(t, got, []string{"Oslo [{Oslo 0} {Oslo 0} {Oslo 3}]", "Oslo {3 0 3 1 2}", "Oslo {map[0:2 3:1]}"})
}

func TestFoldByKeyWithStopsAndFailures(t *testing.T) {
	rows := []string{"Oslo,1\nLima,1\nLima,7\n", "Pune,2\nPune,1\n", "Rome,x\n"}
	files := writeSales(t, 3, func(file int) string { return rows[file] })
	run := func(glob string, fold func(s beam.Scope, glob string) beam.PCollection) ([]string, error) {
		return lines(t, func(s beam.Scope) beam.PCollection { return beam.ParDo(s, pairText, fold(s, glob)) })
	}
	firsts := func(s beam.Scope, glob string) beam.PCollection { return must(firstByAmount(t.Context(), s, glob)) }
	equal(t, must(run(strings.TrimSuffix(files, "*"), firsts)), []string{"1 Oslo", "2 Pune"})
	_, err := run(files, firsts)
	says(t, err, "002.csv.gz:2", `is not a whole number`)
	_, err = run(files, func(s beam.Scope, glob string) beam.PCollection {
		return must(stopsByCity(t.Context(), s, strings.TrimSuffix(glob, "*")))
	})
	says(t, err, "cannot stop other workers")

	_, s := beam.NewPipelineWithRoot()
	if _, err := dedupedByCity(t.Context(), s, files); !errors.Is(err, xf.ErrNotParallel) {
		t.Errorf("got %v, want ErrNotParallel", err)
	}
}

type word struct {
	Text   string
	Length int
}

var (
	splitWords = xfbeam.ParDo("words", xf.Comp(
		xf.Mapcat(func(line string) iter.Seq[string] { return strings.FieldsSeq(line) }),
		xf.TryMap(func(text string) (word, error) {
			if text == "bad" {
				return word{}, errors.New("a bad word")
			}
			return word{text, len(text)}, nil
		})))
	statefulParDo = panicOf(func() { xfbeam.ParDo("distinct", xf.Distinct[string]()) })
)

func TestParDo(t *testing.T) {
	run := func(texts ...string) ([]string, error) {
		return lines(t, func(s beam.Scope) beam.PCollection {
			return beam.ParDo(s, valueText, beam.Reshuffle(s, splitWords(s, beam.CreateList(s, texts))))
		})
	}
	equal(t, must(run("to be", "", "or")), []string{"{be 2}", "{or 2}", "{to 2}"})
	_, err := run("good", "bad")
	says(t, err, "a bad word")

	says(t, statefulParDo, "xfbeam.ParDo", "Distinct", "keeps state")
	_, s := beam.NewPipelineWithRoot()
	says(t, panicOf(func() { splitWords(s, beam.Create(s, 1)) }), "takes elements of type string", "has int")
}
