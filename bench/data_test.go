package bench

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edsrzf/mmap-go"

	"github.com/transduce/transduce/internal/testkit"
)

// scratch holds the generated files, which workloads share.
var scratch string

func TestMain(m *testing.M) {
	flag.Parse()
	scratch = testkit.Must(os.MkdirTemp("", "transduce-bench"))
	defer func() { check(os.RemoveAll(scratch)) }()
	m.Run()
}

func check(err error) { testkit.Must(0, err) }

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomInts(n int) []int {
	random, ints := newRandom(), make([]int, n)
	for i := range ints {
		ints[i] = random.IntN(1 << 20)
	}
	return ints
}

// The columns that the workloads read.
const cityColumn, amountColumn = 2, 5

// A form is a way to write the ten columns.
type form struct{ name, header, row string }

var (
	// tsv has about 72 bytes a line.
	tsv = form{
		"plain.tsv", "id\tday\tcity\tuser\tnote\tamount\tcode\ttag\tlat\tlon\n",
		"%09d\t2026-%02d-%02d\t%s\tu%d\t%s\t%d\t%c\t%s\t%.3f\t%.3f\n",
	}
	// quotedCSV quotes all its text, some of which holds a comma or a quote.
	quotedCSV = form{
		"quoted.csv", `"id","day","city","user","note","amount","code","tag","lat","lon"` + "\r\n",
		`%09d,"2026-%02d-%02d","%s","u%d, jr","%s",%d,"%c","""%s""",%.3f,%.3f` + "\r\n",
	}
)

// generate returns a file of about the given size, and its exact size.
func generate(f form, size int64) (path string, exact int64) {
	path = filepath.Join(scratch, fmt.Sprint(size, f.name))
	if info, err := os.Stat(path); err == nil {
		return path, info.Size()
	}
	file := testkit.Must(os.Create(path))
	out, random := bufio.NewWriterSize(file, 1<<20), newRandom()
	word := func(most int) string { return "abcdefghijklmnop"[:random.IntN(most+1)] }
	cities := make([]string, 400)
	for i := range cities {
		cities[i] = fmt.Sprint(strings.ToUpper(word(5)), "ville", i)
	}
	exact = int64(testkit.Must(out.WriteString(f.header)))
	for id := 0; exact < size; id++ {
		exact += int64(testkit.Must(fmt.Fprintf(out, f.row, id, 1+random.IntN(12), 1+random.IntN(28), cities[random.IntN(len(cities))],
			random.IntN(1e5), word(12), random.IntN(1e4), 'A'+random.IntN(26), word(4), random.Float64()*90, random.Float64()*180)))
	}
	check(out.Flush())
	check(file.Close())
	return path, exact
}

// withFile calls use with the open file.
func withFile(path string, use func(*os.File) int) int {
	f := testkit.Must(os.Open(path))
	defer func() { check(f.Close()) }()
	return use(f)
}

func mapFile(path string) (data mmap.MMap) {
	withFile(path, func(f *os.File) int {
		data = testkit.Must(mmap.Map(f, mmap.RDONLY, 0))
		return 0
	})
	return data
}

// withMapping calls use with a fresh mapping of the file.
func withMapping(path string, use func([]byte) int) int {
	data := mapFile(path)
	defer func() { check(data.Unmap()) }()
	return use(data)
}
