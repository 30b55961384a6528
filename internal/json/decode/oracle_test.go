package decode_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/json/decode"
	"github.com/transduce/transduce/internal/testkit"
)

// The types share a few keys, so that one text means something to many of them.
//
//nolint:staticcheck,unused // odd tags and hidden fields are what is tested
type (
	word    string
	scalars struct {
		A int8
		B uint16 `json:"b,omitempty"`
		C int32
		D int64 `json:"d"`
		E uint64
		F float64 `json:"f"`
		G float32
		K word
		S string `json:"s"`
		T bool
		U uintptr `json:"-"`
		V uint8   `json:"-,"`
		W uint    `json:"é 😀,required"`
		X int16   `json:"a_key_of_more_than_16_bytes"`
		Y uint32  `json:"a_key_of_more_than_16_bytez"`
	}
	tree struct {
		A *tree
		B []tree
		C [2]*int
		D []string
		E [][]float64
		F **string
		G [1]struct{ A, S string }
		K []word
		S []struct{}
		T [3]byte
	}
	times struct {
		A time.Time
		B *time.Time
		C []time.Time
		D time.Duration
		E map[string]time.Time
		F struct{ time.Time }
	}
	maps struct { // whose values only encoding/json decodes
		A map[string]int8
		B map[string]*uint64
		C map[string][]time.Time
		D []map[string]struct{ A, B uint8 }
	}
	nulls struct {
		A sql.NullInt16
		B *sql.NullString
		C []sql.NullTime
		D sql.Null[Deep]
		E sql.NullFloat64
		F sql.Null[[]sql.NullByte]
	}
	twinOfNulls struct {
		A null[int16]
		B *null[string]
		C []null[time.Time]
		D null[Deep]
		E null[float64]
		F null[[]null[byte]]
	}
	raw     struct{ Text string }
	spelled string
	rawRef  *raw
	others  struct {
		A raw
		B *raw
		C spelled
		D []byte
		E json.Number
		F json.RawMessage
		G any
		K map[string]struct{ A, S *string }
		S rawRef
		T struct{ raw }
		U map[int8]bool
		V []*netip.Addr
		W fmt.Stringer
		X [2]any `json:"7"`
	}
	quoted struct {
		A int      `json:",string"`
		B *float64 `json:",string"`
		C bool     `json:",string"`
		D string   `json:",string"`
		E []int    `json:",string"`
		F spelled  `json:",string"`
	}
	Left struct {
		A, B, C int
		*Deep
	}
	right struct {
		A string
		Z string `json:"B"`
		D string
	}
	Deep    struct{ D, E, F float64 }
	private struct{ K, C string }
	embeds  struct {
		*Left
		right
		*private
		word
		F bool
	}
	Loop struct {
		*Loop
		A int
	}
	twice struct {
		Left
		Deep `json:",inline"`
	}
	cases struct {
		right
		Y string `json:"a"`
		S Deep   `json:"s,case:strict"`
	}
	pair struct {
		Lower int `json:"k"`
		Upper int `json:"K"`
		Deep  `json:"a"`
	}
)

func (r *raw) UnmarshalJSON(text []byte) error {
	if r.Text += string(text); text[0] == 'f' {
		return errors.New("false is refused")
	}
	return nil
}

func (s *spelled) UnmarshalText(text []byte) error {
	*s += spelled(text) + "."
	return nil
}

// A subject is a decoder that lives through many texts, as it does in a run.
type subject struct {
	typ    reflect.Type // that encoding/json decodes
	decode func([]byte) (any, error)
}

func subjectFor[T any]() subject {
	decodeOne := decode.For[T]()()
	return subject{reflect.TypeFor[T](), func(text []byte) (any, error) { return decodeOne(text) }}
}

func subjects() []subject {
	ofNulls, inMap := subjectFor[nulls](), subjectFor[map[string]sql.Null[[]int]]()
	ofNulls.typ, inMap.typ = reflect.TypeFor[twinOfNulls](), reflect.TypeFor[map[string]null[[]int]]()
	return []subject{
		ofNulls, subjectFor[maps](),
		subjectFor[scalars](), subjectFor[tree](), subjectFor[times](), subjectFor[others](), subjectFor[quoted](), subjectFor[embeds](),
		subjectFor[Loop](), subjectFor[twice](), subjectFor[cases](), subjectFor[pair](), subjectFor[struct{}](), subjectFor[*Deep](),
		subjectFor[[]Deep](), subjectFor[map[string]Deep](), subjectFor[float64](), subjectFor[int64](), subjectFor[string](), subjectFor[*raw](),
		inMap, subjectFor[map[string]uint8](),
	}
}

