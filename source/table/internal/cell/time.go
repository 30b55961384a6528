package cell

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/value/isotime"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/zone"
)

// clocks returns the layouts of a date with the usual times of day, the common ones
// first. Parse accepts a fraction after the seconds without being told.
//
//go:noinline
func clocks(date string) (layouts []string) {
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
			layouts = append(layouts, date+clock+zone)
		}
	}
	return layouts
}

// dated returns the layouts of each of dates, alone and with a time of day.
func dated(dates ...string) []string {
	layouts := slices.Clone(dates)
	for _, date := range dates {
		layouts = append(layouts, clocks(date+" ")...)
	}
	return layouts
}

// These are the forms that have only one meaning: ISO 8601, and dates that begin with
// their year or name their month. Eight bare digits are left out, because 01021112
// need not begin with its year.
var (
	isoLayouts        = clocks("2006-01-02T")
	spacedISOLayouts  = clocks("2006-01-02 ")
	compactISOLayouts = []string{"20060102T150405Z07:00", "20060102T150405", "20060102T150405Z0700", "20060102T150405Z07"}
	yearFirstLayouts  = dated(time.DateOnly, "2006/1/2", "2006-1-2")
	namedMonthLayouts = dated("2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006")
)

// builtIn returns the layouts that text may have. A parse that fails is slow, so it
// leaves out the others.
func builtIn(text string) []string {
	switch {
	case len(text) > 10 && text[10] == 'T' && text[4] == '-':
		return isoLayouts
	case len(text) > 10 && text[10] == ' ' && text[4] == '-':
		return spacedISOLayouts
	case len(text) > 8 && text[8] == 'T':
		return compactISOLayouts
	case len(text) > 4 && (text[4] == '-' || text[4] == '/'):
		return yearFirstLayouts
	}
	return namedMonthLayouts
}

// Time reads a date, with or without a time of day.
func (s *Spelling) Time(field string) (time.Time, error) {
	text := strings.TrimSpace(field)
	if text == "" {
		return time.Time{}, errBlank
	}
	// The default is UTC, so that the result does not depend on the machine's zone.
	location := cmp.Or(s.Location, time.UTC)
	for _, layout := range s.Layouts {
		if t, ok, err := parseCustom(layout, text, location); ok {
			return zone.Share(t, location), err
		}
	}
	for _, layout := range builtIn(text) {
		if t, err := parseIn(layout, text, location); err == nil {
			return zone.Share(t, location), nil
		}
	}
	return time.Time{}, s.notATime(text)
}

// parseIn is [time.ParseInLocation], but it takes a time with no zone as [isotime.Local] does.
func parseIn(layout, text string, home *time.Location) (time.Time, error) {
	t, err := time.ParseInLocation(layout, text, home)
	if err != nil || home == time.UTC {
		return t, err
	}
	// A time that has been moved back is shortly before a change of the clocks. The longest gap is a day.
	if _, change := t.ZoneBounds(); change.IsZero() || change.Sub(t) > 24*time.Hour {
		return t, nil
	}
	// Only text with no zone takes on whichever one it is parsed in.
	if probe, err := time.ParseInLocation(layout, text, noZone); err == nil && probe.Location() == noZone {
		return isotime.Local(probe.UTC().Add(time.Second), home), nil // with the offset of noZone undone
	}
	return t, nil
}

// noZone has a name and an offset that no text gives.
var noZone = time.FixedZone("?", 1)

// sharingZones returns parse, the method by which t decodes itself. If that is the method of
// a time.Time that t embeds, the time gets the zone that [Spelling.Time] would give it.
func sharingZones(t reflect.Type, parse parser) parser {
	index := zone.Embedded(t, func(into reflect.Value, text string) error { return parse(mem.Of(into.Addr()), text, &Spelling{}) })
	if index == nil {
		return parse
	}
	return func(p mem.Pointer, text string, s *Spelling) error {
		err := parse(p, text, s)
		zone.ShareAt(p.Value(t), index, cmp.Or(s.Location, time.UTC))
		return err
	}
}

