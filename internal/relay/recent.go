package relay

import (
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parley/parley/internal/db"
)

// recentPages lets the readers of a busy page share its messages and their
// encoding. It never decides what is visible: each read asks the database which
// positions are on the page, and a visible message never changes.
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
	messages []Message
	encoding encodedOnce
}

// read returns the visible messages of a span, and their shared encoding if they were known already.
func (c *recentPages) read(tx *db.Tx, asked span, oldest position) ([]Message, *encodedOnce, error) {
	slot := &c.slots[maphash.Comparable(c.seed, asked)%uint64(len(c.slots))]
	if known := slot.Load(); known != nil && known.span == asked {
		visible, err := selectPositionsAfter(tx, asked, oldest)
		if err != nil || slices.EqualFunc(known.messages, visible, func(m Message, at position) bool { return m.position == at }) {
			return known.messages, &known.encoding, err
		}
	}
	messages, err := selectMessagesAfter(tx, asked, oldest)
	if err == nil && len(messages) > 0 {
		slot.Store(&recentPage{span: asked, messages: messages})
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
