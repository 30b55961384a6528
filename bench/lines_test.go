package bench

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/mmapvec"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func BenchmarkOpen(b *testing.B)   { measure(b, open) }
func BenchmarkAt(b *testing.B)     { measure(b, at) }
func BenchmarkFields(b *testing.B) { measure(b, fields) }

// offsets returns where each line begins, and then where the last one ends.
func offsets(data []byte) []int {
	table := []int{0}
	for start := 0; start < len(data); table = append(table, start) {
		start += bytes.IndexByte(data[start:], '\n') + 1
	}
	return table
}

func open(_ testing.TB, s scale) workload {
	path, size := generate(tsv, s.fileBytes)
	return workload{bytes: size, impls: []impl{
		{"ours", func() int {
			vec := testkit.Must(mmapvec.Open(path))
			check(vec.Close())
			return vec.Len()
		}},
		{"bytes-count", func() int {
			return withMapping(path, func(data []byte) int { return bytes.Count(data, []byte("\n")) })
		}},
		{"offset-table", func() int {
			return withMapping(path, func(data []byte) int { return len(offsets(data)) - 1 })
		}},
	}}
}

// kept makes a line escape, as one that is returned from At does.
var kept string

func at(tb testing.TB, s scale) workload {
	path, _ := generate(tsv, s.fileBytes)
	vec, data := testkit.Must(mmapvec.Open(path)), mapFile(path)
	tb.Cleanup(func() {
		check(vec.Close())
		check(data.Unmap())
	})
	table, random := offsets(data), newRandom()
	wanted := lo.Times(s.elements, func(int) int { return random.IntN(vec.Len()) })
	return workload{elements: len(wanted), impls: []impl{
		{"ours", func() (digest int) {
			for _, i := range wanted {
				kept = testkit.Must(vec.At(i))
				digest = inOrder(digest, len(kept))
			}
			return digest
		}},
		{"offset-table", func() (digest int) {
			for _, i := range wanted {
				kept = string(data[table[i] : table[i+1]-1])
				digest = inOrder(digest, len(kept))
			}
			return digest
		}},
	}}
}

func nonEmptyFields(line []byte) (n int) {
	before := byte('\t')
	for _, c := range line {
		if before == '\t' && c != '\t' {
			n++
		}
		before = c
	}
	return n
}

// onAllCores cuts data between lines, and returns the work done on each piece.
func onAllCores[R any](data []byte, work func(piece []byte) R) []R {
	results := make([]R, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i := range results {
		end := len(data) / (len(results) - i)
		if end < len(data) {
			end += bytes.IndexByte(data[end:], '\n') + 1
		}
		piece := data[:end]
		data = data[end:]
		wg.Go(func() { results[i] = work(piece) })
	}
	wg.Wait()
	return results
}

func fields(_ testing.TB, s scale) workload {
	path, size := generate(tsv, s.fileBytes)
	fold := func(lines source.Source[[]byte]) func() int {
		return func() int {
			return testkit.Must(xf.Fold(context.Background(), lines, xf.Map(nonEmptyFields), rf.Sum[int]()))
		}
	}
	return workload{bytes: size, impls: []impl{
		{"ours", fold(mmapvec.BorrowedLines(path))},
		{"ours-unmapped", fold(source.BorrowedLines(source.File(path)))},
		{"bufio", func() int {
			return withFile(path, func(f *os.File) (n int) {
				scanner := bufio.NewScanner(f)
				scanner.Buffer(make([]byte, 64<<10), 64<<20)
				for scanner.Scan() {
					n += nonEmptyFields(scanner.Bytes())
				}
				check(scanner.Err())
				return n
			})
		}},
		{"loop-parallel", func() int {
			return withMapping(path, func(data []byte) int {
				return lo.Sum(onAllCores(data, func(piece []byte) (n int) {
					for line := range bytes.Lines(piece) {
						n += nonEmptyFields(line[:len(line)-1])
					}
					return n
				}))
			})
		}},
	}}
}
