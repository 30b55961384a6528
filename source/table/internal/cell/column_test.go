package cell_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// columnAgrees checks that a batch gives for each cell the very value that Set does, and leaves to Set only
// what fails there. S has one field.
func columnAgrees[S comparable](t *testing.T, spelling *cell.Spelling, cells []string) {
	t.Helper()
	decoder, got := testkit.Must(cell.NewDecoder(reflect.TypeFor[S]())), make([]S, len(cells))
	b := cell.Batch{
		Width: 1, Quotes: true, Structs: mem.To(&got[0]), Size: reflect.TypeFor[S]().Size(), Again: make([]bool, len(cells)), Spelling: spelling,
	}
	for i, text := range cells {
		if i%5 == 0 {
			text = `"` + text + `"`
		}
		b.Starts, b.Ends = append(b.Starts, uint32(len(b.Data))), append(b.Ends, uint32(len(b.Data)+len(text)))
		b.Data = append(b.Data, text+"\n"...)
	}
	decoder.FillColumn(&b, 0, 0)
	for i, text := range cells {
		var want, zero S
		err := decoder.Set(mem.To(&want), 0, text, spelling)
		if b.Again[i] && err == nil && want != zero || !b.Again[i] && (err != nil || got[i] != want) {
			t.Fatalf("%q with %+v: got %v (again: %t), want %v and the error %v", text, spelling, got[i], b.Again[i], want, err)
		}
	}
}

// damaged returns text, now and then with one byte changed or with its end cut off.
func damaged(random *rand.Rand, text string) string {
	const others = "0123456789-:+.,TZtz /E\x00\xb1"
	switch at := random.IntN(len(text) + 1); {
	case at == len(text) || random.IntN(3) > 0:
		return text
	case random.IntN(6) == 0:
		return text[:at]
	default:
		return text[:at] + others[random.IntN(len(others)):][:1] + text[at+1:]
	}
}

func TestTimeColumnsAgreeWithSet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	cells := []string{"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00", "", " ", "NA", "31 Jan 2026", "2026-02-29", "2026-00-10", "2026-13-01", "2026-04-00"}
	for range 1500 {
		text := pick("2026-03-29", "2026-10-25", "2024-02-29", "1900-02-28", "0000-01-01", "0001-01-01", "9999-12-31", "2026-07-04")
		if random.IntN(8) > 0 {
			text += pick("T", " ") + pick("00:00:00", "02:30:00", "23:59:59", "14:20:50") + pick("", "", ".5", ".000", ".123456789", ".9999999999") +
				pick("", "", "Z", "Z", "+00:00", "-00:00", "+01:00", "+02:00", "+05:30", "-23:59")
		}
		cells = append(cells, damaged(random, text))
	}
	oslo := testkit.Must(time.LoadLocation("Europe/Oslo"))
	for _, spelling := range []*cell.Spelling{{}, {Location: oslo}, {Location: time.Local}, {Layouts: []string{"2006-02-01"}}} {
		columnAgrees[struct{ T time.Time }](t, spelling, cells)
	}
	columnAgrees[struct {
		T time.Time `csv:",omitempty"`
	}](t, &cell.Spelling{}, cells[:100])
}

func TestBoolColumnsAgreeWithSet(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := strings.Split("true,false,TRUE,False,0,1,2,t,F,yes,No,y,, ,NA, true,alse,ftrue,talse,fals", ",")
	var cells []string
	for i := range 3000 {
		cells = append(cells, damaged(random, words[i%len(words)]))
	}
	columnAgrees[struct{ B bool }](t, &cell.Spelling{}, cells)
	columnAgrees[struct {
		B bool `csv:",omitempty"`
	}](t, &cell.Spelling{}, cells)
}
