package transduce_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"iter"
	"log"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/it"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// The main job: two files in lockstep, into a database in batches.
func Example() {
	people := table.Rows(source.Text("id,name\n1,Ada\n2,Bo\n3,Cy\n")) // or source.File(path)
	places := table.Rows(source.Text("city\nOslo\nLima\nPune\n"))
	insert := func(batch []table.Row) error {
		_, err := fmt.Println(batch)
		return err
	}

	rows := merge.Lockstep(table.Merge, people, places)
	batches, err := xf.Transduce(rows, xf.PartitionAll[table.Row](2), rf.Each(insert))
	fmt.Println(batches, err)
	// Output:
	// [{id:1 name:Ada city:Oslo} {id:2 name:Bo city:Lima}]
	// [{id:3 name:Cy city:Pune}]
	// 2 <nil>
}

// The top ten URLs by bytes in a gzip log. Memory grows with the distinct URLs,
// and not with the log.
func Example_topURLs() {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(w, "GET /a 100\nGET /b 700\nGET /a 900\nGET /c 5\n"); err != nil || w.Close() != nil {
		log.Fatal("cannot compress")
	}
	lines := source.Lines(source.Reader(&zipped).Gzip()) // or source.File("access.log.gz")

	type hit struct {
		url   string
		bytes int
	}
	parse := xf.TryMap(func(line string) (h hit, err error) {
		_, err = fmt.Sscanf(line, "GET %s %d", &h.url, &h.bytes)
		return h, err
	})
	byURL := rf.GroupBy(func(h hit) string { return h.url }, rf.SumBy(func(h hit) int { return h.bytes }))
	totals, err := xf.Transduce(lines, parse, byURL)
	if err != nil {
		log.Fatal(err)
	}

	byBytes := func(a, b lo.Entry[string, int]) int { return cmp.Compare(a.Value, b.Value) }
	fmt.Println(rf.Reduce(source.Entries(totals), rf.TopK(10, byBytes)))
	// Output: [{/a 1000} {/b 700} {/c 5}] <nil>
}

// Count, mean and maximum for each city. Given a source.File, Fold reads it on
// all cores.
func Example_statsPerCity() {
	type reading struct {
		City    string  `csv:"city"`
		Degrees float64 `csv:"degrees"`
	}
	readings := table.Structs[reading](source.Text("city;degrees\nOslo;4\nLima;19\nOslo;7\n"))

	perCity := rf.GroupBy(
		func(r reading) string { return r.City },
		rf.On(func(r reading) float64 { return r.Degrees }, rf.Stats[float64]()),
	)
	stats, err := xf.Fold(context.Background(), readings, xf.Identity[reading](), perCity)
	if err != nil {
		log.Fatal(err)
	}
	for _, city := range slices.Sorted(maps.Keys(stats)) {
		fmt.Println(city, stats[city].Count, stats[city].Mean, stats[city].Max)
	}
	// Output:
	// Lima 1 19 19
	// Oslo 2 5.5 7
}

