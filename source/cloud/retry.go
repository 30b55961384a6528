package cloud

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/gcerrors"
)

const (
	// patience is how long a run goes on with no progress.
	patience = time.Minute
	// firstWait is the silence that ends a first try. Later ones wait longer, in case the server is only slow.
	firstWait = 15 * time.Second
)

var errSilent = errors.New("the server sent nothing")

// retry calls try until it succeeds, fails for good, or patience runs out. It tells try how long to wait for the server.
func retry(ctx context.Context, reached bool, try func(wait time.Duration) error) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier, delays.MaxInterval = 50*time.Millisecond, 2, 5*time.Second
	start, wait := time.Now(), firstWait
	var last error
	_, err := backoff.Retry(ctx, func() (none struct{}, _ error) {
		if last = try(wait); last != nil && !isTransient(last, reached) {
			return none, backoff.Permanent(last)
		}
		reached, wait = true, max(patience-time.Since(start), firstWait)
		return none, last
	}, backoff.WithBackOff(delays), backoff.WithMaxElapsedTime(patience))
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case isTransient(last, reached):
		return fmt.Errorf("gave up after %v with no progress: %w", time.Since(start).Round(time.Second), storeError{last})
	}
	return storeError{last}
}

// isTransient reports whether another try may succeed. A server that has never been reached is taken for a wrong address.
func isTransient(err error, reached bool) bool {
	if err == nil {
		return false
	} else if errors.Is(err, errSilent) {
		return true
	} else if status := statusOf(err); status >= 300 {
		return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return reached || op.Op == "read" || op.Op == "write"
	}
	_, inRequest := errors.AsType[*url.Error](err)
	text := err.Error() // since net/http does not export these errors
	return reached && (inRequest || errors.Is(err, context.DeadlineExceeded)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		strings.Contains(text, "http2: ") || strings.Contains(text, "stream error: ") || strings.Contains(text, "server closed idle connection")
}

// A watchdog cancels a request whose server is silent.
type watchdog struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newWatchdog(ctx context.Context) (context.Context, watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, watchdog{ctx, cancel}
}

// during calls f, and cancels the request if that takes longer than wait.
func (w watchdog) during(wait time.Duration, f func() error) error {
	timer := time.AfterFunc(wait, func() { w.cancel(errSilent) })
	err := f()
	if timer.Stop(); err == nil || context.Cause(w.ctx) != errSilent {
		return err
	}
	return fmt.Errorf("%w for %v (%v)", errSilent, wait.Round(time.Second), err) // err may tell what a driver's own retries met
}

// A storeError is a failure of a request. It hides the secrets of URLs, and matches the errors of io/fs.
type storeError struct{ error }

var (
	passwords = regexp.MustCompile(`://[^/\s"]*@`)
	queries   = regexp.MustCompile(`("(?:https?://|/)[^"?]*)\?(?:\\.|[^"])*|(https?://[^\s"?]*)\?[^\s"]*`)
)

func (e storeError) Error() string {
	return queries.ReplaceAllString(passwords.ReplaceAllString(e.error.Error(), "://"), "$1$2")
}

func (e storeError) Unwrap() error { return e.error }

// Is goes by the status first, since gcsblob reports a refusal as a missing object, and azureblob does so for an unknown host.
func (e storeError) Is(target error) bool {
	status, code := statusOf(e.error), gcerrors.Code(e.error)
	_, inRequest := errors.AsType[*url.Error](e.error)
	switch target {
	case fs.ErrNotExist:
		return status == http.StatusNotFound || status == http.StatusGone || status == 0 && code == gcerrors.NotFound && !inRequest
	case fs.ErrPermission:
		return status == http.StatusUnauthorized || status == http.StatusForbidden || code == gcerrors.PermissionDenied
	}
	return false
}
