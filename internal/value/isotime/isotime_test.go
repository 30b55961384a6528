package isotime_test

import (
	"testing"
	"time"

	"github.com/transduce/transduce/internal/value/isotime"
	"github.com/transduce/transduce/internal/value/zone"
)

// Each sample must be parsed. So may what one changed, added or missing byte makes of it, but only as package time parses that.
func TestParseRFC3339AgreesWithPackageTime(t *testing.T) {
	parser := isotime.Parser{Home: time.UTC}
	parses := func(text string) bool {
		var got, want time.Time
		if !parser.ParseRFC3339(&got, []byte(text)) {
			return false
		}
		if err := want.UnmarshalText([]byte(text)); err != nil || got != zone.Share(want, time.UTC) {
			t.Fatalf("%q: got %v, want %v, %v", text, got, want, err)
		}
		return true
	}
	for _, sample := range []string{
		"2026-01-31T09:00:00Z", "2024-02-29T23:59:59.123+05:30", "0001-01-01T00:00:00Z", "0000-01-01T00:00:00-00:00",
		"9999-12-31T23:59:59.9999999999-23:59", "1900-02-28T20:50:50.5+00:00",
	} {
		if !parses(sample) {
			t.Errorf("%q is not parsed", sample)
		}
		for i := range len(sample) + 1 {
			before, after := sample[:i], sample[min(i+1, len(sample)):]
			parses(before)
			parses(before + after)
			for b := range 256 {
				parses(before + string([]byte{byte(b)}) + after)
				parses(before + string([]byte{byte(b)}) + sample[i:])
			}
		}
	}
}
