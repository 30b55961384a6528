package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// eachRecord reads a file with encoding/csv at its fastest.
func eachRecord(path string, comma rune, visit func(isHeader bool, record []string) error) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	r := csv.NewReader(bufio.NewReaderSize(file, 64<<10))
	r.Comma, r.ReuseRecord = comma, true
	for isHeader := true; ; isHeader = false {
		record, err := r.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(isHeader, record); err != nil {
			return err
		}
	}
}

// groupRecords adds each record to the S of its key, and reports those.
func groupRecords[S any](path string, out io.Writer, comma rune, keyColumn int, add func(*S, []string) error, columns func(*S) string) error {
	groups := map[string]*S{}
	err := eachRecord(path, comma, func(isHeader bool, record []string) error {
		if isHeader {
			return nil
		}
		group := groups[record[keyColumn]]
		if group == nil {
			group = new(S)
			groups[strings.Clone(record[keyColumn])] = group
		}
		return add(group, record)
	})
	return errors.Join(err, report(out, groups, columns))
}

const cityColumn, amountColumn = 2, 5

func cityByCSV(path string, out io.Writer) error {
	return groupRecords(path, out, ',', cityColumn, func(sum *int, record []string) error {
		amount, err := strconv.Atoi(record[amountColumn])
		*sum += amount
		return err
	}, func(sum *int) string { return fmt.Sprint(*sum) })
}

func stationsByCSV(path string, out io.Writer) error {
	type stats struct{ min, sum, max, n float64 }
	return groupRecords(path, out, ';', 0, func(s *stats, record []string) error {
		temp, err := strconv.ParseFloat(record[1], 64)
		if s.n == 0 {
			s.min, s.max = temp, temp
		}
		*s = stats{min(s.min, temp), s.sum + temp, max(s.max, temp), s.n + 1}
		return err
	}, func(s *stats) string { return fmt.Sprint(s.min, ",", s.sum/s.n, ",", s.max) })
}

func manyKeysByCSV(path string, out io.Writer) error {
	type totals struct {
		v1    int
		v3, n float64
	}
	return groupRecords(path, out, ',', 2, func(t *totals, record []string) error {
		v1, err1 := strconv.Atoi(record[6])
		v3, err3 := strconv.ParseFloat(record[8], 64)
		*t = totals{t.v1 + v1, t.v3 + v3, t.n + 1}
		return errors.Join(err1, err3)
	}, func(t *totals) string { return fmt.Sprint(t.v1, ",", t.v3/t.n) })
}

func filterByCSV(path string, out io.Writer) error {
	w := csv.NewWriter(out)
	err := eachRecord(path, ',', func(isHeader bool, record []string) error {
		if amount, err := strconv.Atoi(record[amountColumn]); isHeader || err == nil && amount >= 5000 {
			return w.Write(record)
		}
		return nil
	})
	w.Flush()
	return errors.Join(err, w.Error())
}
