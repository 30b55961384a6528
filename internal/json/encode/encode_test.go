package encode_test

import (
	"bytes"
	"database/sql"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/json/encode"
	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/internal/value/mem"
)

func standard(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

func cause(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return strings.TrimPrefix(err.Error(), "Time.MarshalText: ")
}

// agrees checks the value that p points to against what encoding/json makes of its twin, and reports
// whether it could be encoded. Neither may hold U+FFFD, so that stands for a byte that is not UTF-8.
func agrees(t *testing.T, p, twin reflect.Value) bool {
	t.Helper()
	want, wantErr := standard(twin.Interface())
	got, err := new(encode.Encoder).AppendLine([]byte("x"), encode.PlanOf(p.Type().Elem()), mem.Of(p))
	says := func(phrase string) bool { return err != nil && strings.Contains(err.Error(), phrase) }
	var ok bool
	switch {
	case says("cannot be written inside"): // which only Go 1.27 needs
		_, unknownFormat := standard(struct {
			N int `json:",format:x"`
		}{})
		ok = unknownFormat != nil && oddTag.MatchString(p.Type().String())
	case wantErr != nil:
		ok = err != nil && (strings.Contains(wantErr.Error(), cause(err)) || says("not UTF-8") || strings.Contains(wantErr.Error(), "format"))
	case bytes.Contains(want, []byte("ufffd")) || bytes.ContainsRune(want, utf8.RuneError):
		ok = says("not UTF-8")
	default:
		ok = string(got) == "x"+string(want)
	}
	if !ok {
		t.Fatalf("%v:\ngot  %q, %v\nwant %q, %v", p.Type().Elem(), got, err, want, wantErr)
	}
	return err == nil
}

var oddTag = regexp.MustCompile(`embed|format:|case:|'|\\\\\\\\|€|, omitempty`)

// A null is the twin of a sql.Null.
type null[T any] struct {
	V     T
	Valid bool
}

func (n null[T]) MarshalJSON() ([]byte, error) {
	if !n.Valid {
		return []byte("null"), nil
	}
	return standard(n.V)
}

var twins = map[reflect.Type]any{
	reflect.TypeFor[sql.NullTime](): null[time.Time]{}, reflect.TypeFor[sql.NullString](): null[string]{},
	reflect.TypeFor[sql.Null[[]float32]](): null[[]float32]{},
}

type (
	byValue    int8
	byPointer  struct{ N int8 }
	asText     uint8
	appending  int8
	oddIsZero  int8
	plainByte  uint8
	rawText    string
	textKey    struct{ S string }
	namedPoint *int
	tree       struct {
		N    int8
		Kids []tree
		Next *tree `json:",omitempty"`
	}
)

func (v byValue) MarshalJSON() ([]byte, error) {
	if v == -1 {
		return nil, testkit.ErrBoom
	}
	return fmt.Appendf(nil, `[ %d, "<" ]`, v), nil
}

func (v *byPointer) MarshalJSON() ([]byte, error)         { return fmt.Appendf(nil, "%+d", -1-int(v.N)), nil }
func (v *asText) MarshalText() ([]byte, error)            { return fmt.Appendf(nil, "<%d\n", *v), nil }
func (v appending) AppendText(buf []byte) ([]byte, error) { return append(buf, "text"...), nil }
func (v rawText) MarshalText() ([]byte, error)            { return []byte(v + "!"), nil }
func (v textKey) MarshalText() ([]byte, error)            { return []byte(v.S), nil }
func (v *oddIsZero) IsZero() bool                         { return *v%2 != 0 }

type (
	inner  struct{ A, B, C int8 }
	tagged struct {
		X int8 `json:"B"`
		C string
	}
	Outer  struct{ inner }
	Second struct{ inner }
	Loop   struct {
		*Loop
		N int8
	}
	Label string
)

var leaves = []any{
	"", false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0), float32(0), 0.0,
	"", 0.0, time.Time{}, time.Time{}, time.Duration(0), []byte{}, []plainByte{}, Label(""), struct{}{}, namedPoint(nil),
	byValue(0), byPointer{}, asText(0), appending(0), oddIsZero(0), tree{}, json.Number(""), json.RawMessage{}, netip.Addr{}, big.Int{},
	sql.NullTime{}, sql.NullString{}, sql.Null[[]float32]{}, map[string]float64{}, []any{}, Loop{}, rawText(""),
	struct{ M encoding.TextMarshaler }{},
	struct {
		inner
		*tagged
		A      bool
		hidden int
	}{},
	struct {
		Outer
		Second
	}{},
	struct {
		inner `json:"in"`
		Label
	}{},
	struct {
		*Outer `json:",omitempty"`
		*Label
	}{},
	struct{ time.Time }{},
}

