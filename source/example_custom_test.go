package source_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleNewContext() {
	// Each run has a ticker of its own, and stops waiting for it when it is cancelled.
	ticks := source.NewContext(func(ctx context.Context) (source.Cursor[time.Time], error) {
		return source.Chan(ctx, time.Tick(time.Millisecond)).Pull(), nil
	})
	fmt.Println(xf.Transduce(ticks, xf.Take[time.Time](3), rf.Count[time.Time]()))
	// Output: 3 <nil>
}

func ExampleWithSplit() {
	// A query for each year can run beside the others.
	years := func(from, to int) source.Source[int] { return source.FromSeq(source.Range(from, to).MustSeq()) }
	all := source.WithSplit(years(2000, 2026), func(n int) ([]source.Source[int], error) {
		if n == 1 {
			return nil, nil // one part: the whole
		}
		return []source.Source[int]{years(2000, 2013), years(2013, 2026)}, nil
	})
	fmt.Println(xf.Fold(context.Background(), all, xf.Identity[int](), rf.Count[int]()))
	// Output: 26 <nil>
}

func ExampleInput_OpenAt() {
	f, size, err := source.Text("data...FOOTER").OpenAt() // or source.File(path)
	if err != nil {
		log.Fatal(err)
	}
	footer, err := io.ReadAll(io.NewSectionReader(f, size-6, 6))
	fmt.Println(string(footer), err, f.Close())
	// Output: FOOTER <nil> <nil>
}

func ExampleBlamer() {
	cursor := source.Lines(source.Text("fine\nodd\n")).Pull()
	for line, ok, _ := cursor.Next(); ok; line, ok, _ = cursor.Next() {
		if line == "odd" {
			fmt.Println(cursor.(source.Blamer).Blame(fmt.Errorf("%q is not allowed", line)))
			break
		}
	}
	fmt.Println(cursor.Close())
	// Output:
	// text:2: "odd" is not allowed
	// <nil>
}
