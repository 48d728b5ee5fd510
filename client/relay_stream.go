package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// streamSilence is how long a stream may lack even a keepalive before it counts as dead.
	streamSilence = 2 * time.Minute
	reconnectIn   = time.Second
)

// FollowRelay hands over each public message once, in order, until ctx ends or handle
// fails. conversationID is empty for the whole feed. after is a cursor or a message
// id, or empty for what comes from now on. It resumes through outages, and tells
// waiting each time that their cause changes.
func (c *Client) FollowRelay(ctx context.Context, conversationID, after string, handle func(Message) error, waiting func(error)) error {
	for lastStatus := http.StatusOK; ; {
		body, err := c.openStream(ctx, conversationID, after)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			if err := readEvents(body, &after, handle); err != nil {
				return err
			}
			lastStatus, err = http.StatusOK, &Error{RetryAfter: reconnectIn}
		case !Passing(err):
			return err
		case Status(err) != lastStatus:
			waiting(err)
			lastStatus = Status(err)
		}
		if err := Backoff(ctx, err); err != nil {
			return err
		}
	}
}

func (c *Client) openStream(ctx context.Context, conversationID, after string) (io.ReadCloser, error) {
	query := url.Values{}
	if conversationID != "" {
		query.Set("conversation_id", conversationID)
	}
	if after != "" {
		query.Set("after_cursor", after)
	}
	ctx, cancel := context.WithCancel(ctx)
	stream := &watchedBody{cancel: cancel, silence: time.AfterFunc(Timeout, cancel)}
	request, err := c.newRequest(ctx, http.MethodGet, "/stream?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "text/event-stream")
	patient := *c.http
	patient.Timeout = 0
	response, err := patient.Do(request) //nolint:bodyclose // the watchedBody closes it
	if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", c.origin, errors.Unwrap(err))
	}
	stream.body = response.Body
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return stream, nil
	}
	defer stream.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return nil, &Error{Status: response.StatusCode, Detail: c.origin + " did not answer with an event stream."}
	}
	answer, _ := io.ReadAll(io.LimitReader(stream, maxResponse)) // the status alone will do
	return nil, refusalOf(response, answer)
}

// watchedBody fails a read that stays silent.
type watchedBody struct {
	body    io.ReadCloser
	cancel  func()
	silence *time.Timer
}

func (w *watchedBody) Read(p []byte) (int, error) {
	w.silence.Reset(streamSilence)
	defer w.silence.Stop()
	return w.body.Read(p)
}

func (w *watchedBody) Close() error {
	w.cancel()
	return w.body.Close()
}

// readEvents returns nil when the stream ends or breaks. It moves the cursor only past a whole event.
func readEvents(body io.ReadCloser, cursor *string, handle func(Message) error) error {
	defer body.Close()
	id, data := *cursor, ""
	for lines := bufio.NewScanner(body); lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); {
		case field == "id":
			id = value
		case field == "data":
			data = value
		case lines.Text() == "" && data == "":
			*cursor = id
		case lines.Text() == "":
			var message Message
			if err := json.Unmarshal([]byte(data), &message); err != nil {
				return fmt.Errorf("an event is not a message: %w", err)
			}
			if err := handle(message); err != nil {
				return err
			}
			*cursor, data = id, ""
		}
	}
	return nil
}
