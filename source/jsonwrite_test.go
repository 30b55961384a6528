package source_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// jsonOf returns the line for v, which must be the same under Fold.
func jsonOf[T any](t *testing.T, v T) (string, error) {
	t.Helper()
	var serial, folded strings.Builder
	_, err := rf.Reduce(source.Of(v), rf.WriteJSONLines[T](&serial))
	_, foldErr := xf.Fold(t.Context(), source.Of(v), xf.Identity[T](), rf.WriteJSONLines[T](&folded))
	testkit.Equal(t, folded.String(), serial.String())
	testkit.Equal(t, foldErr == nil, err == nil)
	return strings.TrimSuffix(serial.String(), "\n"), err
}

// A linked has a field for every linked type, as the types of an API client do. Each type argument makes another.
type (
	linked[T any] struct {
		ID int
		links
		At *time.Time `json:",omitempty"`
	}
	links struct {
		A    *linked[[0]int]    `json:",omitempty"`
		B    *linked[[1]int]    `json:",omitempty"`
		C    *linked[[2]int]    `json:",omitempty"`
		D    *linked[[3]int]    `json:",omitempty"`
		E    *linked[[4]int]    `json:",omitempty"`
		F    *linked[[5]int]    `json:",omitempty"`
		G    *linked[[6]int]    `json:",omitempty"`
		H    *linked[[7]int]    `json:",omitempty"`
		I    *linked[[8]int]    `json:",omitempty"`
		J    *linked[[9]int]    `json:",omitempty"`
		K    *linked[[10]int]   `json:",omitempty"`
		L    *linked[[11]int]   `json:",omitempty"`
		M    *linked[[12]int]   `json:",omitempty"`
		N    *linked[[13]int]   `json:",omitempty"`
		O    *linked[[14]int]   `json:",omitempty"`
		P    *linked[[15]int]   `json:",omitempty"`
		More map[string][]links `json:",omitempty"`
	}
)

func TestTypesThatPointToEachOtherArePlannedOnce(t *testing.T) {
	v := linked[int]{ID: 1, links: links{P: &linked[[15]int]{ID: 2, links: links{A: &linked[[0]int]{ID: 3}}}}}
	const want = `{"ID":1,"P":{"ID":2,"A":{"ID":3}}}`
	var line string
	var read []linked[int]
	allocated := testkit.Allocated(func() {
		line = testkit.Must(jsonOf(t, v))
		read = testkit.Must(source.Collect(source.JSONLines[linked[int]](source.Text(want))))
	})
	testkit.Equal(t, line, want)
	testkit.Equal(t, read[0].P.A.ID, 3)
	if allocated > 8<<20 {
		t.Errorf("allocated %d bytes to plan 17 types", allocated)
	}
}

type textLabel struct{ text string }

func (l textLabel) MarshalText() ([]byte, error) { return []byte(l.text), nil }

func TestWritingJSONRefusesTextThatIsNotUTF8(t *testing.T) {
	type node struct {
		Next *node
		Name string `json:",string"`
	}
	//nolint:staticcheck // odd tags are what is tested
	type tagged struct {
		Name  string            `json:"name,required"`
		Extra map[string]string `json:",embed"`
	}
	places := func(s string) []any {
		return []any{
			s, &s, []string{s}, node{Next: &node{Name: s}}, map[string]int{s: 1}, map[int]any{1: []any{s}}, sql.NullString{String: s, Valid: true},
			textLabel{s}, map[textLabel]int{{s}: 1}, json.RawMessage(`"` + s + `"`), tagged{Name: s}, tagged{Extra: map[string]string{"k": s}},
		}
	}
	for _, v := range places("Z\xfcrich") {
		testkit.Says(t, testkit.Err(jsonOf(t, v)), `Z\xfcrich`, "not UTF-8", "Encoding(charmap.Windows1252)", "[]byte")
	}
	testkit.Says(t, testkit.Err(jsonOf(t, struct{ Town string }{"\xff"})), `key "Town"`)

	decoded := testkit.Must(source.Collect(source.Lines(source.Text("Z\xfcrich").Encoding(charmap.Windows1252))))[0]
	for _, v := range places(decoded + "\ufffd") {
		if line := testkit.Must(jsonOf(t, v)); !strings.Contains(line, "Zürich\ufffd") {
			t.Errorf("%T gives %s", v, line)
		}
	}
	readsAs(t, testkit.Must(jsonOf(t, []byte("Z\xfcrich"))), []byte("Z\xfcrich"))
}

func TestWritingJSONKeepsTheInstantOfATime(t *testing.T) {
	at := time.Date(1890, 1, 1, 12, 0, 0, 0, testkit.Must(time.LoadLocation("Europe/Berlin"))) // at +00:53:28
	for _, v := range []any{
		at, &at, []time.Time{at}, map[string]any{"k": at}, map[time.Time]int{at: 1}, sql.NullTime{Time: at, Valid: true},
		stamp{at}, struct{ *time.Time }{&at}, map[stamp]int{{at}: 1}, event{Next: &event{At: at}},
	} {
		if line := testkit.Must(jsonOf(t, v)); !strings.Contains(line, `"1890-01-01T11:06:32Z"`) {
			t.Errorf("%T gives %s", v, line)
		}
	}
	testkit.Equal(t, testkit.Must(jsonOf(t, at.AddDate(130, 0, 0))), `"2020-01-01T12:00:00+01:00"`)
}

func TestWritingJSONFindsANullTypeAnywhere(t *testing.T) {
	//nolint:staticcheck // an odd tag is what is tested
	type row struct {
		N    sql.NullInt64 `json:"n,required"`
		Zero sql.NullInt64 `json:",omitzero"`
		Next *row          `json:",omitempty"`
	}
	five := sql.NullInt64{Int64: 5, Valid: true}
	testkit.Equal(t, testkit.Must(jsonOf(t, map[string]any{"a": five, "b": []any{&five, sql.NullInt64{Int64: 7}}, "c": row{Next: &row{N: five}}})),
		`{"a":5,"b":[5,null],"c":{"n":null,"Next":{"n":5}}}`)
}

func TestWritingNaNNamesItsRemedy(t *testing.T) {
	for _, v := range []any{math.NaN(), float32(math.Inf(1)), map[string]float64{"k": math.Inf(-1)}} {
		_, err := jsonOf(t, struct{ Mean any }{v})
		testkit.Says(t, err, "key ", "nil pointer", "sql.NullFloat64")
		_, wraps := errors.AsType[*json.UnsupportedValueError](err)
		testkit.Equal(t, wraps, true)
	}
	testkit.Equal(t, testkit.Must(jsonOf(t, []any{(*float64)(nil), sql.NullFloat64{Float64: math.NaN()}})), "[null,null]")
}