// Reconciling two exports that are sorted by id, holding neither.
func Example_reconcile() {
	type payment struct {
		ID    int `csv:"id"`
		Cents int `csv:"cents"`
	}
	ledger := table.Structs[payment](source.Text("id,cents\n8,100\n9,250\n10,70\n"))
	bank := table.Structs[payment](source.Text("ID;Cents\n8;100\n10;75\n11;20\n"))

	id := func(p payment) int { return p.ID }
	differences := xf.Keep(func(p merge.Pair[payment, payment]) (string, bool) {
		switch {
		case !p.HasRight:
			return fmt.Sprint(p.Left.ID, " is not at the bank"), true
		case !p.HasLeft:
			return fmt.Sprint(p.Right.ID, " is not in the ledger"), true
		}
		return fmt.Sprint(p.Left.ID, " differs by ", p.Right.Cents-p.Left.Cents), p.Left != p.Right
	})
	report, err := xf.Transduce(merge.Join(merge.Full, ledger, bank, id, id), differences, rf.Join("\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
	// Output:
	// 9 is not at the bank
	// 10 differs by 5
	// 11 is not in the ledger
}

// Many files, one open at a time, with bad rows set aside and a way to cancel.
func Example_manyFiles() {
	files := fstest.MapFS{ // or os.DirFS
		"jan.csv": {Data: []byte("item,n\nfig,1\npear,lots\n")},
		"feb.csv": {Data: []byte("n;item\n2;fig\n3\n4;plum\n")},
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // or signal.NotifyContext
	defer cancel()

	type sale struct {
		N int `csv:"n"`
	}
	deadLetter := table.OnError(func(e *source.Error) error {
		_, err := fmt.Printf("%s:%d: set aside %q\n", e.Name, e.Line, e.Record)
		return err
	})
	sales := xf.MapcatSource(func(name string) source.Source[sale] {
		return table.Structs[sale](source.FS(files, name), deadLetter)
	})
	total := rf.SumBy(func(s sale) int { return s.N })
	fmt.Println(xf.TransduceContext(ctx, source.Of("jan.csv", "feb.csv"), sales, total))

	cancel()
	fmt.Println(xf.TransduceContext(ctx, source.Of("jan.csv", "feb.csv"), sales, total))
	// Output:
	// jan.csv:3: set aside "pear,lots"
	// feb.csv:3: set aside "3"
	// 7 <nil>
	// 0 context canceled
}

// A stage of your own, which groups events into visits that end at an idle gap.
func Example_idleGap() {
	visits := func(gap time.Duration) xf.Pullable[time.Duration, []time.Duration] {
		return xf.New(func() xf.Machine[time.Duration, []time.Duration] {
			var visit []time.Duration
			return xf.Machine[time.Duration, []time.Duration]{
				Step: func(at time.Duration) (ended []time.Duration, ok bool, err error) {
					if len(visit) > 0 && at-visit[len(visit)-1] > gap {
						ended, visit = visit, nil
					}
					visit = append(visit, at)
					return ended, ended != nil, nil
				},
				Flush: func() ([]time.Duration, bool, error) { return visit, visit != nil, nil },
			}
		}).Named("Visits")
	}

	events := []time.Duration{0, 20 * time.Second, 5 * time.Minute, 6 * time.Minute, time.Hour}
	fmt.Println(xf.Into(source.Slice(events), visits(time.Minute)))
	fmt.Println(xftest.CheckStage(visits(time.Minute), events))
	// Output:
	// [[0s 20s] [5m0s 6m0s] [1h0m0s]] <nil>
	// <nil>
}

// A paged API, of which no more is fetched than is wanted.
func Example_pagedAPI() {
	fetch := func(_ context.Context, offset int) (ids []int, next int, err error) {
		fmt.Println("GET /orders?offset=" + strconv.Itoa(offset))
		if next = offset + 3; next >= 3000 {
			next = 0 // the last page
		}
		return []int{offset, offset + 1, offset + 2}, next, nil
	}
	fmt.Println(xf.Into(source.Pages(context.Background(), fetch), xf.Take[int](4)))
	// Output:
	// GET /orders?offset=0
	// GET /orders?offset=3
	// [0 1 2 3] <nil>
}

// A feed that calls back, with its messages cleaned and stored in batches.
func Example_callbackFeed() {
	subscribe := func(onMessage func(string) error) {
		for _, message := range []string{"up", "up", "down", "up"} {
			if onMessage(message) != nil {
				return
			}
		}
	}
	store := func(batch []string) error {
		_, err := fmt.Println("store", batch)
		return err
	}

	run := xf.Start(xf.Comp(xf.Dedupe[string](), xf.PartitionAll[string](2)), store)
	defer func() { _ = run.Close() }()
	subscribe(run.Step)
	fmt.Println(run.Finish()) // which flushes the last batch
	// Output:
	// store [up down]
	// store [up]
	// <nil>
}

// Handing a source to lo/it and to iter.Pull.
func Example_iterators() {
	lines, failure := source.Lines(source.Text("fig\npear\nfig\n")).Seq()

	fmt.Println(slices.Collect(it.Map(it.Uniq(lines), strings.ToUpper)), failure())

	next, stop := iter.Pull(lines)
	first, _ := next()
	stop() // which closes the file
	fmt.Println(first, failure())
	// Output:
	// [FIG PEAR] <nil>
	// fig <nil>
}
