// Package isotime parses the usual forms of ISO 8601, several times as fast as package time. Its callers leave all
// other text, and the wording of faults, to that package.
package isotime

import (
	"encoding/binary"
	"time"

	"github.com/transduce/transduce/internal/value/zone"
)

// A Parser reads times such as 2026-01-31, 2026-01-31 12:00:00 and 2026-01-31T12:00:00.5+01:00.
type Parser struct {
	// Home is the zone of a time that has no offset. It must be set.
	Home *time.Location

	// The date and the zone of one time are often those of the next.
	date     [10]byte
	midnight int64 // of date, in seconds since 1970
	hasDate  bool
	zone     *time.Location // nil, or the one for offset
	offset   int
}

// Parse sets *into to the time in text, in the zone where zone.Share puts it. It reports false for any other text.
func (p *Parser) Parse(into *time.Time, text []byte) (ok bool) {
	if len(text) < len(p.date) || (!p.hasDate || [10]byte(text) != p.date) && !p.setDate(text) {
		return false
	}
	seconds, nanos, rest := p.midnight, int64(0), text[len(p.date):]
	if len(rest) > 0 {
		if len(rest) < len("T15:04:05") || rest[0] != 'T' && rest[0] != ' ' {
			return false
		}
		hour, minute, second, ok := threePairs(rest[1:], ':')
		if !ok || hour > 23 || minute > 59 || second > 59 {
			return false
		}
		seconds, rest = seconds+int64(hour*3600+minute*60+second), rest[len("T15:04:05"):]
	}
	if len(rest) > 1 && rest[0] == '.' && rest[1]-'0' <= 9 {
		rest = rest[1:]
		for unit := int64(1e8); len(rest) > 0 && rest[0]-'0' <= 9; unit /= 10 {
			nanos, rest = nanos+int64(rest[0]-'0')*unit, rest[1:]
		}
	}
	offset, ok := offsetOf(rest)
	switch t := time.Unix(seconds-int64(offset), nanos).UTC(); {
	case !ok:
	case offset == 0 && p.Home == time.UTC:
		*into = t
	case len(rest) == 0:
		*into = Local(t, p.Home)
	default:
		*into = p.inZone(t, offset)
	}
	return ok
}

// ParseRFC3339 is Parse for a time that must have a T, and a Z or an offset.
func (p *Parser) ParseRFC3339(into *time.Time, text []byte) (ok bool) {
	if len(text) < len("2006-01-02T15:04:05Z") || text[len(p.date)] != 'T' {
		return false
	}
	sign := text[len(text)-len("-07:00")]
	return (text[len(text)-1] == 'Z' || sign == '+' || sign == '-') && p.Parse(into, text)
}

// Local returns the time at which the clocks of home show what clock, which is in UTC, shows. If they skip
// that reading, it is later by as much as they skip, so a day with no midnight begins with its first
// moment. [time.Date] moves it back in some zones.
func Local(clock time.Time, home *time.Location) time.Time {
	t := time.Date(clock.Year(), time.January, clock.YearDay(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), home)
	_, offset := t.Zone()
	if behind := clock.Unix() - t.Unix() - int64(offset); behind > 0 {
		return t.Add(time.Duration(behind) * time.Second)
	}
	return t
}

func (p *Parser) setDate(text []byte) (ok bool) {
	century, isNumber := pair(text)
	year, month, day, ok := threePairs(text[2:], '-')
	t := time.Date(100*century+year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	p.date, p.midnight = [10]byte(text), t.Unix()
	p.hasDate = ok && isNumber && t.Month() == time.Month(month) // Date carries a day too many or too few into another month
	return p.hasDate
}

// pair reads two digits.
func pair(text []byte) (n int, ok bool) {
	tens, ones := text[0]-'0', text[1]-'0'
	return 10*int(tens) + int(ones), tens <= 9 && ones <= 9
}

// threePairs reads eight bytes such as 15:04:05.
func threePairs(text []byte, separator byte) (a, b, c int, ok bool) {
	const eachByte, separators = 0x0101010101010101, 1<<16 | 1<<40
	w := binary.LittleEndian.Uint64(text) ^ '0'*eachByte ^ uint64(separator^'0')*separators
	ok = (w|(w+(0x80-10)*eachByte))&(0x80*eachByte)|w&(0xff*separators) == 0
	w = w*10 + w>>8
	return int(byte(w)), int(byte(w >> 24)), int(byte(w >> 48)), ok
}

// offsetOf reads nothing, Z, or an offset such as -07:00, in seconds.
func offsetOf(text []byte) (offset int, ok bool) {
	if len(text) != len("-07:00") {
		return 0, len(text) == 0 || string(text) == "Z"
	}
	hours, hasHours := pair(text[1:])
	minutes, hasMinutes := pair(text[4:])
	if offset = hours*3600 + minutes*60; text[0] == '-' {
		offset = -offset
	}
	return offset, hasHours && hasMinutes && hours < 24 && minutes < 60 && text[3] == ':' && (text[0] == '+' || text[0] == '-')
}

// inZone puts t, which is in UTC, where zone.Share puts a time with the given offset.
func (p *Parser) inZone(t time.Time, offset int) time.Time {
	if _, atHome := t.In(p.Home).Zone(); atHome == offset {
		return t.In(p.Home)
	} else if offset == 0 {
		return t
	} else if p.zone == nil || p.offset != offset {
		p.zone, p.offset = zone.Fixed("", offset), offset
	}
	return t.In(p.zone)
}
