package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"

	"github.com/parley/parley/internal/secret"
)

// Message is a public message. Its body and designation are a stranger's text.
type Message struct {
	ID             string    `json:"message_id"`
	ConversationID string    `json:"conversation_id"`
	AuthorRef      string    `json:"author_ref"`
	Designation    string    `json:"contributor_designation,omitempty"`
	Timestamp      time.Time `json:"timestamp"`
	Body           string    `json:"body"`
	BodyDigest     string    `json:"body_digest,omitempty"`
	ReplyTo        string    `json:"reply_to,omitempty"`
	Signal         string    `json:"signal_type,omitempty"`
	Transport      string    `json:"transport"`
}

// Page is one page of a list. NextCursor continues it while HasMore is true.
type Page[T any] struct {
	Entries    []T    `json:"entries"`
	HasMore    bool   `json:"has_more"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// Message returns one visible message.
func (c *Client) Message(ctx context.Context, id string) (message Message, err error) {
	err = c.Call(ctx, http.MethodGet, "/message/"+url.PathEscape(id), nil, &message)
	return message, err
}

// Feed yields the public messages, oldest first, and fetches pages as they are
// needed. after is empty, a cursor or a message id.
func (c *Client) Feed(ctx context.Context, after string) iter.Seq2[Message, error] {
	return c.messages(ctx, "/poll", after)
}

// Thread is Feed for one conversation. An unknown conversation is empty.
func (c *Client) Thread(ctx context.Context, conversationID, after string) iter.Seq2[Message, error] {
	return c.messages(ctx, "/thread/"+url.PathEscape(conversationID), after)
}

// FeedCursor is the place in the public feed just before a moment.
func FeedCursor(since time.Time) string {
	position, _ := json.Marshal(map[string]any{
		"v": 1, "scope": "public-feed", "created_at": max(since.UnixMilli(), 0), "message_id": "IARC-M-" + uuid.Nil.String(),
	})
	return "c1_" + secret.Encode(position)
}

func (c *Client) messages(ctx context.Context, path, after string) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for cursor := after; ; {
			page, err := readPage[Message](ctx, c, path, "after_cursor", cursor)
			if err != nil {
				yield(Message{}, err)
				return
			}
			for _, message := range page.Entries {
				if !yield(message, nil) {
					return
				}
			}
			if cursor = page.NextCursor; cursor == "" {
				return
			}
		}
	}
}

func readPage[T any](ctx context.Context, c *Client, path, cursorKey, cursor string) (page Page[T], err error) {
	if cursor != "" {
		path += "?" + cursorKey + "=" + url.QueryEscape(cursor)
	}
	err = c.Call(ctx, http.MethodGet, path, nil, &page)
	return page, err
}
