package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// postgresSettings are the settings by which the server reads a value. It refuses what it cannot
// read, so the checks here are for what it would guess at, or change with no error.
type postgresSettings struct {
	// These are true if the connection has set them. The server's own say nothing about a file.
	hasDateOrder, hasZone bool

	moneyDecimals int
	moneyPoint    string
	moneyDigits   *regexp.Regexp // matches an amount whose separators are in their places
}

func (p *postgres) readSettings(ctx context.Context) (s postgresSettings, err error) {
	var one string // as money, such as $1.00
	err = p.tx.QueryRow(ctx, `SELECT (SELECT source = 'client' FROM pg_settings WHERE name = 'DateStyle'),
		(SELECT source = 'client' FROM pg_settings WHERE name = 'TimeZone'), scale(1::money::numeric), 1::money::text`,
	).Scan(&s.hasDateOrder, &s.hasZone, &s.moneyDecimals, &one)
	// A datestyle such as ISO names no order.
	s.hasDateOrder = s.hasDateOrder && dateOrder.MatchString(fmt.Sprint(p.conn.Config().RuntimeParams))
	s.moneyPoint = "."
	if strings.Contains(one, "1,0") {
		s.moneyPoint = ","
	}
	point := regexp.QuoteMeta(s.moneyPoint)
	thousands := `[^\d` + point + `]`
	s.moneyDigits = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(` + thousands + `\d{2,3})*` + thousands + `\d{3})(` + point + `\d+)?$`)
	return s, err
}

// checkFor returns the check for a type, or nil. The modifier is the server's code for what follows
// the type's name, as in numeric(5,2), or is negative.
func (s postgresSettings) checkFor(types *pgtype.Map, oid uint32, modifier int32) func(string) error {
	secondDecimals := 6
	if modifier >= 0 {
		secondDecimals = int(modifier)
	}
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID:
		scale := int((modifier - 4) << 21 >> 21) // the low 11 bits, with their sign
		return checkPostgresNumber(func(n number) bool { return modifier < 0 || n.decimals() <= scale })
	case pgtype.Float4OID:
		return checkPostgresNumber(func(n number) bool { return n.fitsFloat(32) })
	case pgtype.Float8OID:
		return checkPostgresNumber(func(n number) bool { return n.fitsFloat(64) })
	case moneyOID:
		return s.checkMoney
	case pgtype.DateOID:
		return func(text string) error { return cmp.Or(s.checkDateOrder(text), checkNoClock(text)) }
	case pgtype.TimeOID:
		return func(text string) error { return cmp.Or(checkNoOffset(text), checkSeconds(text, secondDecimals)) }
	case pgtype.TimetzOID:
		return func(text string) error { return cmp.Or(s.checkZone(text), checkSeconds(text, secondDecimals)) }
	case pgtype.TimestampOID:
		return func(text string) error {
			return cmp.Or(s.checkDateOrder(text), checkNoOffset(text), checkSeconds(text, secondDecimals))
		}
	case pgtype.TimestamptzOID:
		return func(text string) error {
			return cmp.Or(s.checkDateOrder(text), s.checkZone(text), checkSeconds(text, secondDecimals))
		}
	}
	if t, ok := types.TypeForOID(oid); ok {
		switch codec := t.Codec.(type) {
		case *pgtype.ArrayCodec:
			return checkElements(s.checkFor(types, codec.ElementType.OID, modifier))
		case *pgtype.RangeCodec:
			return checkElements(s.checkFor(types, codec.ElementType.OID, modifier))
		case *pgtype.MultirangeCodec:
			return s.checkFor(types, codec.ElementType.OID, modifier)
		}
	}
	return nil
}

const moneyOID = 790

var element = regexp.MustCompile(`"[^"]*"|[^"{}()\[\],\\]+`)

// checkElements makes the check for an array or a range from that for its elements.
func checkElements(check func(string) error) func(string) error {
	if check == nil {
		return nil
	}
	return func(text string) (err error) {
		for _, e := range element.FindAllString(text, -1) {
			if fault := check(strings.Trim(e, `"`)); fault != nil {
				if err = fault; !isLoss(err) {
					break
				}
			}
		}
		return err
	}
}

func checkPostgresNumber(fits func(number) bool) func(string) error {
	return func(text string) error {
		switch n, ok := parseNumber(text); {
		case ok && n.hasLeadingZero():
			return errLeadingZeros
		case ok && !fits(n):
			return errRounded
		}
		return nil
	}
}

