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

// A tree is easy to walk by recursion, which only a push allows.
type tree struct {
	left, right *tree
	value       int
}

func (t *tree) Reduce(step func(int) error) error {
	if t == nil {
		return nil
	}
	if err := t.left.Reduce(step); err != nil {
		return err
	}
	if err := step(t.value); err != nil {
		return err
	}
	return t.right.Reduce(step)
}

// A treeCursor walks a tree with a stack of its own.
type treeCursor struct {
	next  *tree
	above []*tree
}

func (c *treeCursor) Next() (int, bool, error) {
	for ; c.next != nil; c.next = c.next.left {
		c.above = append(c.above, c.next)
	}
	if len(c.above) == 0 {
		return 0, false, nil
	}
	t := c.above[len(c.above)-1]
	c.next, c.above = t.right, c.above[:len(c.above)-1]
	return t.value, true, nil
}

func (c *treeCursor) Close() error { return nil }

func ExampleWithPush() {
	root := &tree{left: &tree{value: 1}, value: 2, right: &tree{value: 3}}
	pulled := source.New(func() (source.Cursor[int], error) { return &treeCursor{next: root}, nil })
	values := source.WithPush(pulled, root)

	fmt.Println(source.Collect(values)) // by tree.Reduce
	cursor := values.Pull()
	fmt.Println(cursor.Next()) // by treeCursor.Next
	fmt.Println(cursor.Close())
	// Output:
	// [1 2 3] <nil>
	// 1 true <nil>
	// <nil>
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
