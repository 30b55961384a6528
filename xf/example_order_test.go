package xf_test

import (
	"fmt"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleSortBy() {
	fmt.Println(xf.Into(source.Of("Nairobi", "Oslo", "Lima"), xf.SortBy(func(city string) int { return len(city) })))
	// Output: [Oslo Lima Nairobi] <nil>
}

// Weeks that begin on a Monday. With no shift they would begin on a Thursday, as 1970 did.
func ExampleTimeWindows_weeks() {
	const day = 24 * time.Hour
	march := func(date int) time.Time { return time.Date(2026, 3, date, 12, 0, 0, 0, time.UTC) }
	weeks := xf.TimeWindows(func(t time.Time) time.Time { return t.Add(3 * day) }, 7*day, 7*day, rf.Count[time.Time]())
	describe := xf.Map(func(week xf.Span[int]) string {
		return fmt.Sprint(week.Start.Add(-3*day).Format("Monday 2: "), week.Value)
	})
	fmt.Println(xf.Into(source.Of(march(1), march(2), march(8)), xf.Comp(weeks, describe)))
	// Output: [Monday 23: 1 Monday 2: 2] <nil>
}
