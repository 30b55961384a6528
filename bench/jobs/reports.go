package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// report writes a line for each key, with the values that columns gives.
func report[V any](out io.Writer, results map[string]V, columns func(V) string) error {
	for key, result := range results {
		if _, err := io.WriteString(out, key+","+columns(result)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

type citySale struct {
	City   string `csv:"city"`
	Amount int    `csv:"amount"`
}

func cityByStructs(path string, out io.Writer) error {
	return sumByCity(path, xf.Identity[citySale](), out)
}

func cityMeasured(path string, out io.Writer) error {
	return sumByCity(path, xf.Measure(new(xf.Meter), xf.Identity[citySale]()), out)
}

// cityChecked is cityByStructs with the bad rows set aside, of which there are none.
func cityChecked(path string, out io.Writer) error {
	type result = source.Result[citySale]
	sales := source.Checked(table.Structs[citySale](source.File(path)), func(s citySale) error {
		if s.Amount < 0 {
			return errors.New("the amount is negative")
		}
		return nil
	})
	sums := rf.GroupBy(func(r result) string { return r.Value.City }, rf.SumBy(func(r result) int { return r.Value.Amount }))
	both, err := xf.Fold(context.Background(), sales, xf.Identity[result](), rf.Partition(func(r result) bool { return r.Err == nil }, sums, rf.Count[result]()))
	if err != nil {
		return err
	}
	return report(out, both.A, func(sum int) string { return fmt.Sprint(sum) })
}

func sumByCity(path string, stages xf.Transducer[citySale, citySale], out io.Writer) error {
	sums, err := xf.Fold(context.Background(), table.Structs[citySale](source.File(path)), stages,
		rf.GroupBy(func(s citySale) string { return s.City }, rf.SumBy(func(s citySale) int { return s.Amount })))
	if err != nil {
		return err
	}
	return report(out, sums, func(sum int) string { return fmt.Sprint(sum) })
}

func cityByRows(path string, out io.Writer) error {
	type sale struct {
		city   string
		amount int64
	}
	parse := xf.TryMap(func(row table.Row) (sale, error) {
		amount, err := row.Int("amount")
		return sale{row.Get("city"), amount}, err
	})
	sums, err := xf.Fold(context.Background(), table.Rows(source.File(path), table.ShareBlocks()), parse,
		rf.GroupBy(func(s sale) string { return s.city }, rf.SumBy(func(s sale) int64 { return s.amount })))
	if err != nil {
		return err
	}
	return report(out, sums, func(sum int64) string { return fmt.Sprint(sum) })
}

func stations(path string, out io.Writer) error {
	type reading struct {
		Station string
		Temp    float64
	}
	stats, err := xf.Fold(context.Background(), table.Structs[reading](source.File(path)), xf.Identity[reading](),
		rf.GroupBy(func(r reading) string { return r.Station }, rf.On(func(r reading) float64 { return r.Temp }, rf.Stats[float64]())))
	if err != nil {
		return err
	}
	return report(out, stats, func(s rf.Summary[float64]) string { return fmt.Sprint(s.Min, ",", s.Mean, ",", s.Max) })
}

func manyKeys(path string, out io.Writer) error {
	type row struct {
		ID3 string
		V1  int
		V3  float64
	}
	type totals struct {
		v1 int
		v3 float64
	}
	results, err := xf.Fold(context.Background(), table.Structs[row](source.File(path)), xf.Identity[row](),
		rf.GroupBy(func(r row) string { return r.ID3 }, rf.Struct(
			rf.Field(func(t *totals) *int { return &t.v1 }, rf.SumBy(func(r row) int { return r.V1 })),
			rf.Field(func(t *totals) *float64 { return &t.v3 }, rf.On(func(r row) float64 { return r.V3 }, rf.Mean[float64]())),
		)))
	if err != nil {
		return err
	}
	return report(out, results, func(t totals) string { return fmt.Sprint(t.v1, ",", t.v3) })
}

func filter(path string, out io.Writer) error {
	large := xf.Keep(func(row table.Row) (table.Row, bool) {
		amount, err := row.Int("amount")
		return row, err == nil && amount >= 5000
	})
	_, err := xf.Fold(context.Background(), table.Rows(source.File(path)), large, table.Write(out))
	return err
}
