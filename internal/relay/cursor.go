package relay

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/parley/parley/internal/secret"
)

const (
	cursorPrefix = "c1_"
	// maxCursorTime is the last millisecond that a version 7 UUID can hold.
	maxCursorTime = 1<<48 - 1
)

// cursor is a place in a collection. It is unsigned and grants nothing, and the
// message that it names need not exist.
type cursor struct {
	Version   int    `json:"v"`
	Scope     string `json:"scope"`
	CreatedAt int64  `json:"created_at"`
	MessageID string `json:"message_id"`
}

func scopeOf(conversationID string) string {
	if conversationID == "" {
		return "public-feed"
	}
	return "thread:" + conversationID
}

func cursorAt(scope string, m Message) cursor {
	return cursor{Version: 1, Scope: scope, CreatedAt: m.CreatedAt().UnixMilli(), MessageID: m.ID}
}

// String is empty for the start of a collection.
func (c cursor) String() string {
	if c == (cursor{}) {
		return ""
	}
	fields, _ := json.Marshal(c) // strings and numbers always encode
	return cursorPrefix + secret.Encode(fields)
}

func parseCursor(text, scope string) (cursor, bool) {
	encoded, versioned := strings.CutPrefix(text, cursorPrefix)
	fields, err := base64.RawURLEncoding.DecodeString(encoded)
	c := cursor{CreatedAt: -1}
	if !versioned || err != nil || json.Unmarshal(fields, &c) != nil {
		return cursor{}, false
	}
	return c, c.Version == 1 && c.Scope == scope && c.CreatedAt >= 0 && c.CreatedAt <= maxCursorTime && IsMessageID(c.MessageID)
}

// millisecond returns the positions that share the cursor's time: from first, up to but not including past.
func (c cursor) millisecond() (first, past position) {
	return firstPositionAt(time.UnixMilli(c.CreatedAt)), firstPositionAt(time.UnixMilli(c.CreatedAt + 1))
}