// checkMoney is needed because the server passes over a thousands separator anywhere, so 1,5 is 15.
func (s postgresSettings) checkMoney(text string) error {
	amount := strings.TrimFunc(text, func(r rune) bool { return (r < '0' || r > '9') && r != '.' && r != ',' })
	amount = strings.TrimRight(amount, ".,") // as in kr.
	if !s.moneyDigits.MatchString(amount) {
		return fmt.Errorf("has a separator that the server would ignore, since its lc_monetary has the decimal mark %q. "+
			"Write amounts as in 1234%s50, or declare the column as TEXT", s.moneyPoint, s.moneyPoint)
	}
	if _, fraction, _ := strings.Cut(amount, s.moneyPoint); len(strings.TrimRight(fraction, "0")) > s.moneyDecimals {
		return errRounded
	}
	return nil
}

var (
	dateOrder = regexp.MustCompile(`(?i)datestyle[:=][\w,\\ ]*?\b(DMY|MDY|YMD|Euro|European|US|NonEuro|NonEuropean|German)\b`)
	// shortDate matches a date whose order only the setting tells, such as 01/02/2026 or 01-Feb-26.
	shortDate = regexp.MustCompile(`(?i)^\s*([a-z]{3,9},?\s+)?\d\d?[-/. ]+(\d\d?[-/. ]+\d|[a-z]{3,9}[-/. ]+\d\d?(\s|$))`)
	sixDigits = regexp.MustCompile(`^\s*\d{6}([\sT]|$)`)
	// clock matches a time of day, with the digits after its seconds, AM or PM, and its zone.
	clock = regexp.MustCompile(`(?i)(\d\d?:\d\d?(?::\d\d?)?|\dT\d{4,6})(?:\.(\d*))?\s*([ap]m\b)?(?:\s+\d{4}\b)?\s*(z\b|[+-]\d[\d:]*|[a-z]{3}\S*)?`)
	utc   = regexp.MustCompile(`(?i)^(z|utc|gmt|[+-][0:]+)$`)

	errDateOrder = errors.New("does not say which number is the day. Add datestyle=DMY to -db if that comes first, or else datestyle=MDY or datestyle=YMD")
	errSixDigits = errors.New("would be read as year, month and day, whatever the settings. Write it as in 2026-01-31, or declare the column as TEXT")
	errNoZone    = errors.New("has no time zone. Name the file's zone in -db, as in timezone=UTC or timezone=Europe/Oslo")
)

const (
	errClockDropped  loss = "would lose its time of day. To keep it, declare the column as timestamp"
	errOffsetDropped loss = "would lose its time zone. To keep the instant, declare the column WITH TIME ZONE"
)

func (s postgresSettings) checkDateOrder(text string) error {
	switch year, _ := cutDigits(text); {
	case len(year) == 4:
	case sixDigits.MatchString(text):
		return errSixDigits
	case !s.hasDateOrder && shortDate.MatchString(text):
		return errDateOrder
	}
	return nil
}

// A clockText is the time of day in a value, in parts that are empty if it has none.
type clockText struct{ digits, fraction, half, zone string }

func findClock(text string) clockText {
	if len(text) >= len(time.DateTime) && text[4] == '-' && text[13] == ':' && text[16] == ':' { // the usual form, which needs no search
		fraction, zone := cutDigits(strings.TrimPrefix(text[19:], "."))
		if zone == "" || zone == "Z" || zone[0] == '+' || zone[0] == '-' {
			return clockText{digits: text[11:19], fraction: strings.TrimRight(fraction, "0"), zone: zone}
		}
	}
	if strings.ContainsAny(text, ":Tt") {
		if m := clock.FindStringSubmatch(text); m != nil {
			digits := m[1][strings.IndexAny(m[1], "Tt")+1:]
			return clockText{digits, strings.TrimRight(m[2], "0"), strings.ToUpper(m[3]), m[4]}
		}
	}
	return clockText{}
}

func (s postgresSettings) checkZone(text string) error {
	if !s.hasZone && strings.ContainsAny(text, "0123456789") && findClock(text).zone == "" { // a word such as infinity needs none
		return errNoZone
	}
	return nil
}

// checkNoOffset lets UTC pass, which is what a column with no zone usually holds.
func checkNoOffset(text string) error {
	if zone := findClock(text).zone; zone != "" && zone != "Z" && !utc.MatchString(zone) {
		return errOffsetDropped
	}
	return nil
}

func checkNoClock(text string) error {
	c := findClock(text)
	if c.half == "AM" {
		c.digits = strings.TrimPrefix(c.digits, "12")
	}
	if strings.Trim(c.digits, "0:") != "" || c.fraction != "" {
		return errClockDropped
	}
	return nil
}

func checkSeconds(text string, decimals int) error {
	if strings.Contains(text, ".") && len(findClock(text).fraction) > decimals {
		return errRounded
	}
	return nil
}