// A maker makes random types and values. With the same seed, one that is for the oracle makes
// their twins, which encoding/json writes as the plan should write the originals.
type maker struct {
	*rand.Rand
	forOracle bool
}

func pick[T any](m maker, from ...T) T { return from[m.IntN(len(from))] }

func (m maker) typ(depth int) reflect.Type {
	switch n := m.IntN(8); {
	case depth == 0 || n < 3:
		leaf := reflect.TypeOf(pick(m, leaves...))
		if m.forOracle && twins[leaf] != nil {
			return reflect.TypeOf(twins[leaf])
		}
		return leaf
	case n == 3:
		return reflect.PointerTo(m.typ(depth - 1))
	case n == 4:
		return reflect.SliceOf(m.typ(depth - 1))
	case n == 5 && m.IntN(2) == 0:
		return reflect.ArrayOf(m.IntN(3), m.typ(depth-1))
	case n == 5:
		return reflect.MapOf(reflect.TypeOf(pick[any](m, "", Label(""), rawText(""), int8(0), uint16(0), byValue(0), textKey{}, time.Time{})), m.typ(depth-1))
	}
	return m.structType(depth - 1)
}

func (m maker) structType(depth int) reflect.Type {
	fields := make([]reflect.StructField, 1+m.IntN(4))
	for i := range fields {
		f := &fields[i]
		f.Name, f.Type = string(rune('A'+i)), m.typ(depth)
		tag := pick(m, "", "", "", "", "A", "B", "a b", "é<", "-", "a_name_that_is_long")
		for range m.IntN(3) {
			tag += pick(m, ",omitempty", ",omitzero", ",string")
		}
		if m.IntN(30) == 0 {
			tag += pick(m, ",", ",inline", ",embed", ",format:hex", ",case:ignore", `'`, `\`, "€", ", omitempty")
		} else if depth > 0 && m.IntN(5) == 0 {
			f.Anonymous, f.Type, tag = true, m.structType(depth-1), pick(m, "", "", tag)
			f.Type = pick(m, f.Type, reflect.PointerTo(f.Type))
		}
		f.Tag = reflect.StructTag(fmt.Sprintf("json:%q", tag))
	}
	return reflect.StructOf(fields)
}

func (m maker) text() (s string) {
	for range m.IntN(5) {
		s += pick(m, "a", "12", "plain words", "é", "😀", `"`, `\`, "<&>", "\u2028", "\u2029", "\x7f", string(rune(m.IntN(32))))
		if m.IntN(50) == 0 {
			s += pick(m, "\xff", "\xe2\x80")
		}
	}
	return s
}

func (m maker) float() float64 {
	if m.IntN(40) == 0 {
		return pick(m, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	return pick(m, 1.0, -1) * pick(m, 0, 1e-6, 1e21, 9.9999999e-7, 9.9999999e20, float64(m.IntN(1e5))/100, m.Float64()*math.Pow10(m.IntN(60)-30), 1e-100)
}

func (m maker) fill(v reflect.Value, depth int) {
	v = mem.Of(v.Addr()).Value(v.Type()) // which can be set, even if it is not exported
	if m.IntN(5) == 0 || depth == 0 {
		return
	}
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		zone := pick(m, time.UTC, time.UTC, time.Local, time.FixedZone("", 60*m.IntN(1500)), time.FixedZone("", -3601))
		*p = time.Unix(m.Int64N(26e10), pick(m, 0, 5e8, m.Int64N(1e9))).In(zone)
		if _, offset := p.Zone(); m.forOracle && offset%60 != 0 {
			*p = p.UTC()
		}
		return
	case *big.Int, *netip.Addr, *json.RawMessage:
		return
	case *any:
		*p = pick[any](m, m.text(), m.float(), byPointer{}, &byPointer{-5}, map[string]any{m.text(): []any{m.text(), nil, asText(1)}}, (*int)(nil))
	case *encoding.TextMarshaler:
		*p = pick[encoding.TextMarshaler](m, rawText(m.text()), new(asText), big.NewInt(5))
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString(m.text())
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(m.Uint64()) >> m.IntN(64))
	case v.CanUint():
		v.SetUint(m.Uint64() >> m.IntN(64))
	case v.CanFloat():
		v.SetFloat(m.float())
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		m.fill(v.Elem(), depth-1)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			m.fill(field, depth-1)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range m.IntN(4) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			m.fill(key, 2)
			m.fill(value, depth-1)
			v.SetMapIndex(key, value)
		}
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), m.IntN(3), 3))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			m.fill(v.Index(i), depth-1)
		}
	}
}

