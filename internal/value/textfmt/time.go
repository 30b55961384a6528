package textfmt

import (
	"encoding/binary"
	"math/bits"
	"time"
)

// The seconds since 1970 at which the years 1 and 10000 begin.
const (
	firstSecond = -62135596800
	endSecond   = 253402300800
)

// AppendTime appends t in RFC 3339, and fails if that cannot express it, as [time.Time.AppendText] does.
func AppendTime(buf []byte, t *time.Time) ([]byte, error) {
	seconds := t.Unix()
	if t.Location() != time.UTC || seconds < firstSecond || seconds >= endSecond {
		return t.AppendText(buf)
	}
	const daySeconds = 24 * 60 * 60
	since := uint64(seconds - firstSecond)
	date, second := digits(dateOf(uint32(since/daySeconds))), uint32(since%daySeconds)
	clock := digits(second/3600*1e6 + second/60%60*1e3 + second%60) // with a zero where each colon goes
	buf = binary.LittleEndian.AppendUint64(buf, date&0xffffffff|date>>32&0xffff<<40|0x2d_3030_2d_30303030)
	buf = appendFirst(buf, date>>48|'T'<<16|0x3030, 3)
	buf = binary.LittleEndian.AppendUint64(buf, clock|0x3030_3a_3030_3a_3030)
	if nanos := uint32(t.Nanosecond()); nanos != 0 {
		rest := digits(nanos % 1e8)
		buf = appendFirst(append(buf, '.', '0'+byte(nanos/1e8)), rest|zeros, (bits.Len64(rest)+7)/8)
	}
	return append(buf, 'Z'), nil
}

// dateOf returns the date, as the number YYYYMMDD, that is so many days after 1 January of the year 1.
// It counts years from March, so that a leap day comes last.
func dateOf(days uint32) uint32 {
	quarters := 4*(days+306) + 3
	century, quarters := quarters/146097, quarters%146097|3
	year, day := 100*century+quarters/1461, quarters%1461/4
	month := (5*day + 2) / 153
	day -= (153*month + 2) / 5
	if month += 3; month > 12 {
		year, month = year+1, month-12
	}
	return year*1e4 + month*100 + day + 1
}
