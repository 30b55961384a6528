package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/jszwec/csvutil"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func BenchmarkCitySum(b *testing.B)  { measure(b, citySum) }
func BenchmarkQuoted(b *testing.B)   { measure(b, quoted) }
func BenchmarkStructs(b *testing.B)  { measure(b, structs) }
func BenchmarkLockstep(b *testing.B) { measure(b, lockstep) }

// weigh is the share of one city's sum in a digest of them all.
func weigh(city string, sum int) int { return int(crc32.ChecksumIEEE([]byte(city))) * sum }

func digestOf[V any](sums map[string]V, value func(V) int) (digest int) {
	for city, sum := range sums {
		digest += weigh(city, value(sum))
	}
	return digest
}

func newCSV(f *os.File, comma rune) *csv.Reader {
	r := csv.NewReader(bufio.NewReaderSize(f, 64<<10))
	r.Comma, r.ReuseRecord = comma, true
	return r
}

func cityImpls(path string, comma rune) []impl {
	byCity := rf.GroupBy(
		func(row table.Row) string { return row.Get("city") },
		rf.SumBy(func(row table.Row) int64 { return testkit.Must(row.Int("amount")) }),
	)
	digest := func(sums map[string]int64, err error) int {
		return digestOf(testkit.Must(sums, err), func(sum int64) int { return int(sum) })
	}
	return []impl{
		{"ours", func() int { return digest(rf.Reduce(table.Rows(source.File(path)), byCity)) }},
		{"ours-fold", func() int {
			rows := table.Rows(source.File(path), table.ShareBlocks())
			return digest(xf.Fold(context.Background(), rows, xf.Identity[table.Row](), byCity))
		}},
		{"encoding-csv", func() int {
			return withFile(path, func(f *os.File) int {
				r, sums := newCSV(f, comma), map[string]int{}
				testkit.Must(r.Read())
				for {
					record, err := r.Read()
					if err == io.EOF {
						return digestOf(sums, func(sum int) int { return sum })
					}
					check(err)
					sums[record[cityColumn]] += testkit.Must(strconv.Atoi(record[amountColumn]))
				}
			})
		}},
	}
}

// totals are the sums of the hand-written loops, by city.
type totals map[string]*int

func (t totals) add(city, digits []byte) {
	sum := t[string(city)]
	if sum == nil {
		sum = new(int)
		t[string(city)] = sum
	}
	amount := 0
	for _, digit := range digits {
		amount = 10*amount + int(digit-'0')
	}
	*sum += amount
}

func (t totals) digest() int { return digestOf(t, func(sum *int) int { return *sum }) }

// sumByHand trusts the rows to be well formed, and reads no further in each
// than the amount.
func sumByHand(rows []byte) int {
	sums := totals{}
	for line := range bytes.Lines(rows) {
		var city, field []byte
		for column := range amountColumn + 1 {
			end := bytes.IndexByte(line, '\t')
			if field, line = line[:end], line[end+1:]; column == cityColumn {
				city = field
			}
		}
		sums.add(city, field)
	}
	return sums.digest()
}

// sumQuotedByHand also trusts that no field up to the amount holds a quote, and
// that none holds a line end.
func sumQuotedByHand(rows []byte) int {
	sums := totals{}
	for line := range bytes.Lines(rows) {
		var city, field []byte
		for column := range amountColumn + 1 {
			if line[0] == '"' {
				end := 1 + bytes.IndexByte(line[1:], '"')
				field, line = line[1:end], line[end+len(`",`):]
			} else {
				end := bytes.IndexByte(line, ',')
				field, line = line[:end], line[end+1:]
			}
			if column == cityColumn {
				city = field
			}
		}
		sums.add(city, field)
	}
	return sums.digest()
}

func citySum(_ testing.TB, s scale) workload {
	path, size := generate(tsv, s.fileBytes)
	return workload{bytes: size, impls: append(cityImpls(path, '\t'),
		impl{"loop", func() int {
			return withMapping(path, func(data []byte) int { return sumByHand(data[len(tsv.header):]) })
		}},
		impl{"loop-parallel", func() int {
			return withMapping(path, func(data []byte) int { return lo.Sum(onAllCores(data[len(tsv.header):], sumByHand)) })
		}},
	)}
}

