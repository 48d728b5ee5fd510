package client

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// Passing reports whether a failed call may succeed later. A 401 may: the owner can still enroll or renew.
func Passing(err error) bool {
	status := Status(err)
	return status == 0 || status == http.StatusUnauthorized || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// Backoff waits five seconds after a failure, or as long as the server asked.
func Backoff(ctx context.Context, cause error) error {
	pause := 5 * time.Second
	if refusal, ok := errors.AsType[*Error](cause); ok && refusal.RetryAfter > 0 {
		pause = refusal.RetryAfter
	}
	return sleep(ctx, pause)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