// compare reports whether text decoded. It passes over the differences that have tests of their own.
func (s subject) compare(t *testing.T, text []byte) bool {
	t.Helper()
	want := reflect.New(s.typ)
	wantErr, given := json.Unmarshal(respell(text, s.typ), want.Interface()), slices.Clone(text)
	got, err := s.decode(given)
	if !bytes.Equal(given, text) {
		t.Fatalf("%v: %q was changed to %q", s.typ, text, given)
	}
	clear(given) // which the value must outlive
	if !utf8.Valid(text) {
		wantErr = lines.ErrNotUTF8
	} else if string(text) == "null" || json.Valid(text) && hasKeyInTwoCases(text) || s.typ == reflect.TypeFor[others]() && hasLongNumber(text) {
		return false
	}
	hasNulls := strings.Contains(strings.ToLower(s.typ.String()), "null")
	if hasNulls && bytes.Contains(bytes.ToLower(text), []byte("valid")) {
		return false
	}
	switch {
	case err == nil && wantErr == nil:
		if got, want := describe(reflect.ValueOf(got)), describe(want.Elem()); got != want {
			t.Fatalf("%v from %q:\n got %s\nwant %s", s.typ, text, got, want)
		}
	case err == nil || wantErr == nil || !hasNulls && !sameFault(err, wantErr):
		t.Fatalf("%v from %q:\n got error %v\nwant error %v", s.typ, text, err, wantErr)
	}
	return err == nil
}

// sameFault allows the key and the remedy that are added to the failure of a time.
func sameFault(err, want error) bool {
	return err.Error() == want.Error() || strings.Contains(strings.ToLower(want.Error()), "time") && strings.Contains(err.Error(), want.Error())
}