func quoted(_ testing.TB, s scale) workload {
	path, size := generate(quotedCSV, s.fileBytes)
	return workload{bytes: size, impls: append(cityImpls(path, ','), impl{"loop", func() int {
		return withMapping(path, func(data []byte) int { return sumQuotedByHand(data[len(quotedCSV.header):]) })
	}})}
}

type sale struct {
	City   string  `csv:"city"`
	Amount int     `csv:"amount"`
	Lat    float64 `csv:"lat"`
}

const latColumn = 8

func (s sale) digest() int { return len(s.City) + s.Amount + int(s.Lat) }

func structs(_ testing.TB, s scale) workload {
	path, size := generate(tsv, s.fileBytes)
	return workload{bytes: size, impls: []impl{
		{"ours", func() int {
			return testkit.Must(rf.Reduce(table.Structs[sale](source.File(path)), rf.SumBy(sale.digest)))
		}},
		{"csvutil", func() int {
			return withFile(path, func(f *os.File) (digest int) {
				decoder := testkit.Must(csvutil.NewDecoder(newCSV(f, '\t')))
				for v := new(sale); ; digest += v.digest() {
					err := decoder.Decode(v)
					if err == io.EOF {
						return digest
					}
					check(err)
				}
			})
		}},
		{"loop", func() int {
			return withFile(path, func(f *os.File) (digest int) {
				lines := bufio.NewScanner(f)
				for lines.Scan(); lines.Scan(); {
					record := strings.Split(lines.Text(), "\t")
					amount, lat := testkit.Must(strconv.Atoi(record[amountColumn])), testkit.Must(strconv.ParseFloat(record[latColumn], 64))
					digest += sale{record[cityColumn], amount, lat}.digest()
				}
				check(lines.Err())
				return digest
			})
		}},
	}}
}

// lockstep merges a file with itself into batches, whose rows must be safe to
// keep, and reads one field of each row.
func lockstep(_ testing.TB, s scale) workload {
	const batchSize = 2000
	path, size := generate(tsv, s.fileBytes)
	return workload{bytes: 2 * size, impls: []impl{
		{"ours", func() int {
			rows := table.Rows(source.File(path))
			weight := rf.SumBy(func(batch []table.Row) int {
				return lo.SumBy(batch, func(row table.Row) int { return len(row.At(cityColumn)) })
			})
			return testkit.Must(xf.Transduce(merge.Lockstep(table.Overlay, rows, rows), xf.PartitionAll[table.Row](batchSize), weight))
		}},
		{"encoding-csv", func() int {
			return withFile(path, func(a *os.File) int {
				return withFile(path, func(b *os.File) int { return lockstepByCSV(newCSV(a, '\t'), newCSV(b, '\t'), batchSize) })
			})
		}},
		{"loop", func() int {
			return withFile(path, func(a *os.File) int {
				return withFile(path, func(b *os.File) int { return lockstepByHand(bufio.NewScanner(a), bufio.NewScanner(b), batchSize) })
			})
		}},
	}}
}

func lockstepByCSV(a, b *csv.Reader, batchSize int) (digest int) {
	testkit.Must(a.Read())
	testkit.Must(b.Read())
	for batch := make([][]string, 0, batchSize); ; {
		left, err := a.Read()
		if err == io.EOF || len(batch) == batchSize {
			digest += lo.SumBy(batch, func(row []string) int { return len(row[cityColumn]) })
			batch = batch[:0]
		}
		if err == io.EOF {
			return digest
		}
		check(err)
		merged := append(make([]string, 0, len(left)), left...)
		copy(merged, testkit.Must(b.Read())) // b has every column of a, and wins
		batch = append(batch, merged)
	}
}

// lockstepByHand keeps each pair of lines uncut, and trusts them to be well formed.
func lockstepByHand(a, b *bufio.Scanner, batchSize int) (digest int) {
	cityLength := func(pair [2]string) int {
		field, rest := "", pair[1] // b has every column of a, and wins
		for range cityColumn + 1 {
			field, rest, _ = strings.Cut(rest, "\t")
		}
		return len(field)
	}
	a.Scan()
	b.Scan()
	batch := make([][2]string, 0, batchSize)
	for a.Scan() && b.Scan() {
		if batch = append(batch, [2]string{a.Text(), b.Text()}); len(batch) == batchSize {
			digest, batch = digest+lo.SumBy(batch, cityLength), batch[:0]
		}
	}
	check(errors.Join(a.Err(), b.Err()))
	return digest + lo.SumBy(batch, cityLength)
}
