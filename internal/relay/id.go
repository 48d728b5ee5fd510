package relay

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"math"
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

// endOfFeed is above every position.
const endOfFeed position = math.MaxInt64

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

// newConversationID has the protocol's form, a version 4 UUID, but starts with the
// time. New conversations then share the last page of each index, and not one page each.
func newConversationID(now time.Time) string {
	id := uuid.New()
	binary.BigEndian.PutUint64(id[:], uint64(now.UnixMilli())<<16|uint64(binary.BigEndian.Uint16(id[6:])))
	return "IARC-C-" + id.String()
}

func newParticipantRef() string {
	var ref [5]byte
	rand.Read(ref[:])
	return fmt.Sprintf("IARC-E-%X", ref)
}
