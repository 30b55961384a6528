package bench

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edsrzf/mmap-go"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// scratch holds the generated files, which workloads share.
var scratch string

var dataDir = flag.String("data", "", "a folder in which to keep the generated files for later runs")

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

// A form is a kind of generated file.
type form struct {
	name, header string
	// rows returns the func that gives each row in turn.
	rows func(random *rand.Rand) func(id int) string
}

var (
	// tsv and plainCSV have ten columns, 400 cities and about 72 bytes a line.
	tsv = form{
		"plain.tsv", "id\tday\tcity\tuser\tnote\tamount\tcode\ttag\tlat\tlon\n",
		sales("%09d\t2026-%02d-%02d\t%s\tu%d\t%s\t%d\t%c\t%s\t%.3f\t%.3f\n"),
	}
	plainCSV = form{
		"plain.csv", "id,day,city,user,note,amount,code,tag,lat,lon\n",
		sales("%09d,2026-%02d-%02d,%s,u%d,%s,%d,%c,%s,%.3f,%.3f\n"),
	}
	// quotedCSV quotes all its text, some of which holds a comma or a quote.
	quotedCSV = form{
		"quoted.csv", `"id","day","city","user","note","amount","code","tag","lat","lon"` + "\r\n",
		sales(`%09d,"2026-%02d-%02d","%s","u%d, jr","%s",%d,"%c","""%s""",%.3f,%.3f` + "\r\n"),
	}
	// temperatures has the shape of the One Billion Row Challenge: 413 stations, with
	// names of 3 to 26 bytes, some of them not ASCII.
	temperatures = form{"temperatures.csv", "station;temp\n", func(random *rand.Rand) func(int) string {
		stations := make([]string, 413)
		for i := range stations {
			length := 3 + min(int(random.ExpFloat64()*2)+random.IntN(7), 23)
			stations[i] = fmt.Sprintf("%c%c", 'A'+i%26, 'a'+i/26) + "nstantinopelhavnborgstad"[:length-2]
			if i%25 == 0 {
				stations[i] += "é"
			}
		}
		return func(int) string {
			return fmt.Sprintf("%s;%.1f\n", stations[random.IntN(len(stations))], 18+12*random.NormFloat64())
		}
	}}
	// manyKeys has the shape of the group-by data of db-benchmark, with 100,000 values
	// of id3. It has ten million rows in 510 MB.
	manyKeys = form{"keys.csv", "id1,id2,id3,id4,id5,id6,v1,v2,v3\n", func(random *rand.Rand) func(int) string {
		upTo := func(n int) int { return 1 + random.IntN(n) }
		return func(int) string {
			return fmt.Sprintf("id%03d,id%03d,id%010d,%d,%d,%d,%d,%d,%.6f\n",
				upTo(100), upTo(100), upTo(1e5), upTo(100), upTo(100), upTo(1e5), upTo(5), upTo(15), 100*random.Float64())
		}
	}}
)

func sales(format string) func(*rand.Rand) func(int) string {
	return func(random *rand.Rand) func(int) string {
		word := func(most int) string { return "abcdefghijklmnop"[:random.IntN(most+1)] }
		cities := make([]string, 400)
		for i := range cities {
			cities[i] = fmt.Sprint(strings.ToUpper(word(5)), "ville", i)
		}
		return func(id int) string {
			return fmt.Sprintf(format, id, 1+random.IntN(12), 1+random.IntN(28), cities[random.IntN(len(cities))],
				random.IntN(1e5), word(12), random.IntN(1e4), 'A'+random.IntN(26), word(4), random.Float64()*90, random.Float64()*180)
		}
	}
}

func dataPath(name string) string { return filepath.Join(cmp.Or(*dataDir, scratch), name) }

// generate returns a file of about the given size, before any compression, and its exact size.
func generate(f form, size int64) (path string, exact int64) {
	path = dataPath(fmt.Sprint(size, f.name))
	return path, f.write(path, func(_ int, written int64) bool { return written < size })
}

// write makes a file, unless it exists, with rows for as long as more holds. It returns the file's size.
func (f form) write(path string, more func(id int, written int64) bool) int64 {
	if _, err := os.Stat(path); err != nil {
		row := f.rows(newRandom())
		testkit.Must(rf.Reduce(source.Of(0), rf.ToFile(path, func(out io.Writer) rf.Reducer[int, int] {
			return rf.Each(func(int) error {
				written := int64(testkit.Must(io.WriteString(out, f.header)))
				for id := 0; more(id, written); id++ {
					written += int64(testkit.Must(io.WriteString(out, row(id))))
				}
				return nil
			})
		})))
	}
	return testkit.Must(os.Stat(path)).Size()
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
