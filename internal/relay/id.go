package relay

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	messagePrefix = "IARC-M-"
	// counterBits is the room that a version 7 UUID has after its millisecond.
	counterBits = 12
)

var (
	messageIDPattern      = regexp.MustCompile(`^IARC-M-(?i:[0-9a-f-]{36})$`)
	conversationIDPattern = regexp.MustCompile(`^IARC-C-(?i:[0-9a-f-]{36})$`)
)

// position is a message's place in the feed: its millisecond, then a counter.
// Its id spells the same number, so positions sort as (time, id) does.
type position int64

func firstPositionAt(t time.Time) position { return position(t.UnixMilli() << counterBits) }

func (p position) time() time.Time { return time.UnixMilli(int64(p >> counterBits)).UTC() }

func newMessageID(p position) string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(p>>counterBits)<<16|0x7000|uint64(p)&0xfff)
	rand.Read(id[8:])
	id[8] = id[8]&0x3f | 0x80
	return messagePrefix + id.String()
}

// positionOf says where a message with this id would be.
func positionOf(messageID string) (position, bool) {
	id, err := uuid.Parse(strings.TrimPrefix(messageID, messagePrefix))
	head := binary.BigEndian.Uint64(id[:])
	return position(head>>16<<counterBits | head&0xfff), err == nil && IsMessageID(messageID)
}

// IsMessageID reports whether text has the form of a message id.
func IsMessageID(text string) bool { return messageIDPattern.MatchString(text) }

func newConversationID() string { return "IARC-C-" + uuid.NewString() }

func newParticipantRef() string {
	var ref [5]byte
	rand.Read(ref[:])
	return fmt.Sprintf("IARC-E-%X", ref)
}
