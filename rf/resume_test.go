package rf_test

import (
	"bytes"
	"encoding/binary"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

func TestAZoneWithAnotherOffsetHereIsNotTakenForTheStoredOne(t *testing.T) {
	oslo := testkit.Must(time.LoadLocation("Europe/Oslo"))
	// moved returns the bytes of a machine on which CET is two hours ahead of UTC.
	moved := func(data []byte) []byte {
		cet := func(offset int64) []byte { return append(binary.AppendVarint(nil, offset), "\x03CET"...) }
		return resealed(bytes.Replace(data, cet(3600), cet(7200), 1))
	}
	times := rf.Last[time.Time]()
	acc := testkit.Must(times.Resume(moved(testkit.Must(stored(times, time.Date(2026, 1, 1, 12, 0, 0, 0, oslo))))))
	testkit.Equal(t, testkit.Must(acc.Result()).String(), "2026-01-01 13:00:00 +0200 CET")

	zones := rf.Last[*time.Location]()
	testkit.Says(t, testkit.Err(zones.Resume(moved(testkit.Must(stored(zones, oslo))))), `"Europe/Oslo" is unknown or different`)
}

func parity(n int) int { return n % 2 }

func before[R any](r rf.Reducer[int, R]) rf.Reducer[int, R] { return xf.Before(xf.Identity[int](), r) }

func TestTheFingerprintDoesNotSayOnWhichSideOfGroupByABeforeIs(t *testing.T) {
	inside, outside := printed(rf.GroupBy(parity, before(rf.Sum[int]()))), printed(before(rf.GroupBy(parity, rf.Sum[int]())))
	testkit.Equal(t, outcome(testkit.Must(outside.Resume(testkit.Must(stored(inside, 1, 2)))), 3, 4), "map[0:6 1:4]<nil>")
	testkit.Equal(t, outcome(testkit.Must(inside.Resume(testkit.Must(stored(outside, 1, 2)))), 3, 4), "map[0:6 1:4]<nil>")

	inside, outside = printed(rf.GroupBy(parity, before(rf.First[int]()))), printed(before(rf.GroupBy(parity, rf.First[int]())))
	testkit.Equal(t, outcome(testkit.Must(inside.Resume(testkit.Must(stored(outside, 1)))), 2, 3, 4), "map[0:2 1:1]<nil>")
	testkit.Says(t, testkit.Err(outside.Resume(testkit.Must(stored(inside, 1, 2)))), "damaged")
}

func TestTheFingerprintHasKindsAndNotMeanings(t *testing.T) {
	sum := testkit.Must(rf.Sum[time.Duration]().Resume(testkit.Must(stored(rf.Sum[int64](), 5))))
	testkit.Equal(t, testkit.Must(sum.Result()), 5*time.Nanosecond)

	most := testkit.Must(rf.Quantile[int](1).Resume(testkit.Must(stored(rf.Quantile[int](0), 1, 2, 3))))
	testkit.Equal(t, testkit.Must(most.Result()), 3)

	type pair struct{ A, B int }
	fields := rf.Struct(rf.Field(func(p *pair) *int { return &p.A }, rf.Sum[int]()), rf.Field(func(p *pair) *int { return &p.B }, rf.Count[int]()))
	both := testkit.Must(fields.Resume(testkit.Must(stored(rf.Both(rf.Sum[int](), rf.Count[int]()), 3, 4))))
	testkit.Equal(t, testkit.Must(both.Result()), pair{7, 2})
}
