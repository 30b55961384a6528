package source_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

type (
	stamp   struct{ time.Time }
	created struct{ Created time.Time }
	event   struct {
		created
		At      time.Time
		Pointer **time.Time
		List    []time.Time
		Pair    [1]stamp
		ByName  map[string]created
		ByTime  map[time.Time]time.Time
		Null    sql.NullTime
		Next    *event
		Extra   any
	}
)

// seconds is a time whose own method chooses its zone.
type seconds struct{ time.Time }

func (s *seconds) UnmarshalJSON(text []byte) error {
	var n int64
	err := json.Unmarshal(text, &n)
	s.Time = time.Unix(n, 0)
	return err
}

func TestEqualJSONTimesAreOneKey(t *testing.T) {
	line := `{"created":@,"at":@,"pointer":@,"list":[@],"pair":[@],"byName":{"k":{"created":@}},"byTime":{@:@},` +
		`"null":@,"next":{"next":{"at":@}},"extra":12345678901234567890}`
	var times []time.Time
	for _, offset := range []string{"+05:30", "Z", "+00:00", "-00:00", "+01:00", "+05:30"} {
		text := strings.ReplaceAll(line, "@", `"2026-03-01T00:00:00`+offset+`"`)
		for _, e := range testkit.Must(source.Collect(source.Concat(source.JSONLines[event](source.Text(text)), source.JSONArray[event](source.Text("["+text+"]"))))) {
			times = append(times, e.Created, e.At, **e.Pointer, e.List[0], e.Pair[0].Time, e.ByName["k"].Created, e.ByTime[e.At], e.Null.Time, e.Next.Next.At)
		}
	}
	counts := rf.Frequencies[time.Time]()
	first := counts.Start()
	testkit.NoError(t, source.Slice(times).Reduce(first.Step))
	second := testkit.Must(counts.Resume(testkit.Must(first.MarshalBinary())))
	testkit.NoError(t, source.JSONLines[time.Time](source.Text(`"2026-03-01T00:00:00+05:30"`)).Reduce(second.Step))
	testkit.Equal(t, fmt.Sprint(testkit.Must(second.Result())[times[0]], len(testkit.Must(rf.Reduce(source.Slice(times), counts)))), "37 3")
	testkit.Equal(t, times[0].String(), "2026-03-01 00:00:00 +0530 +0530")
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Slice(times), counts))[time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)], 54)
}

func TestJSONTimesDoNotDependOnTheMachinesZone(t *testing.T) {
	for _, zone := range []string{"Asia/Kolkata", "Europe/London"} {
		child := exec.Command(os.Args[0], "-test.run=^TestEqualJSONTimesAreOneKey$")
		child.Env = append(os.Environ(), "TZ="+zone)
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("in %s: %v\n%s", zone, err, out)
		}
	}
}

func TestAZoneThatAMethodChoosesStays(t *testing.T) {
	got := testkit.Must(source.Collect(source.JSONLines[seconds](source.Text("86400"))))
	testkit.Equal(t, got[0].Location() == time.Local, true)
}

func TestOneTimeTwiceAsAKeyIsRefused(t *testing.T) {
	in := source.Text(`{"2026-03-01T00:00:00Z":1,"2026-03-01T00:00:00+00:00":2}`)
	testkit.Says(t, testkit.Err(source.Collect(source.JSONLines[map[time.Time]int](in))), "twice", "string")
	gives(t, source.JSONLines[map[string]int](in), map[string]int{"2026-03-01T00:00:00Z": 1, "2026-03-01T00:00:00+00:00": 2})
}

func TestABadJSONTimeNamesItsKey(t *testing.T) {
	for line, key := range map[string]string{
		`{"extra":"soon", "created":"2026-03-01T00:00:00Z", "at":"soon"}`: "at",
		`{"list":["2026-03-01T00:00:00Z", "01/03/2026"]}`:                 "list[1]",
		`{"next":{"byName":{"a":{},"b":{"CREATED":""}}}}`:                 "next.byName.b.CREATED",
		`{"byTime":{"soon":null}}`:                                        "byTime.soon",
		`{"pair":["2026-02-30T00:00:00Z"],"extra":12345678901234567890}`:  "pair[0]",
	} {
		for _, src := range []source.Source[event]{source.JSONLines[event](source.Text(line)), source.JSONArray[event](source.Text("[" + line + "]"))} {
			testkit.Says(t, testkit.Err(source.Collect(src)), fmt.Sprintf("key %q", key), "2026-01-31T09:00:00Z")
		}
	}
	for _, value := range []string{"1772323200", `{"seconds":5}`} { // for which Go 1.27 names the key in its own words
		err := testkit.Err(source.Collect(source.JSONLines[event](source.Text(`{"next":{"pointer":` + value + `}}`))))
		testkit.Says(t, err, "next.pointer")
		testkit.Equal(t, strings.Contains(err.Error(), "pointer.seconds"), false)
	}
	_, wraps := errors.AsType[*time.ParseError](testkit.Err(source.Collect(source.JSONLines[event](source.Text(`{"at":"soon"}`)))))
	testkit.Equal(t, wraps, true)
}

func TestANumberInAnAnyKeepsItsDigits(t *testing.T) {
	for _, number := range []string{
		"9007199254740993.0", "-9007199254740993.00", "9.007199254740993e15", "9007199254740992.5", "1152921504606847000.0",
		"0.10000000000000002000001", "0.30000000000000003", "1e-400", "1.23456789E-320", "1e+400",
	} {
		gives(t, source.JSONLines[any](source.Text(number+"\n["+number+"]")), any(json.Number(number)), any([]any{json.Number(number)}))
	}
	for number, want := range map[string]float64{
		"9007199254740992.0": 1 << 53, "0.30000000000000004": 0.30000000000000004, "1e300": 1e300, "5e-324": 5e-324, "0e100": 0,
		"0.0000000000000000": 0, "1.5000000000000000000": 1.5, "5.684341886080802e-14": 0x1p-44,
	} {
		gives(t, source.JSONLines[any](source.Text(number)), any(want))
	}
}

func TestLongNumbersKeepTheirDigits(t *testing.T) {
	const line = `{"a":[1.5,{"id":1234567890123456789}],"big":1152921504606846976,"exact":9007199254740992,"tenth":0.10000000000000001}`
	want := map[string]any{
		"a": []any{1.5, map[string]any{"id": json.Number("1234567890123456789")}}, "big": json.Number("1152921504606846976"),
		"exact": 9007199254740992.0, "tenth": 0.1,
	}
	gives(t, source.JSONLines[map[string]any](source.Text(line)), want)
	gives(t, source.JSONArray[any](source.Text("["+line+", 7]")), any(want), 7.0)
	type holder struct {
		A     *[]any
		Exact json.Number
	}
	gives(t, source.JSONLines[holder](source.Text(line)), holder{new(want["a"].([]any)), "9007199254740992"})
	testkit.Says(t, testkit.Err(source.Collect(source.JSONLines[any](source.Text(line+" 1")))), "after top-level value")
}
