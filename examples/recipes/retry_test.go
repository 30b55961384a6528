package recipes_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/transduce/transduce/source"
)

var errBusy = errors.New("busy")

// retrying returns call, which is tried up to five times while it is busy, with ever longer waits. The end of the run ends a wait.
func retrying[A, B any](call func(context.Context, A) (B, error)) func(context.Context, A) (B, error) {
	return func(ctx context.Context, a A) (B, error) {
		waits := backoff.NewExponentialBackOff() // one for each call, since it has state
		waits.InitialInterval = 10 * time.Millisecond
		return backoff.Retry(ctx, func() (B, error) {
			b, err := call(ctx, a)
			if err != nil && !errors.Is(err, errBusy) {
				return b, backoff.Permanent(err)
			}
			return b, err
		}, backoff.WithBackOff(waits), backoff.WithMaxTries(5))
	}
}

// A flaky call, made for four elements at once.
func Example_retry() {
	var calls atomic.Int32
	lookUp := func(_ context.Context, id int) (string, error) {
		if calls.Add(1) <= 3 {
			return "", errBusy
		} else if id < 0 {
			return "", errors.New("no such user")
		}
		return fmt.Sprint("user", id), nil
	}
	fmt.Println(source.Collect(source.Concurrent(source.Of(1, 2, 3), 4, retrying(lookUp))))
	fmt.Println(source.Collect(source.Concurrent(source.Of(-1), 4, retrying(lookUp))))
	fmt.Println(calls.Load(), "calls")
	// Output:
	// [user1 user2 user3] <nil>
	// [] no such user
	// 7 calls
}
