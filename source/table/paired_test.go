package table_test

import (
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestARowOfNullsDoesNotShiftAZip(t *testing.T) {
	type names = source.Source[string]
	numbers := source.Of("1", "2", "3")
	zips := map[string]func(names) ([]string, error){
		"Lockstep": func(src names) ([]string, error) {
			return source.Collect(merge.Lockstep(func(a, b string) string { return a + b }, src, numbers))
		},
		"Zip": func(src names) ([]string, error) {
			return xf.Into(merge.Zip(numbers, source.Concat(src)), xf.Map(func(p lo.Tuple2[string, string]) string { return p.B + p.A }))
		},
		"ZipLongest": func(src names) ([]string, error) {
			pushed := source.FromPush(xf.Eduction(src, xf.Identity[string]()))
			return xf.Into(merge.ZipLongest(pushed, numbers), xf.Map(func(p merge.Pair[string, string]) string { return p.Left + p.Right }))
		},
	}
	readers := map[string]func(string, ...table.Option) names{
		"Rows": func(text string, opts ...table.Option) names {
			return source.Through(table.Rows(source.Text(text), opts...), xf.Map(func(r table.Row) string { return r.Get("a") }))
		},
		"Structs": func(text string, opts ...table.Option) names {
			return source.Through(table.Structs[struct{ A string }](source.Text(text), opts...), xf.Map(func(s struct{ A string }) string { return s.A }))
		},
	}
	skip := table.OnError(func(*source.Error) error { return nil })
	for reader, read := range readers {
		for name, zip := range zips {
			t.Log(reader, name)
			const text = "a,b\nx,1\n,\ny,2\n"
			testkit.Says(t, testkit.Err(zip(read(text, skip))), "text:3: ", "the option KeepEmptyRows", "SkipEmptyRows")
			testkit.Says(t, testkit.Err(zip(read("a;b\r\n;\r\n\r\nx;1\r\n"))), "text:2: ", "KeepEmptyRows")
			testkit.Says(t, testkit.Err(zip(source.Concat(read("a,b\nx,1\n,\n"), read("a,b\ny,2\n")))), "text:3: ", "KeepEmptyRows")
			testkit.Equal(t, testkit.Must(zip(read(text, table.KeepEmptyRows()))), []string{"x1", "2", "y3"})
			for _, src := range []names{
				read(text+"z,3\n", table.SkipEmptyRows()), read("a,b\nx,1\n\ny,2\nz,3\n,\n,\n"), read("a,b\nx,1\ny,2\nz,3\n,\nTotal,6\n", table.SkipFooter(1)),
			} {
				testkit.Equal(t, testkit.Must(zip(src)), []string{"x1", "y2", "z3"})
			}
		}
		gapped := read("a,b\nx,1\n,\ny,2\n")
		testkit.Says(t, testkit.Err(source.Collect(merge.ZipStrict(gapped, numbers))), "KeepEmptyRows")
		testkit.Equal(t, fmt.Sprint(source.Collect(merge.Interleave(gapped, numbers))), "[x 1 y 2 3] <nil>")
	}
}
