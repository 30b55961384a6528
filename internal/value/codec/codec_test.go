package codec_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/internal/value/codec"
)

// roundTrip returns v after it has been written and read. No shorter bytes may be readable.
func roundTrip[T any](t *testing.T, v T) (back T) {
	t.Helper()
	c, w := testkit.Must(codec.New[T]()), codec.Writer{Locals: new(codec.Locals)}
	testkit.NoError(t, c.Write(&w, &v))
	for size := range len(w.Bytes) {
		if c.Read(&codec.Reader{Bytes: w.Bytes[:size], Locals: w.Locals}, new(T)) == nil {
			t.Fatalf("%d of the %d bytes of %v were accepted", size, len(w.Bytes), v)
		}
	}
	testkit.NoError(t, c.Read(&codec.Reader{Bytes: w.Bytes, Locals: w.Locals}, &back))
	clear(w.Bytes)
	return back
}

type tree struct {
	children []*tree
	labels   map[string]tree
}

// counter holds a func, so it is carried by its methods.
type counter struct{ value func() byte }

func (c counter) MarshalBinary() ([]byte, error) {
	if c.value == nil {
		return nil, testkit.ErrBoom
	}
	return []byte{c.value()}, nil
}

func (c *counter) UnmarshalBinary(data []byte) error {
	if len(data) != 1 {
		return errors.New("not one byte")
	}
	c.value = func() byte { return data[0] }
	return nil
}

func TestAwkwardValuesComeBackExactly(t *testing.T) {
	type stamped struct {
		time.Time // whose MarshalBinary would leave out the rest
		note      string
	}
	type awkward struct {
		_                  [0]func()
		extremes           [4]int64
		small              int8
		large              uint64
		none, empty        []int
		noBytes, noneBytes []byte
		noMap, emptyMap    map[int]struct{}
		zero, missing      *int
		twice              **string
		invalid            string
		complex            complex64
		units              []struct{}
		times              []time.Time
		stamped            stamped
		big                *big.Int
		ratio              *big.Rat
		addresses          []netip.Addr
		null               sql.Null[string]
		tree               tree
	}
	want := awkward{
		extremes: [4]int64{math.MinInt64, -1, 0, math.MaxInt64}, none: nil, noneBytes: nil, noMap: nil, missing: nil,
		small: -128, large: math.MaxUint64, empty: []int{}, noBytes: []byte{},
		emptyMap: map[int]struct{}{}, zero: new(0), twice: new((*string)(nil)), invalid: "\xff\x00", complex: 1 - 2i, units: make([]struct{}, 3),
		times: []time.Time{
			{}, time.Now(), time.Now().UTC(), time.Date(-5000, 1, 1, 0, 0, 0, 1, time.FixedZone("odd", 1)),
			time.Date(2026, 7, 1, 0, 0, 0, 0, testkit.Must(time.LoadLocation("Europe/Oslo"))),
		},
		stamped: stamped{time.Unix(1, 2), "kept"}, big: new(big.Int).Lsh(big.NewInt(-3), 200), ratio: big.NewRat(1, 3),
		addresses: []netip.Addr{{}, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("fe80::1%eth0")},
		null:      sql.Null[string]{V: "unset"}, tree: tree{[]*tree{nil, {labels: map[string]tree{"": {}}}}, nil},
	}
	if got := roundTrip(t, want); !reflect.DeepEqual(got, want) || got.times[1] != want.times[1] || got.addresses[2] != want.addresses[2] {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	for _, bits := range []uint64{0x7ff8000000000123, 1 << 63, 1} {
		testkit.Equal(t, math.Float64bits(roundTrip(t, math.Float64frombits(bits))), bits)
	}
	testkit.Equal(t, fmt.Sprint(roundTrip(t, map[float64]int{math.NaN(): 1})), "map[NaN:1]")
	testkit.Equal(t, roundTrip(t, counter{func() byte { return 7 }}).value(), 7)
}

func TestWhatCannotBeCarriedIsRefused(t *testing.T) {
	type inheriting struct {
		time.Time
		Values map[string]any
	}
	testkit.Says(t, testkit.Err(codec.New[[]inheriting]()), "inheriting[i].Values[key] is of type interface {}", "MarshalBinary")
	testkit.Says(t, testkit.Err(codec.New[struct{ f func() }]()), ".f is of type func()")

	loop := new(tree)
	loop.children = []*tree{loop, loop}
	testkit.Says(t, testkit.Must(codec.New[tree]()).Write(new(codec.Writer), loop), "refers to itself")
	testkit.Is(t, testkit.Must(codec.New[counter]()).Write(new(codec.Writer), new(counter)), testkit.ErrBoom)
}

func TestZonesThatAreAlikeAreHeldOnce(t *testing.T) {
	c, w := testkit.Must(codec.New[time.Time]()), codec.Writer{Locals: new(codec.Locals)}
	sizes := map[int]bool{}
	for i := range 1000 {
		at := testkit.Must(time.Parse(time.RFC3339, "2026-01-31T10:00:00+05:"+[]string{"30", "45"}[i%2]))
		w.Bytes = w.Bytes[:0]
		testkit.NoError(t, c.Write(&w, &at))
		var back time.Time
		testkit.NoError(t, c.Read(&codec.Reader{Bytes: w.Bytes, Locals: w.Locals}, &back))
		testkit.Equal(t, back.String(), at.String())
		sizes[len(w.Bytes)] = true // which would grow with the number of the zone
	}
	testkit.Equal(t, len(sizes), 1)
}

func TestACycleIsFoundWithinAFewLaps(t *testing.T) {
	type node struct {
		note   string
		next   *node
		byName map[string]node
	}
	c := testkit.Must(codec.New[node]())
	note := strings.Repeat("x", 1000)
	ring, inMap := &node{note: note}, &node{note: note, byName: map[string]node{}}
	ring.next = &node{next: &node{next: ring}}
	inMap.byName["self"] = *inMap
	for _, loop := range []*node{ring, inMap} {
		var w codec.Writer
		if testkit.Says(t, c.Write(&w, loop), "refers to itself"); len(w.Bytes) > 10*len(note) {
			t.Errorf("wrote %d bytes before the cycle was found", len(w.Bytes))
		}
	}
	shared := &node{note: "twice"}
	testkit.NoError(t, c.Write(new(codec.Writer), &node{next: shared, byName: map[string]node{"a": {next: shared}, "b": {next: shared}}}))
}
