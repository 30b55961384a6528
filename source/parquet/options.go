package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// options are those of a field's tag.
type options struct {
	optional bool // NULL, or no column, leaves the value zero
	list     bool // which goes without saying for a slice

	// At most one of these chooses the type of the column.
	date             bool
	timestamp        time.Duration // its unit, or 0
	local            bool          // a timestamp is a clock reading, with no zone
	scale, precision int           // of a decimal; otherwise precision is 0
}

func parseOptions(tag []string) (o options, err error) {
	columnType := ""
	for _, option := range tag {
		switch option {
		case "optional":
			o.optional = true
			continue
		case "list":
			o.list = true
			continue
		case "date":
			o.date = true
		case "timestamp(microsecond)", "timestamp(microsecond:local)":
			o.timestamp, o.local = time.Microsecond, strings.HasSuffix(option, ":local)")
		case "timestamp(nanosecond)", "timestamp(nanosecond:local)":
			o.timestamp, o.local = time.Nanosecond, strings.HasSuffix(option, ":local)")
		default:
			if !strings.HasPrefix(option, "decimal") {
				return o, fmt.Errorf("the unknown tag option %q; there are optional, date, decimal(scale:precision), timestamp(microsecond) and timestamp(microsecond:local)", option)
			} else if _, bad := fmt.Sscanf(option+"\n", "decimal(%d:%d)\n", &o.scale, &o.precision); bad != nil ||
				o.scale < 0 || o.precision < max(o.scale, 1) || o.precision > maxPrecision {
				return o, fmt.Errorf("the tag option %q, which must be decimal(scale:precision), as in decimal(2:18): "+
					"the digits after the point, and then all the digits, of which there are at most %d", option, maxPrecision)
			}
		}
		if columnType != "" {
			return o, fmt.Errorf("the tag options %s and %s, and a column has one type; keep one of them", columnType, option)
		}
		columnType = option
	}
	return o, nil
}

// checkOptions refuses an option that the shape of a field has no use for. Its error follows the field's name.
func (w walker) checkOptions(s *shape) error {
	isList, hasTimeKey := false, false
	for ; s.elem != nil; s = s.elem {
		isList = isList || s.kind == listShape
		hasTimeKey = hasTimeKey || s.kind == mapShape && s.key.isTime()
	}
	isText := s.kind == valueShape && (s.typ.Kind() == reflect.String || hasMethods(s.typ, w.methods))
	zero := reflect.Zero(s.typ)
	unsuited := func(option, suits string) error {
		return fmt.Errorf("has the tag option %s, which does not suit the type %v; drop the option, or use %s", option, s.typ, suits)
	}
	switch {
	case s.list && !isList:
		return unsuited("list", "a slice other than a []byte")
	case s.timestamp != 0 && !s.isTime() && !hasTimeKey:
		return unsuited("timestamp", "a time.Time")
	case s.date && !isText:
		return unsuited("date", "a time.Time, a string or a type that marshals itself as text")
	case s.precision == 0 || isText && !s.isTime():
		return nil
	case zero.CanInt() || zero.CanUint():
		return errors.New("is an integer with the tag option decimal, which could mean 12 or 1200 for 12.00; " +
			"make it a string or a *big.Rat, or drop the option for whole numbers")
	case zero.CanFloat() && w.methods == unmarshalerType: // a decimal can be read as a float, though not written from one
		return nil
	}
	return unsuited("decimal", "a string, a *big.Rat or another type that marshals itself as text")
}

func (s *shape) isTime() bool {
	_, ok := timeIn(s.typ)
	return ok && s.kind == valueShape
}