// describe tells nil from empty and 0 from -0, and gives a time's offset but not its zone.
func describe(v reflect.Value) string {
	var parts []string
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		return v.Interface().(time.Time).Format(time.RFC3339Nano)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			parts = append(parts, describe(field))
		}
	case (kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		parts = append(parts, describe(v.Elem()))
	case kind == reflect.Array || kind == reflect.Slice && !v.IsNil():
		for i := range v.Len() {
			parts = append(parts, describe(v.Index(i)))
		}
	case kind == reflect.Map && !v.IsNil():
		for key, value := range v.Seq2() {
			parts = append(parts, describe(key)+":"+describe(value))
		}
		slices.Sort(parts)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		return "nil"
	default:
		return fmt.Sprintf("%#v", v)
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// hasKeyInTwoCases reports whether any one object in a valid text has.
func hasKeyInTwoCases(text []byte) bool {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	var value func() bool
	value = func() bool {
		first, _ := tokens.Token()
		if _, nests := first.(json.Delim); !nests {
			return false
		}
		for keys := []string{}; tokens.More(); {
			if first == json.Delim('{') {
				token, _ := tokens.Token()
				key := token.(string)
				if keys = append(keys, key); slices.ContainsFunc(keys, func(k string) bool { return k != key && strings.EqualFold(k, key) }) {
					return true
				}
			}
			if value() {
				return true
			}
		}
		_, _ = tokens.Token()
		return false
	}
	return value()
}

var hasLongNumber = regexp.MustCompile(`[0-9.]{16}|[0-9][eE][-+]?[0-9]{3}`).Match

var (
	keys = strings.Split(`A,B,C,D,E,F,G,K,S,T,U,V,W,a,b,d,f,k,s,\u0041,\u212a,ſ,é,é 😀,É \ud83d\ude00,\ud83d,-,,7,300,Time,`+
		`a_key_of_more_than_16_bytes,a_key_of_more_than_16_bytez,a_key_of_more_than_16_bytes_`, ",")
	literals = strings.Fields(`null null null true false 0 -0 1 7 -1 127 128 -128 -129 255 256 32768 65535 65536 2147483647 -2147483649 4294967296
		9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616
		36893488147419103232 12345678 0.1 -0.0 1.0 1e2 1E-2 3.5e38 1e999 4.9e-324 0.30000000000000004 123456789.012345 9007199254740993
		"" "a" "12" "1.5" "true" "null" "\"q\"" "aGk=" "::1" "São" "\u00e9\n\/\\\b\f\r\t" "\ud83d\ude00" "\ud83d" "\ude00\ud83d\u0041" "\ud83d\ud83d\ude00" "�"
		"2026-01-31T09:00:00Z" "2026-01-31T09:00:00.123+05:30" "2026-02-28T23:59:59+05:30" "2026-02-30T09:00:00+05:30" "0000-01-01T00:00:00-00:00"
		"2026-01-31T09:00:00Z+05:30" "2026-01-31T9:00:00,5+24:00" "2026-01-31T09:00:00\u005a" "2026-01-31"
		4.0 -128.00 1.28e2 2550e-1 0e999 0.001e3 1e19 1e20 -9.223372036854775808E+18 18446744073709551615.0 1844674407370955161.6e1 10e-2
		"2026-01-31T09:00:00" "2026-01-31\u002009:00:00.5+01" "2026-01-31T09:00-0530" "20260131T090000Z" "2026-01-31T09"`)
	damage = strings.Split("\x00|\x1f|\x7f|\x80|\xc3|\xed\xa0\x80|\"|\\|\\u12|,|:|{|}|[|]|0|-|+|.|e| |\v|n", "|")
)

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func randomValue(r *rand.Rand, depth int) string {
	space := func() string { return pick(r, "", "", "", "", "", " ", "\t\r\n ") }
	var parts []string
	switch n := r.IntN(10); {
	case depth == 0 && n > 1 || depth < 4 && n > 7:
		for range r.IntN(4) {
			key := pick(r, keys[:1+r.IntN(len(keys))]...)
			parts = append(parts, space()+`"`+key+`"`+space()+":"+space()+randomValue(r, depth+1)+space())
		}
		return "{" + space() + strings.Join(parts, ",") + "}"
	case depth < 4 && n%7 == 0:
		for range r.IntN(4) {
			parts = append(parts, space()+randomValue(r, depth+1)+space())
		}
		return "[" + space() + strings.Join(parts, ",") + "]"
	case n == 2:
		return fmt.Sprintf("%.*f", r.IntN(12), r.NormFloat64()*float64(int64(1)<<r.IntN(40)))
	case n == 3:
		return `"` + strings.Repeat("x", r.IntN(70)) + pick(r, "", "é", `\"`) + `"`
	}
	return pick(r, literals...)
}

func randomText(r *rand.Rand) []byte {
	text := randomValue(r, 0)
	if i := r.IntN(len(text)); r.IntN(4) == 0 {
		text = text[:i] + pick(r, pick(r, damage...), "") + pick(r, text[i:], text[i+1:], text[i+1:], "")
	}
	return []byte(text)
}

func TestAgainstEncodingJSON(t *testing.T) {
	texts := testkit.Size(10_000, 1000)
	for _, s := range subjects() {
		r, good := rand.New(rand.NewPCG(1, 2)), 0
		for range texts {
			if s.compare(t, randomText(r)) {
				good++
			}
		}
		if good < texts/100 {
			t.Errorf("%v: only %d texts decoded", s.typ, good)
		}
	}
}

func TestEachLiteralInEachFieldAgainstEncodingJSON(t *testing.T) {
	for _, s := range subjects()[:8] {
		for _, key := range keys {
			for _, literal := range literals {
				s.compare(t, fmt.Appendf(nil, `{"%s":%s}`, key, literal))
			}
		}
	}
}

func TestEachLiteralInsideEachFieldAgainstEncodingJSON(t *testing.T) {
	for _, s := range subjects()[:testkit.Size(8, 2)] {
		for _, key := range keys[:6] {
			for _, literal := range literals {
				for _, shape := range []string{`[%s]`, `{"a":%s}`, `{"a":[%s]}`, `[{"k":{"A":%s}}]`} {
					s.compare(t, fmt.Appendf(nil, `{"%s":`+shape+`}`, key, literal))
				}
			}
		}
	}
}

var awkward = []string{
	`{"B":[{"D":["x"]},{"K":["y"]}],"B":[{}],"B":[{"F":"z"},{},{}]}`, `{"D":["a","b"],"D":[null],"K":["a"],"K":[]}`,
	`{"C":[1,2,3],"C":[null]}`, `{"A":{"D":["a"]},"A":{"K":["b"]},"F":"a","F":null}`, `{"K":{"a":{"A":"x"}},"K":{"b":{}}}`,
	`{"A`, `{1}`, `{"A":1,1}`, `{"A":1,}`, `{"A"`, `[1,]`, ``, ` {"k":{}} `,
}

func TestAwkwardTextsAgainstEncodingJSON(t *testing.T) {
	texts := slices.Clone(awkward)
	for _, depth := range []int{9999, 10_000} {
		texts = append(texts, `{"other":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}")
	}
	var many strings.Builder // more keys than a decoder remembers
	for i := range 600 {
		fmt.Fprintf(&many, `"key%d":%d,`, i, i)
	}
	texts = append(texts, "{"+many.String()+`"\u0061":{"\u0064":["x"],"\u006b":["y"]},"`+strings.Repeat("k", 200)+`":0}`)
	for _, s := range subjects() {
		for _, text := range slices.Concat(texts, awkward) {
			s.compare(t, []byte(text))
		}
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 100 {
		f.Add(randomText(r), []byte(awkward[i%len(awkward)]))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		for _, s := range subjects() {
			for _, text := range [][]byte{first, second, first} {
				s.compare(t, text)
			}
		}
	})
}
