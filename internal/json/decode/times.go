package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/zone"
)

// timeLayouts has the forms of ISO 8601 that tables read, and BigQuery's, which ends in UTC.
// Parse accepts a fraction after the seconds without being told.
var timeLayouts = func() (layouts []string) {
	for _, clock := range []string{"2006-01-02 15:04:05", "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", "20060102T150405"} {
		for _, offset := range []string{"Z07", " UTC", "Z0700", "Z07:00", ""} {
			layouts = append(layouts, clock+offset)
		}
	}
	return layouts
}()

// parseTime reports whether it could set a time to the one in text. With no offset, that is in UTC.
func (d *decoder) parseTime(into *time.Time, text []byte) bool {
	return d.times.Parse(into, text) || d.parseRareTime(into, text)
}

func (d *decoder) parseRareTime(into *time.Time, text []byte) bool {
	for range timeLayouts {
		if t, err := time.ParseInLocation(timeLayouts[d.layout], mem.String(text), time.UTC); err == nil {
			*into = zone.Share(t, time.UTC)
			return true
		}
		d.layout = (d.layout + 1) % len(timeLayouts)
	}
	return false
}

// decodesAsTime reports whether t is time.Time, or gets its methods from one that it embeds. A type with a
// method of its own for other forms must see them as they are, so that method is tried on a spare value.
func decodesAsTime(t reflect.Type) (ok bool) {
	if zonesIn(t) == nil {
		return false
	}
	defer func() { _ = recover() }() // a panic shows a method of its own
	sample := time.Date(2001, 2, 3, 4, 5, 6, 0, time.FixedZone("", 7*60*60))
	for _, layout := range append([]string{time.DateOnly}, timeLayouts...) {
		text := []byte(strconv.Quote(sample.Format(layout)))
		if (json.Unmarshal(text, reflect.New(t).Interface()) == nil) != (json.Unmarshal(text, new(time.Time)) == nil) {
			return false
		}
	}
	return true
}

// zonesIn returns the visitor for a time.Time, or for a struct that is decoded as the one that it embeds.
func zonesIn(t reflect.Type) visitor {
	index := zone.Embedded(t, func(into reflect.Value, text string) error {
		return json.Unmarshal([]byte(strconv.Quote(text)), into.Addr().Interface())
	})
	if index == nil && t != timeType {
		return nil
	}
	return func(v reflect.Value) error {
		zone.ShareAt(v, index, time.UTC)
		return nil
	}
}

// isBadTime reports whether err is the failure to decode a time, which encoding/json passes on with no key.
func isBadTime(err error) bool {
	_, ok := errors.AsType[*time.ParseError](err)
	return ok || err != nil && strings.HasPrefix(err.Error(), "Time.UnmarshalJSON: ")
}

// explainTime adds the key to the failure to decode a time in text.
func (d *standard) explainTime(text []byte, err error) error {
	if path := d.pathOf(text, err); path != "" {
		err = fmt.Errorf("key %.200q: %w", path, err)
	}
	if bad, ok := errors.AsType[*time.ParseError](err); ok && bad.Layout != time.RFC3339 {
		return err // from a user's own method
	}
	return fmt.Errorf(`%w; a time.Time must be in ISO 8601, such as "2026-01-31T09:00:00Z", "2026-01-31 09:00:00" or "2026-01-31", `+
		"so for another form use a string, a number or a type with its own UnmarshalJSON", err)
}

// maxPathDepth bounds the search for a key, since each level reads its text again.
const maxPathDepth = 16

// pathOf returns the path, such as items[2].at, of the value in text that caused err. It decodes
// one member at a time, inside the keys that lead to it, and so need not know how keys are matched with fields.
func (d *standard) pathOf(text []byte, err error) string {
	var path, before, after string
	fails := func(value string) bool {
		again := json.Unmarshal([]byte(before+value+after), reflect.New(d.typ).Interface())
		return again != nil && again.Error() == err.Error()
	}
	for range maxPathDepth {
		closer, isContainer := map[byte]string{'{': "}", '[': "]"}[text[0]]
		if !isContainer || fails(string(text[0])+closer) {
			break
		}
		before, after = before+string(text[0]), closer+after
		step, label, value := firstMember(text, fails)
		if value == nil {
			break
		}
		path, before, text = path+step, before+label, value
	}
	return strings.TrimPrefix(path, ".")
}

// firstMember finds the first member of a valid object or array for whose text fails is true. It returns its step
// in a path, the key and colon before its value if there are any, and that value, which is nil if there is no such member.
func firstMember(text []byte, fails func(member string) bool) (step, label string, value json.RawMessage) {
	members := json.NewDecoder(bytes.NewReader(text))
	_, _ = members.Token() // the opening bracket
	for i := 0; members.More(); i++ {
		step = "[" + strconv.Itoa(i) + "]"
		if text[0] == '{' {
			key, _ := members.Token()
			quoted, _ := json.Marshal(key)
			step, label = fmt.Sprint(".", key), string(quoted)+":"
		}
		if members.Decode(&value) != nil {
			break
		} else if fails(label + string(value)) {
			return step, label, value
		}
	}
	return "", "", nil
}
