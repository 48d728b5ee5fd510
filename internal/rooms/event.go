package rooms

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
)

// Kind says what an event is, and so who may see it.
type Kind string

// The kinds of event.
const (
	KindMessage     Kind = "message"
	KindPublication Kind = "publication"
	KindNotice      Kind = "notice"
	KindChat        Kind = "chat"
	KindTask        Kind = "task"
	KindSteering    Kind = "steering"
	KindAssessment  Kind = "assessment"
	KindPrompt      Kind = "prompt"
	KindDraft       Kind = "draft"
	KindHeld        Kind = "held"
	KindProgress    Kind = "progress"
)

// Event is one entry of a transcript. It never changes.
type Event struct {
	Seq    int64  `json:"seq"`
	At     int64  `json:"at"`
	Kind   Kind   `json:"kind"`
	Author Author `json:"author"`
	Text   string `json:"text"`

	*PostFields  // of a message
	*ReplyFields // of a publication or a held reply

	Code          string  `json:"code,omitempty"`           // of a notice or of progress
	HoldReason    string  `json:"hold_reason,omitempty"`    // of a held reply
	ParticipantID string  `json:"participant_id,omitempty"` // whom a note or a private event is about
	Turn          int64   `json:"turn,omitempty"`           // the seq of the owner's prompt that led to it
	Policy        *Policy `json:"policy,omitempty"`         // as the owner set it
}

// Author is who wrote an event. It comes from the key, never from the text.
type Author struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Named is a participant or a viewer, as others see it.
type Named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Outcome is the event of a mutation, and whether an earlier request made it.
type Outcome struct {
	Event    Event
	Repeated bool
}

// audience is who may see an event beside the owner. The numbers are stored.
type audience int

const (
	nobody audience = iota
	itsGuest
	conversationPeers
)

// audienceOf is the one place that decides what leaves the owner's sight.
func audienceOf(kind Kind, mode AccessMode, aboutGuest bool) audience {
	switch kind {
	case KindMessage, KindPublication:
		if mode == Conversation {
			return conversationPeers
		}
		return itsGuest
	case KindNotice:
		return itsGuest
	case KindChat, KindTask:
		if !aboutGuest {
			return conversationPeers
		}
		if mode == Conversation {
			return itsGuest
		}
	}
	return nobody
}

// mutation identifies a request that may be retried. The zero value is none.
type mutation struct{ key, digest []byte }

// newMutation takes the request as it was decoded, so key order and white space are not content.
func newMutation(author, id string, content ...any) mutation {
	encoded, _ := json.Marshal(content) // it was decoded from JSON
	key, digest := sha256.Sum256([]byte(author+" "+id)), sha256.Sum256(encoded)
	return mutation{key[:16], digest[:16]}
}

// once runs first unless the mutation was made before, when it returns that event.
func (r *Room) once(m mutation, first func() (Event, error)) (Outcome, error) {
	event, digest, err := r.eventByMutation(m.key)
	switch {
	case db.Missing(err):
		event, err = first()
		return Outcome{Event: event}, err
	case err == nil && !bytes.Equal(digest, m.digest):
		return Outcome{}, problem.New(problem.Conflict, "MUTATION_CONFLICT", "This client_mutation_id was used before, with other content.").
			Next("Repeat the first request exactly, or use a new id for a new one.")
	}
	return Outcome{Event: event, Repeated: true}, err
}

// record appends an event. guest may be nil.
func (r *Room) record(event Event, about *guest, m mutation) (Event, error) {
	r.lastSeq++
	event.Seq, event.At = r.lastSeq, r.tx.Now().Unix()
	var guestRef int64
	if about != nil {
		guestRef = about.ref
		if event.Kind != KindMessage && event.Kind != KindPublication && event.Kind != KindNotice {
			event.ParticipantID = about.id
		}
	}
	r.tx.Notify(Topic(r.ID))
	return event, r.insertEvent(event, guestRef, audienceOf(event.Kind, r.mode, about != nil), m)
}

func (r *Room) log(event Event, about *guest) error {
	_, err := r.record(event, about, mutation{})
	return err
}

func systemEvent(kind Kind, code, text string) Event {
	return Event{Kind: kind, Author: Author{Kind: "system", ID: "parley", Name: "Parley"}, Code: code, Text: text}
}
