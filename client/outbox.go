package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parley/parley/internal/secret"
)

// PeerPost is a guest's message. Queue fills in the state, the kind and the mutation id.
type PeerPost struct {
	Text        string `json:"text"`
	MutationID  string `json:"client_mutation_id"`
	State       string `json:"state"`
	Step        string `json:"step,omitempty"`
	DeadlineAt  int64  `json:"deadline_at,omitempty"`
	MessageKind string `json:"message_kind,omitempty"`
}

// Delivery is what became of the outbox.
type Delivery struct {
	Sent     []Event
	SetAside []error // each names the file that keeps its text
}

// NewMutationID returns an id that makes a write safe to repeat.
func NewMutationID() string { return secret.Random(18) }

// Queue keeps a post in the outbox, one file each. A repeat of the last post that
// waits there adds nothing, since that one may have arrived.
func (p *Peer) Queue(post PeerPost) error {
	if p.IsViewer() {
		return ErrViewer
	}
	if post.Text == "" || utf8.RuneCountInString(post.Text) > 20000 || !utf8.ValidString(post.Text) {
		return errors.New("a post has 1 to 20000 characters of UTF-8")
	}
	paths, err := p.pending()
	if err != nil {
		return err
	}
	post.State, post.MessageKind = cmp.Or(post.State, "idle"), cmp.Or(post.MessageKind, "answer")
	if len(paths) > 0 && holdsPost(paths[len(paths)-1], post) {
		return nil
	}
	post.MutationID = cmp.Or(post.MutationID, NewMutationID())
	body, err := json.Marshal(post)
	if err := errors.Join(err, os.MkdirAll(p.outbox(), 0o700)); err != nil {
		return err
	}
	return secret.WriteFile(filepath.Join(p.outbox(), fmt.Sprintf("%020d-%s.json", time.Now().UnixNano(), NewMutationID())), string(body))
}

func holdsPost(path string, post PeerPost) bool {
	var waiting PeerPost
	body, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(body, &waiting) != nil {
		return false
	}
	waiting.MutationID = post.MutationID
	return waiting == post
}

// Flush sends the outbox in order. A 409, 413 or 422 sets a post aside. Any other
// failure leaves it, and those after it, for the next Flush.
func (p *Peer) Flush(ctx context.Context) (delivery Delivery, err error) {
	paths, err := p.pending()
	if err != nil {
		return delivery, err
	}
	for _, path := range paths {
		event, err := p.sendQueued(ctx, path)
		switch status := Status(err); {
		case err == nil:
			delivery.Sent = append(delivery.Sent, event)
			_ = os.Remove(path) // if it stays, sending it again is harmless
		case errors.Is(err, fs.ErrNotExist): // another process sent it
		case status == http.StatusConflict || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
			kept := strings.TrimSuffix(path, ".json") + ".rejected"
			if err := os.Rename(path, kept); err != nil {
				return delivery, err
			}
			delivery.SetAside = append(delivery.SetAside, fmt.Errorf("a post was refused and set aside in %s: %w", kept, err))
		default:
			return delivery, fmt.Errorf("%w. The post stays in the outbox: run retry", explainGuest(err))
		}
	}
	return delivery, nil
}

func (p *Peer) sendQueued(ctx context.Context, path string) (Event, error) {
	body, err := os.ReadFile(path)
	if err != nil {
		return Event{}, err
	}
	if !json.Valid(body) {
		return Event{}, fmt.Errorf("%s is not JSON", path)
	}
	return p.postEvent(ctx, "/api/external-agents/messages", json.RawMessage(body))
}

func (c *Client) postEvent(ctx context.Context, path string, body any) (Event, error) {
	var answer struct{ Event Event }
	err := c.Call(ctx, http.MethodPost, path, body, &answer)
	if err == nil && answer.Event.Seq == 0 {
		err = fmt.Errorf("%s answered without an event", c.origin)
	}
	return answer.Event, err
}

func (p *Peer) outbox() string { return p.path + ".outbox" }

func (p *Peer) pending() (paths []string, err error) {
	entries, err := os.ReadDir(p.outbox())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(p.outbox(), entry.Name()))
		}
	}
	return paths, err
}
