package relay

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/parley/parley/internal/db"
)

// recentPages lets the readers of a busy page share its messages and their encoding.
// Each read checks the page against the feed's revision in its own snapshot, so no
// node can show a message that another has hidden.
type recentPages struct {
	seed  maphash.Seed
	slots [64]atomic.Pointer[recentPage]
}

// span is what a reader asked for.
type span struct {
	conversationID string
	after          cursor
	size           int
}

type recentPage struct {
	span
	readAt   standing
	messages []Message
	encoding encodedOnce
}

// standing is the state of the feed in one snapshot.
type standing struct {
	oldest, last position
	revision     int64
	count        int // of the collection that was asked for
}

// holdsAt reports whether nothing was hidden, restored or added, and nothing has expired.
func (p *recentPage) holdsAt(now standing) bool {
	full := len(p.messages) == p.size
	return now.revision == p.readAt.revision && (full || now.last == p.readAt.last) &&
		now.oldest >= p.readAt.oldest && now.oldest <= p.messages[0].position
}

// read returns the visible messages of a span, and their shared encoding if they were known already.
func (c *recentPages) read(tx *db.Tx, asked span, now standing) ([]Message, *encodedOnce, error) {
	slot := &c.slots[maphash.Comparable(c.seed, asked)%uint64(len(c.slots))]
	if known := slot.Load(); known != nil && known.span == asked && known.holdsAt(now) {
		return known.messages, &known.encoding, nil
	}
	messages, err := selectMessagesAfter(tx, asked, now.oldest)
	if err == nil && len(messages) > 0 {
		slot.Store(&recentPage{span: asked, readAt: now, messages: messages})
	}
	return messages, nil, err
}

// encodedOnce holds an encoding for all who send the same messages.
type encodedOnce struct {
	once  sync.Once
	bytes []byte
}

func (e *encodedOnce) get(encode func() []byte) []byte {
	e.once.Do(func() { e.bytes = encode() })
	return e.bytes
}
