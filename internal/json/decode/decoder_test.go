package decode_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/json/decode"
	"github.com/transduce/transduce/internal/testkit"
)

func decodeOne[T any](text string) (T, error) { return decode.For[T]()()([]byte(text)) }

type trade struct {
	Price float64 `json:"price"`
	Qty   int     `json:"q"`
}

func TestAnExactKeyWins(t *testing.T) {
	type unusual struct { // which is left to encoding/json
		*Loop
		trade
	}
	for text, want := range map[string]trade{
		`{"price":101.5,"PRICE":-0.4}`:                         {101.5, 0},
		`{"PRICE":-0.4,"price":101.5}`:                         {101.5, 0},
		`{ "Price":"x" , "Q":[] , "price":1 , "Q":{} , "q":2}`: {1, 2},
		`{"x":0,"Price":1,"pric\u0065":null,"Q":3}`:            {0, 3},
		`{"Price":1,"PRICE":2}`:                                {2, 0},
		`{"q":1,"Q":2,"q":3,"Q":4,"Q":5,"x":0}`:                {0, 3},
	} {
		testkit.Equal(t, testkit.Must(decodeOne[trade](text)), want)
		testkit.Equal(t, testkit.Must(decodeOne[unusual](text)).trade, want)
		testkit.Equal(t, *testkit.Must(decodeOne[map[string][]*trade](`{"k":[` + text + `]}`))["k"][0], want)
		nested := testkit.Must(decodeOne[struct {
			M map[int][1]trade
			X any
		}](`{"m":{"2":[` + text + `]},"M":{"1":[` + text + `]},"X":{"q":12345678901234567890,"Q":1}}`))
		testkit.Equal(t, nested.M, map[int][1]trade{1: {want}})
		testkit.Equal(t, nested.X, any(map[string]any{"q": json.Number("12345678901234567890"), "Q": 1.0}))
	}
}

func TestAShadowedValueIsCheckedButNotBlamed(t *testing.T) {
	testkit.Says(t, testkit.Err(decodeOne[trade](`{"PRICE":"x","price":1,"q":1.5}`)), "1.5", "q of type int")
	testkit.Says(t, testkit.Err(decodeOne[trade](`{"PRICE":01,"price":1}`)), "invalid character '1'")
}

// A decoder guesses that a key is the one that came there last time, and compares its first 16 bytes apart from the rest.
func TestKeysThatDifferInOneByteAreToldApart(t *testing.T) {
	type line struct {
		A int `json:"aaaaaaaaaaaaa"`
		B int `json:"aaaaaaaaaaaaaa"`
		C int `json:"aaaaaaaaaaaaaaa"`
		D int `json:"aaaaaaaaaaaaaaaa"`
		E int `json:"aaaaaaaaaaaaaaaaaaaaaaaa"`
	}
	for _, size := range []int{13, 14, 15, 16, 24} {
		known := `{"` + strings.Repeat("a", size) + `":1}`
		for at := 2; at < len(known)-len("1}"); at++ {
			for _, other := range []string{known[:at] + "b" + known[at+1:], known[:at] + "b" + known[at:], known[:at] + " " + known[at:]} {
				decodeOne := decode.For[line]()()
				testkit.Must(decodeOne([]byte(known)))
				var want line
				wantErr := json.Unmarshal([]byte(other), &want)
				if got, err := decodeOne([]byte(other)); got != want || (err == nil) != (wantErr == nil) {
					t.Errorf("%s after %s: got %v, %v; want %v, %v", other, known, got, err, want, wantErr)
				}
			}
		}
	}
}

func TestAStructOfManyFields(t *testing.T) {
	type wide struct {
		A0, A1, A2, A3, A4, A5, A6, A7, B0, B1, B2, B3, B4, B5, B6, B7, C0, C1, C2, C3, C4, C5, C6, C7, D0, D1, D2, D3, D4, D5, D6, D7 int
		E0, E1, E2, E3, E4, E5, E6, E7, F0, F1, F2, F3, F4, F5, F6, F7, G0, G1, G2, G3, G4, G5, G6, G7, H0, H1, H2, H3, H4, H5, H6, H7 int
		I0, I1                                                                                                                         int
	}
	testkit.Equal(t, testkit.Must(decodeOne[wide](`{"A0":1,"i0":2,"I1":3,"i1":4}`)), wide{A0: 1, I0: 2, I1: 3})
}

// An api leads to 60 types that each lead back to it, through maps, which encoding/json decodes.
type (
	api struct {
		Links ten[ten[ten[ten[ten[ten[int]]]]]]
		At    time.Time
	}
	link[T any] struct {
		Next map[string]T
		Root *api
	}
	ten[T any] = link[link[link[link[link[link[link[link[link[link[T]]]]]]]]]]
)

func TestTypesThatPointToEachOtherArePlannedOnce(t *testing.T) {
	if allocated := testkit.Allocated(func() { decode.For[api]() }); allocated > 4<<20 {
		t.Errorf("allocated %d bytes to plan 60 types", allocated)
	}
	got := testkit.Must(decodeOne[api](`{"Links":{"Next":{"k":{"Root":{"At":"2026-01-31T09:00:00+00:00"}}}}}`))
	testkit.Equal(t, got.Links.Next["k"].Root.At.String(), "2026-01-31 09:00:00 +0000 UTC")
}

// A counted notes each call of its method, and points into itself.
type counted struct {
	room [8]byte
	text []byte
}

var calls []string

func (c *counted) UnmarshalJSON(text []byte) error {
	calls, c.text = append(calls, string(text)), append(c.room[:0], text...)
	return nil
}

func TestAMethodIsCalledOnceForEachValue(t *testing.T) {
	type line struct {
		A, B counted
		N    int
	}
	calls = nil
	decodeOne := decode.For[line]()()
	first := testkit.Must(decodeOne([]byte(`{"A":1,"b":2,"n":"x","B":3,"N":0}`)))
	testkit.Says(t, testkit.Err(decodeOne([]byte(`{"A":4,`))), "unexpected end")
	testkit.Must(decodeOne([]byte(`{"A":5}`)))
	testkit.Equal(t, calls, []string{"1", "3", "5"})
	testkit.Equal(t, string(first.A.text), "1")
}

func TestDecodedFieldsCountTowardsTheDepthLimit(t *testing.T) {
	for depth, ok := range map[int]bool{10_000: true, 10_001: false} {
		text := strings.Repeat(`{"A":`, depth) + "null" + strings.Repeat("}", depth)
		testkit.Equal(t, json.Valid([]byte(text)), ok)
		testkit.Equal(t, testkit.Err(decodeOne[tree](text)) == nil, ok)
	}
}

func TestOnlyStringsSlicesAndPointersAllocate(t *testing.T) {
	type line struct {
		trade
		At    [2]time.Time
		Name  string
		Tags  []string
		Sizes []int
		Count *int
	}
	const plain = `{"price":1.5e3,"Q":2.0,"other":[{"a":"\u00e9"}],"at":["2026-01-31 09:00:00","2026-01-31T09:00:00+05:30"],"name":"a\n"%s}`
	for extra, want := range map[string]float64{``: 0, `,"q":1`: 0, `,"tags":["a","b"],"sizes":[1,2],"count":1`: 3} {
		decodeOne, text := decode.For[line]()(), fmt.Appendf(nil, plain, extra)
		testkit.Equal(t, testing.AllocsPerRun(100, func() { testkit.Must(decodeOne(text)) }), want)
	}
}