// parseCustom reports whether text has a user's layout, and mends what Parse makes of
// the name of a zone.
func parseCustom(layout, text string, location *time.Location) (t time.Time, ok bool, err error) {
	named, hasOffset := strings.Contains(layout, "MST"), strings.Contains(layout, "07")
	if named && hasOffset {
		// On seeing UTC, Parse ignores the offset, and after GMT it takes that for part of the name.
		for _, name := range []string{"UTC", "GMT"} {
			if t, err := parseIn(strings.Replace(layout, "MST", name, 1), text, location); err == nil {
				return t, true, nil
			}
		}
	}
	if t, err = parseIn(layout, text, location); err != nil {
		return t, false, nil
	}
	// Parse takes a name that the location does not know for UTC.
	if name, _ := t.Zone(); named && !hasOffset && name != "UTC" && name != "GMT" && t.Location() != location {
		return time.Time{}, true, fmt.Errorf("%.80q names its zone, which does not settle the offset; "+
			"give the place that has that name with the option Location", text)
	}
	return t, true, nil
}

// notATime is the failure of text, with the layouts that would read it.
func (s *Spelling) notATime(text string) error {
	if IsNullWord(text) {
		return noValue(text)
	} else if totalLabel.MatchString(text) {
		return fmt.Errorf("%.80q is not a time; %s", text, totalRemedy)
	}
	problem := fmt.Sprintf("%.80q is not an ISO 8601 time, such as 2026-01-31", text)
	option := "use the option"
	if len(s.Layouts) > 0 {
		problem = fmt.Sprintf("%.80q is not a valid time in ISO 8601 or in a TimeLayout of %q", text, s.Layouts)
		option = "if that is the form of the whole file, replace those with" // to add one could mix days with months
	}
	if layouts := suggestLayouts(text); len(layouts) > 0 {
		return fmt.Errorf("%s; %s %s", problem, option, strings.Join(layouts, ", or "))
	}
	if _, ok := Digits(text); ok && (len(text) == 9 || len(text) == 10 || len(text) == 13) {
		unix, unit := "time.Unix(n, 0)", "seconds"
		if len(text) == 13 {
			unix, unit = "time.UnixMilli(n)", "milliseconds"
		}
		return &respellError{problem + "; if it counts " + unit + " since 1970,",
			"func(s string) string { if n, err := strconv.ParseInt(s, 10, 64); err == nil { s = " + unix + ".UTC().Format(time.RFC3339Nano) }; return s })"}
	}
	return fmt.Errorf("%s; if it is a valid time, give its form with the option TimeLayout or rewrite it with Respell, and if it means no value, list it in Nulls", problem)
}

// suggestLayouts returns an option for each order of day, month and year that reads text.
func suggestLayouts(text string) (options []string) {
	separator := "/"
	if i := strings.IndexAny(text, "/.-"); i >= 0 {
		separator = text[i : i+1]
	}
	for _, order := range []struct {
		what  string
		dates []string
	}{
		{" for day first", []string{"02/01/2006", "2/1/2006", "02/01/06", "2/1/06", "02/Jan/2006", "02/Jan/06", "2 Jan 06", "02012006"}},
		{" for month first", []string{"01/02/2006", "1/2/2006", "01/02/06", "1/2/06", "Jan 2 2006", "01022006"}},
		{" for year first", []string{"2006/01/02", "06/01/02", "20060102", "2006/01", "2006"}},
		{"", []string{time.RFC1123Z, time.RFC1123, time.ANSIC, time.UnixDate, "02/Jan/2006:15:04:05 -0700", "Jan 2006", "January 2006", time.TimeOnly}},
	} {
		if layout := firstThatReads(text, separator, order.dates); layout != "" {
			options = append(options, fmt.Sprintf("TimeLayout(%q)%s", layout, order.what))
		}
	}
	return options
}

func firstThatReads(text, separator string, dates []string) string {
	for _, date := range dates {
		for _, clock := range []string{"", " 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM", " 15:04:05 -0700", " 15:04:05 -07:00", " 15:04:05 MST", " 15:04:05 -0700 MST"} {
			layout := strings.ReplaceAll(date, "/", separator) + clock
			if _, err := time.Parse(layout, text); err == nil {
				return layout
			}
		}
	}
	return ""
}
