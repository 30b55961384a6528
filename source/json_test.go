package source_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestJSONArray(t *testing.T) {
	const content = "\uFEFF [\r\n\"a,]\\\"\\\\\",\n  [1, {\"b\": \"}\"}] ,null\n]\n"
	slowly := source.Opener("in", func() (io.ReadCloser, error) {
		return io.NopCloser(iotest.OneByteReader(strings.NewReader(content))), nil
	})
	for _, in := range []source.Input{source.Text(content), slowly} {
		gives(t, source.JSONArray[any](in), any(`a,]"\`), any([]any{1.0, map[string]any{"b": "}"}}), nil)
	}
	gives(t, source.JSONArray[int](source.Text("[ ]")))
	for size := range len(content) - len("\n") {
		if _, err := source.Collect(source.JSONArray[any](source.Text(content[:size]))); err == nil {
			t.Errorf("an array that is cut at %d gives no error", size)
		}
	}
	for content, says := range map[string]string{"{}\n{}": "JSONLines", "[1]\n[2]": "JSONLines", "[1,]": "no comma", "[1 2]": "invalid"} {
		testkit.Says(t, testkit.Err(source.Collect(source.JSONArray[int](source.Text(content)))), says)
	}
	for _, content := range []string{"[\n1\n]", "[1,2]"} {
		testkit.Says(t, testkit.Err(source.Collect(source.JSONLines[int](source.Text(content)))), "JSONArray")
	}

	var skipped []int
	skip := source.OnError(func(e *source.Error) error { skipped = append(skipped, e.Line); return nil })
	bad := source.Text("[1,\n\"x\",\n\"" + strings.Repeat(",", 200_000) + "\",\n123456,\n2]")
	testkit.Equal(t, testkit.Must(source.Collect(source.JSONArray[int](bad, skip, source.MaxLineBytes(5)))), []int{1, 2})
	testkit.Equal(t, skipped, []int{2, 3, 4})
	_, err := xf.Into(source.JSONArray[int](source.Text("[\n\n7]")), xf.Check(func(int) error { return testkit.ErrBoom }))
	at(t, err, 3, "7")
}

func TestJSONArrayHoldsOneElement(t *testing.T) {
	src := source.JSONArray[int](source.Text("[" + strings.Repeat("1,"+strings.Repeat(" ", 1000), 20_000) + "1]"))
	if allocated := testkit.Allocated(func() { testkit.Must(rf.Reduce(src, rf.Count[int]())) }); allocated > 8<<20 {
		t.Errorf("allocated %d bytes for an array of 20 MB", allocated)
	}
	endless := &testkit.Endless{Start: `["`}
	testkit.Says(t, testkit.Err(source.Collect(source.JSONArray[string](source.Reader(endless), source.MaxLineBytes(1<<20)))), "MaxLineBytes")
}

func TestJSONLines(t *testing.T) {
	type event struct {
		ID   int
		Tags []string
	}
	content := "\uFEFF" + `{"id":1,"tags":["a"]}` + "\r\n \r\n" + `{"ID":2}`
	gives(t, source.JSONLines[event](source.File(testkit.File(t, "a.jsonl", content))), event{1, []string{"a"}}, event{2, nil})
	gives(t, source.JSONLines[*event](source.Text("null")), nil)

	for bad, remedy := range map[string]string{
		`{"id":`: "one whole JSON value", `{} {}`: "one whole JSON value", "{}\r{}": `Separator("\r")`, "{\x00}\x00": "UTF-16",
		`{"id":"1,5"}`: "cannot unmarshal", "{\"tags\":[\"\xe9\"]}": "Encoding", "null": "pointer",
	} {
		in := source.Text("{}\n" + bad + "\n{}")
		_, err := source.Collect(source.JSONLines[event](in))
		at(t, err, 2, bad)
		testkit.Says(t, err, remedy)

		handled := func(result error) source.Source[event] {
			return source.JSONLines[event](in, source.OnError(func(*source.Error) error { return result }))
		}
		gives(t, handled(nil), event{}, event{})
		gives(t, handled(rf.ErrStop), event{})
		_, err = source.Collect(handled(errors.ErrUnsupported))
		at(t, err, 2, bad)
	}
}
