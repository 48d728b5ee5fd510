package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	maxAttempts = 8
	maxBackoff  = 30 * time.Second
)

// Refusal is a failure that cost nothing: the provider could not be reached, or
// answered with an error status.
type Refusal struct {
	Status int // 0 if nothing was sent
	Detail string

	retryAfter string
}

func (r *Refusal) Error() string {
	if r.Status == 0 {
		return "the agent could not be reached: " + r.Detail
	}
	return fmt.Sprintf("the model provider answered %d: %s", r.Status, r.Detail)
}

// delay follows Retry-After, and without it doubles from one second.
func (r *Refusal) delay(attempt int) time.Duration {
	if seconds, err := strconv.ParseUint(r.retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(r.retryAfter); err == nil {
		return time.Until(at)
	}
	return min(time.Second<<(attempt-1), maxBackoff)
}

type endpoint struct {
	base       *url.URL
	model, key string
}

func (e endpoint) post(ctx context.Context, path string, header http.Header, body, result any) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	header.Set("Content-Type", "application/json")
	return retry(ctx, func() error { return e.send(ctx, path, header, payload, result) })
}

// retry repeats a call after a 429 or a 5xx, unless the wait would pass the deadline.
// A broken connection is not retried, since the provider may have done the work.
func retry(ctx context.Context, call func() error) error {
	for attempt := 1; ; attempt++ {
		err := call()
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || attempt == maxAttempts || refusal.Status != http.StatusTooManyRequests && refusal.Status < http.StatusInternalServerError {
			return err
		}
		delay := refusal.delay(attempt)
		if deadline, set := ctx.Deadline(); set && delay >= time.Until(deadline) {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		}
	}
}

func (e endpoint) send(ctx context.Context, path string, header http.Header, payload []byte, result any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.base.JoinPath(path).String(), bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header = header
	// A redirect would carry the key and the dialogue to another address.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" && ctx.Err() == nil {
		return &Refusal{Detail: failure.Error()}
	} else if err != nil {
		return fmt.Errorf("no answer from the model provider: %w", errors.Unwrap(err)) // without the URL
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		var problem struct{ Error struct{ Message string } }
		if json.Unmarshal(answer, &problem) != nil || problem.Error.Message == "" {
			problem.Error.Message = http.StatusText(response.StatusCode) + " " + string(answer)
		}
		return &Refusal{Status: response.StatusCode, Detail: excerpt(problem.Error.Message, e.key), retryAfter: response.Header.Get("Retry-After")}
	}
	if err != nil {
		return fmt.Errorf("the model provider's answer broke off: %w", err)
	}
	if err := json.Unmarshal(answer, result); err != nil {
		return fmt.Errorf("the model provider's answer cannot be read (check --agent and --agent-url): %w", err)
	}
	return nil
}
