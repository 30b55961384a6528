package cell_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"github.com/jszwec/csvutil"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// leaves are types of field, each with cells that suit it.
var leaves = []struct {
	zero  any
	cells []string
}{
	{"", []string{"a", "b c"}}, {false, []string{"true", "0"}}, {int8(0), []string{"-128", "127", "128"}},
	{0, []string{"0", "-7"}}, {uint16(0), []string{"65535", "007"}}, {float32(0), []string{"0.1", "16777217"}},
	{0.0, []string{"-2.5", "1e300"}}, {[]byte{}, []string{"AP8=", "YQ=="}}, {netip.Addr{}, []string{"192.0.2.1"}},
}

// A maker makes random struct types.
type maker struct {
	*rand.Rand
	names           int
	header, samples []string // A column and a cell for each field so far.
}

func (m *maker) structType(prefix string, depth int) reflect.Type {
	fields := make([]reflect.StructField, 1+m.IntN(3))
	for i := range fields {
		m.names++
		f := &fields[i]
		f.Name = fmt.Sprint("F", m.names)
		tag := []string{"", fmt.Sprint("c", m.names)}[m.IntN(2)]
		if depth < 2 && m.IntN(3) == 0 {
			f.Type, tag = m.structType(prefix+tag, depth+1), tag+",inline"
		} else {
			leaf, column := leaves[m.IntN(len(leaves))], tag
			if column == "" {
				column = f.Name
			}
			sample := leaf.cells[m.IntN(len(leaf.cells))]
			if m.IntN(6) == 0 {
				sample = ""
			}
			m.header, m.samples = append(m.header, prefix+column), append(m.samples, sample)
			f.Type, tag = reflect.TypeOf(leaf.zero), tag+[]string{"", ",omitempty"}[m.IntN(2)]
		}
		if m.IntN(3) == 0 {
			f.Type = reflect.PointerTo(f.Type)
		}
		f.Tag = reflect.StructTag(fmt.Sprintf("csv:%q", tag))
	}
	return reflect.StructOf(fields)
}

func TestDecoderAgreesWithCSVUtilOnRandomTypes(t *testing.T) {
	for seed := range uint64(1000) {
		m := &maker{Rand: rand.New(rand.NewPCG(1, seed))}
		typ := m.structType("", 0)
		// The extra column keeps a row of one empty cell from being a blank line.
		text := strings.Join(m.header, ",") + ",extra\n" + strings.Join(m.samples, ",") + ",x\n"
		got, want := reflect.New(typ), reflect.New(typ)
		wantErr := testkit.Must(csvutil.NewDecoder(csv.NewReader(strings.NewReader(text)))).Decode(want.Interface())

		decoder, err := cell.NewDecoder(typ)
		testkit.NoError(t, err)
		var columns []string
		for i, f := range decoder.Fields {
			if columns = append(columns, f.Column); err == nil {
				err = decoder.Set(mem.Of(got), i, m.samples[i], &cell.Spelling{})
			}
		}
		testkit.Equal(t, columns, m.header)
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got.Interface(), want.Interface()) {
			t.Fatalf("%v from %q: got %+v and the error %v, want %+v and %v", typ, text, got, err, want, wantErr)
		}
	}
}
