package rooms_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
	. "github.com/parley/parley/internal/rooms/roomstest"
)

func TestACursorNeverRunsPastItsPage(t *testing.T) {
	s, room, guest := start(t, "--limits=off")
	for i := range 150 {
		guest.Say(strconv.Itoa(i)).Want(201)
		if i%7 == 0 {
			room.Note("steering", "private")
			s.Clock.Advance(-time.Second)
		}
	}
	first := guest.Read("").Is("has_more", true).Is("events.99.text", "99")
	first.Is("next_cursor", first.Int("events.99.seq"))
	rest := guest.Read(fmt.Sprint("?after=", first.Int("next_cursor"))).Is("has_more", false)
	texts := append(Texts(first, "message"), Texts(rest, "message")...)
	for i := range 150 {
		if len(texts) != 150 || texts[i] != strconv.Itoa(i) {
			t.Fatalf("read %q", texts)
		}
	}
}

func TestAPageStaysUnderOneMebibyte(t *testing.T) {
	t.Parallel()
	s := Start(t)
	room := Open(t, s, s.AdminKey)
	guest := room.Invite("guest", Object{"access_mode": "conversation"})
	for range 12 {
		room.Note("task", strings.Repeat("\x01", 20000)) // six bytes each in JSON
	}
	read := 0
	for after, more := 0, true; more; {
		page := guest.Read(fmt.Sprint("?after=", after)).Want(200)
		if len(page.Body) > 1<<20 || len(page.List("events")) == 0 {
			t.Fatalf("a page has %d bytes and %d events", len(page.Body), len(page.List("events")))
		}
		read += len(page.List("events"))
		after, more = page.Int("next_cursor"), page.Value("has_more") == true
	}
	if read != 12 {
		t.Errorf("read %d events, want 12", read)
	}
}

// waiting starts one read more than a key may hold. When that one is refused, the others are waiting.
func waiting(read func(string) *Response, query string) <-chan *Response {
	answers := make(chan *Response, rooms.WaitsPerKey+1)
	for range cap(answers) {
		go func() { answers <- read(query + "&wait=60") }()
	}
	(<-answers).Refused(429, "TOO_MANY_OPEN")
	return answers
}

func TestAWaitEndsOnlyWithWhatTheReaderMaySee(t *testing.T) {
	s, room, guest := start(t)
	other, node := room.Invite("other"), s.Node()
	answers := waiting(func(query string) *Response { return node.Get(PeerRead+query, Key(guest.Key)) }, "?after=0")
	room.Note("steering", "private")
	other.Say("not yours").Want(201)
	guest.Reply("yours").Want(201)
	for range rooms.WaitsPerKey {
		wantTexts(t, (<-answers).Lacks("private", "not yours"), "publication", "yours")
	}
}

func TestAnEndedKeyEndsItsWaits(t *testing.T) {
	for name, end := range map[string]func(*Room, *Guest){
		"revoked": func(_ *Room, g *Guest) { g.Revoke() },
		"closed":  func(r *Room, _ *Guest) { r.Post("/close", nil).Want(200) },
		"expired": func(r *Room, _ *Guest) { r.Server.Clock.Advance(24 * time.Hour) },
		"owner removed": func(r *Room, _ *Guest) {
			r.Server.Do("DELETE", "/admin/api/accounts/admin", nil, Key(r.Server.AddAccount("next", "admin"))).Want(200)
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, room, guest := start(t)
			peer, viewer := waiting(guest.Read, "?after=99"), waiting(guest.AddViewer("viewer").Read, "?after=99")
			end(room, guest)
			for range rooms.WaitsPerKey {
				(<-peer).Refused(401, "UNAUTHORIZED")
				(<-viewer).Refused(401, "UNAUTHORIZED")
			}
		})
	}
}

func TestTheOwnersDialogueView(t *testing.T) {
	_, room, guest := start(t)
	answer := make(chan *Response)
	go func() { answer <- room.Get("/relationship-dialogue?wait=60") }()
	room.Note("assessment", "private", Object{"participant_id": "guest"})
	guest.Say("hello").Want(201)
	wantTexts(t, (<-answer).Is("participant.id", "guest").Lacks("private"), "message", "hello")

	room.Invite("other").Say("another").Want(201)
	room.Get("/relationship-dialogue").Want(422).Has("participant_id")
	room.Get("/relationship-dialogue?participant_id=nobody").Want(404)
	wantTexts(t, room.Get("/relationship-dialogue?participant_id=other"), "message", "another")
}