func TestRandomTypesAgreeWithEncodingJSON(t *testing.T) {
	encoded := map[bool]int{}
	for seed := range uint64(testkit.Size(8000, 2000)) {
		values := func(forOracle bool) (all [5]reflect.Value) {
			m := maker{rand.New(rand.NewPCG(1, seed)), forOracle}
			typ := pick(m, m.typ, m.structType)(m.IntN(4))
			for i := range all {
				all[i] = reflect.New(typ)
				m.fill(all[i].Elem(), 8)
			}
			return all
		}
		twins := values(true)
		for i, p := range values(false) {
			encoded[agrees(t, p, twins[i])]++
		}
	}
	if encoded[false] < 100 || encoded[true] < 10*encoded[false] {
		t.Errorf("%d values were encoded and %d failed; want mostly the first, and some of the second", encoded[true], encoded[false])
	}
}

func TestWhatCannotBeEncodedFailsAsInEncodingJSON(t *testing.T) {
	cycle := &tree{}
	cycle.Next = cycle
	for _, p := range []any{cycle, &struct{ C chan int }{}, &struct{ F []func() }{make([]func(), 1)}, new(complex64)} {
		testkit.Equal(t, agrees(t, reflect.ValueOf(p), reflect.ValueOf(p)), false)
	}
	inMap, inSlice := map[string]any{}, []any{nil}
	inMap["m"], inSlice[0] = inMap, inSlice
	for _, v := range []any{inMap, inSlice} {
		testkit.Says(t, testkit.Err(new(encode.Encoder).AppendLine(nil, encode.PlanOf(reflect.TypeFor[any]()), mem.To(&v))), "cycle")
	}
}

func TestADeepValueThatIsSharedIsNoCycle(t *testing.T) {
	var deep *tree
	for range 1500 {
		deep = &tree{Next: deep}
	}
	both := reflect.ValueOf(&[]*tree{deep, deep})
	testkit.Equal(t, agrees(t, both, both), true)
}

type counted struct{ calls *int }

func (c counted) MarshalJSON() ([]byte, error) { *c.calls++; return []byte("1"), nil }

func TestAMethodIsCalledOnceThoughALaterFieldFails(t *testing.T) {
	calls := 0
	v := []struct {
		C counted
		F float64
	}{{counted{&calls}, math.NaN()}}
	testkit.Says(t, testkit.Err(new(encode.Encoder).AppendLine(nil, encode.PlanOf(reflect.TypeOf(v)), mem.To(&v))), "NaN")
	testkit.Equal(t, calls, 1)
}

func TestCoveredFieldsDoNotAllocate(t *testing.T) {
	v := struct {
		*Outer
		Times  []time.Time
		When   time.Time `json:",omitzero"`
		Text   *string   `json:",string"`
		Floats [2]float32
		Nested struct{ Bytes []byte } `json:",omitempty"`
	}{Outer: &Outer{}, Times: []time.Time{{}, time.Now()}, Text: new("é\n"), Floats: [2]float32{0.1, 1e-9}}
	var encoder encode.Encoder
	plan, buf := encode.PlanOf(reflect.TypeOf(v)), make([]byte, 0, 1000)
	testkit.Equal(t, testing.AllocsPerRun(10, func() { testkit.Must(encoder.AppendLine(buf, plan, mem.To(&v))) }), 0)
}
