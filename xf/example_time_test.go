package xf_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A running balance for each account. A Scan over a map of balances would be wrong,
// since every run of the stage would start with that same map.
func ExampleByKey() {
	type entry struct {
		Account string
		Amount  int
		Balance int `csv:"-"`
	}
	entries := table.Structs[entry](source.Text("account,amount\nann,100\nbob,50\nann,-30\nbob,5\n"))
	balance := xf.Scan(entry{}, func(before, e entry) entry {
		e.Balance = before.Balance + e.Amount
		return e
	})
	fmt.Println(xf.Into(entries, xf.ByKey(func(e entry) string { return e.Account }, balance)))
	// Output: [{ann 100 100} {bob 50 50} {ann -30 70} {bob 5 55}] <nil>
}

// The change from the row before, for each account. An account's first row has none.
func ExampleByKey_change() {
	type reading struct {
		Account string
		Balance int
	}
	readings := table.Structs[reading](source.Text("account,balance\nann,100\nbob,50\nann,70\nbob,55\nann,90\n"))
	change := xf.Comp(xf.Window[reading](2, 1), xf.Map(func(two []reading) string {
		return fmt.Sprintf("%s%+d", two[1].Account, two[1].Balance-two[0].Balance)
	}))
	fmt.Println(xf.Into(readings, xf.ByKey(func(r reading) string { return r.Account }, change)))
	// Output: [ann-30 bob+5 ann+20] <nil>
}

func ExampleSortFunc() {
	byLength := xf.SortFunc(func(a, b string) int { return len(a) - len(b) })
	fmt.Println(xf.Into(source.Of("pear", "banana", "fig", "kiwi"), byLength))
	// Output: [fig pear kiwi banana] <nil>
}

func ExampleReorder() {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	dropLate := func(seconds int64) error {
		fmt.Println("late:", seconds)
		return nil
	}
	fmt.Println(xf.Into(source.Of[int64](12, 10, 11, 30, 14, 27), xf.Reorder(at, 5*time.Second, dropLate)))
	// Output:
	// late: 14
	// [10 11 12 27 30] <nil>
}

// The requests for each page, in windows of two minutes that begin each minute.
func ExampleTimeWindows() {
	type request struct {
		At   time.Time
		Page string
	}
	requests := table.Structs[request](source.Text(`at,page
2026-03-02T09:00:10Z,/home
2026-03-02T09:01:20Z,/cart
2026-03-02T09:01:50Z,/home
`))
	byPage := rf.Groups(func(r request) string { return r.Page }, rf.Count[request]())
	windows, err := xf.Into(requests, xf.TimeWindows(func(r request) time.Time { return r.At }, 2*time.Minute, time.Minute, byPage))
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range windows {
		fmt.Println(w.Start.Format(time.TimeOnly), w.End.Format(time.TimeOnly), w.Value)
	}
	// Output:
	// 08:59:00 09:01:00 [{/home 1}]
	// 09:00:00 09:02:00 [{/home 2} {/cart 1}]
	// 09:01:00 09:03:00 [{/cart 1} {/home 1}]
}

// On a channel that goes quiet, a window waits for the next element. A heartbeat
// is an element that only carries a time, and that the reducer does not count.
func ExampleTimeWindows_heartbeat() {
	type event struct {
		At        time.Time
		Heartbeat bool
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	events := make(chan event, 2)
	start := time.Now()
	events <- event{At: start}
	events <- event{At: start}
	go func() {
		for now := range time.Tick(10 * time.Millisecond) {
			select {
			case events <- event{At: now, Heartbeat: true}:
			case <-ctx.Done():
				return
			}
		}
	}()

	at := func(e event) time.Time { return e.At }
	count := xf.Before(xf.Remove(func(e event) bool { return e.Heartbeat }), rf.Count[event]())
	windows := xf.Comp(
		xf.Reorder(at, 20*time.Millisecond, nil), // since a heartbeat can overtake an event
		xf.TimeWindows(at, 50*time.Millisecond, 50*time.Millisecond, count),
	)
	first, err := xf.Transduce(source.Chan(ctx, events), windows, rf.First[xf.Span[int]]())
	fmt.Println(first.Value, err)
	// Output: 2 <nil>
}

// Under Fold, all cores parse the file, and the stages with state get its elements in order.
func ExampleSessions() {
	type click struct {
		User string    `json:"user"`
		At   time.Time `json:"at"`
	}
	type visit = lo.Entry[string, xf.Span[int]]
	clicks := source.JSONLines[click](source.Text(`{"user":"ann","at":"2026-03-02T09:00:00Z"}
{"user":"bob","at":"2026-03-02T09:10:30Z"}
{"user":"ann","at":"2026-03-02T09:10:00Z"}
{"user":"ann","at":"2026-03-02T11:00:00Z"}
`))
	user, at := func(c click) string { return c.User }, func(c click) time.Time { return c.At }
	sessions := xf.Comp(xf.Reorder(at, time.Minute, nil), xf.Sessions(user, at, 30*time.Minute, rf.Count[click]()))
	visits, err := xf.Fold(context.Background(), clicks, xf.Identity[click](), rf.InOrder(xf.Before(sessions, rf.Collect[visit]())))
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range visits {
		fmt.Println(v.Key, v.Value.Start.Format(time.TimeOnly), v.Value.End.Format(time.TimeOnly), v.Value.Value)
	}
	// Output:
	// ann 09:00:00 09:40:00 2
	// bob 09:10:30 09:40:30 1
	// ann 11:00:00 11:30:00 1
}
