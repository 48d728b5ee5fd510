// Package notify tells the operator's URL that something happened: its kind and
// a link, and never anyone's text. The request is one that ntfy understands.
package notify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	queueLength = 256
	attempts    = 3
)

// Notice is one notification.
type Notice struct {
	Kind string // such as replies_paused
	Link string
	// Routine notices may fill only half the queue, so that they never crowd out the rest.
	Routine bool
}

// Notifier sends notices in the background. Delivery is best effort: a notice
// that is still queued when the server stops is lost.
type Notifier struct {
	url    string
	client *http.Client
	log    *slog.Logger
	queue  chan Notice
	queued sync.Map // of Notice
}

// New returns a notifier for an http or https URL. With an empty one it sends nothing.
func New(address string, log *slog.Logger) (*Notifier, error) {
	address = strings.TrimSpace(address)
	if u, err := url.Parse(address); address != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("expected an http or https URL, such as https://ntfy.example/my-topic")
	}
	client := &http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Notifier{url: address, client: client, log: log, queue: make(chan Notice, queueLength)}, nil
}

// Send queues a notice, unless the same one is waiting. It never blocks.
func (n *Notifier) Send(notice Notice) {
	if n.url == "" || notice.Routine && len(n.queue) >= queueLength/2 {
		return
	}
	if _, waiting := n.queued.LoadOrStore(notice, nil); waiting {
		return
	}
	select {
	case n.queue <- notice:
	default:
		n.queued.Delete(notice)
		n.log.Warn("dropped a notification, since the queue is full", "kind", notice.Kind)
	}
}

// Work delivers notices until ctx ends.
func (n *Notifier) Work(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case notice := <-n.queue:
			n.queued.Delete(notice)
			if err := n.deliver(ctx, notice); err != nil && ctx.Err() == nil {
				n.log.Warn("cannot deliver a notification", "kind", notice.Kind, "error", err)
			}
		}
	}
}

func (n *Notifier) deliver(ctx context.Context, notice Notice) error {
	for attempt := 1; ; attempt++ {
		passing, err := n.post(ctx, notice)
		if !passing || attempt == attempts {
			return err
		}
		select {
		case <-time.After(time.Duration(attempt) * time.Second):
		case <-ctx.Done():
			return err
		}
	}
}

// post reports whether its failure may pass. No error quotes the URL, which is a credential.
func (n *Notifier) post(ctx context.Context, notice Notice) (passing bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.url, strings.NewReader(notice.Kind+" "+notice.Link))
	if err != nil {
		return false, errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	request.Header.Set("Title", "Parley: "+strings.ReplaceAll(notice.Kind, "_", " "))
	request.Header.Set("Tags", notice.Kind)
	request.Header.Set("Click", notice.Link)
	response, err := n.client.Do(request)
	if err != nil {
		return true, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if status := response.StatusCode; status >= http.StatusMultipleChoices {
		return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError, fmt.Errorf("the notification URL answered %d", status)
	}
	return false, nil
}
