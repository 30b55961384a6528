package cell

import (
	"fmt"
	"strings"
	"time"
)

// isoLayouts are the forms of ISO 8601 in use, the common ones first. Parse
// accepts a fraction after the seconds without being told. A date of eight bare
// digits is left out, because 01021112 need not begin with its year.
var isoLayouts = func() []string {
	layouts := []string{time.DateOnly}
	for _, clock := range []string{"2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", "20060102T150405"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
			layouts = append(layouts, clock+zone)
		}
	}
	return layouts
}()

// Time reads a date, with or without a time of day.
func (s *Spelling) Time(field string) (time.Time, error) {
	text := strings.TrimSpace(field)
	if text == "" {
		return time.Time{}, errBlank
	}
	for _, layouts := range [][]string{s.Layouts, isoLayouts} {
		for _, layout := range layouts {
			// In UTC, so that the result does not depend on the machine's zone.
			t, err := time.ParseInLocation(layout, text, time.UTC)
			if err != nil {
				continue
			}
			// Parse takes any zone that it knows only by name for UTC.
			if zone, _ := t.Zone(); zone != "UTC" && zone != "GMT" && !strings.Contains(layout, "07") {
				return time.Time{}, fmt.Errorf("%.80q names its zone, which does not settle the offset; "+
					"read the field as text, and pass it to time.ParseInLocation", field)
			}
			return t, nil
		}
	}
	if len(s.Layouts) > 0 {
		return time.Time{}, fmt.Errorf("%.80q is not a valid time in ISO 8601 or in a TimeLayout of %q", field, s.Layouts)
	}
	return time.Time{}, fmt.Errorf(`%.80q is not an ISO 8601 time, such as 2026-01-31; give its form with the option TimeLayout, as in TimeLayout("02/01/2006") for day first`, field)
}
