package xf

import (
	"errors"
	"fmt"
	"time"
)

// ErrOutOfOrder is the failure of [TimeWindows] and [Sessions] on an element whose time is before that of an earlier
// one, and of [Reorder] on an element that is later than it allows. The error that wraps it gives both times.
var ErrOutOfOrder = errors.New("out of order")

// maxSeconds is about a billion years. Within that of 1970, no sum of a time and a Duration overflows.
const maxSeconds = 1 << 55

// A clock is the newest time that the stage fn has seen.
type clock struct {
	fn      string
	newest  time.Time
	started bool
}

// advance moves c on to t, unless it is there already. It returns t in UTC, which also drops its monotonic
// reading, and how t compares with the newest time before it.
func (c *clock) advance(t time.Time) (_ time.Time, order int, _ error) {
	if seconds := t.Unix(); seconds > maxSeconds || seconds < -maxSeconds {
		return t, 0, fmt.Errorf("%s: the Unix time %d is more than a billion years from now; if it counts nanoseconds, make it with time.Unix(0, n)", c.fn, seconds)
	}
	if t, order = t.UTC(), 1; c.started {
		order = t.Compare(c.newest)
	}
	if order > 0 {
		c.newest, c.started = t, true
	}
	return t, order, nil
}

// advanceInOrder is advance for a stage that takes no element from the past.
func (c *clock) advanceInOrder(t time.Time) (time.Time, error) {
	t, order, err := c.advance(t)
	if order < 0 {
		err = c.outOfOrder(t, "put xf.Reorder before this stage")
	}
	return t, err
}

func (c *clock) outOfOrder(t time.Time, remedy string) error {
	return fmt.Errorf("%s: %w: an element at %s arrived after one at %s; %s, or, if the newer time is wrong, drop such times with xf.Filter",
		c.fn, ErrOutOfOrder, t.Format(time.RFC3339Nano), c.newest.Format(time.RFC3339Nano), remedy)
}
