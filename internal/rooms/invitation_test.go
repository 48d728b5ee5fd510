package rooms_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
	. "github.com/parley/parley/internal/rooms/roomstest"
)

func TestEnrollmentRules(t *testing.T) {
	s, room, guest := start(t)
	enroll := func(room *Room, fields Object) *Response {
		_, body := Enrollment("new", fields)
		return room.Post("/participants", body)
	}
	for field, values := range map[string][]any{
		"id":               {"", "a/b", "..", strings.Repeat("x", 65)},
		"name":             {"", "a\nb", "a\x1b[2J", "a\u202eb", strings.Repeat("x", 81)},
		"token_sha256":     {"", guest.Key, strings.Repeat("g", 64), Fingerprint("")},
		"lifetime_seconds": {0, 59, 604801, 1.5},
		"access_mode":      {"admin"},
		"token":            {guest.Key},
	} {
		for _, value := range values {
			enroll(room, Object{field: value}).Want(422).Has(field).Lacks(guest.Key)
		}
	}
	enroll(room, Object{"id": "guest"}).Refused(409, "PARTICIPANT_EXISTS")
	elsewhere := Open(t, s, s.AddAccount("other", "owner"))
	for _, used := range []string{guest.Key, guest.AddViewer("viewer").Key, s.AdminKey} {
		enroll(elsewhere, Object{"token_sha256": strings.ToUpper(Fingerprint(used))}).Refused(409, "FINGERPRINT_USED")
	}
	enroll(room, Object{"token_sha256": strings.ToUpper(Fingerprint("no prefix"))}).Want(201).Is("participant.expires_at", s.Clock.Now().Unix()+86400)
	s.Get(PeerRead, Key("no prefix")).Want(200).Is("participant.id", "new")
}

func TestAccessModesNeverMix(t *testing.T) {
	s, room, guest := start(t)
	conversation := Object{"access_mode": "conversation"}
	guest.Revoke()
	_, body := Enrollment("late", conversation)
	room.Post("/participants", body).Refused(409, "ACCESS_MODE_MIXED")

	shared := Open(t, s, s.AdminKey)
	one, two := shared.Invite("one", conversation), shared.Invite("two", conversation)
	_, body = Enrollment("outsider")
	shared.Post("/participants", body).Refused(409, "ACCESS_MODE_MIXED")
	shared.Post(one.Path()+"/viewers", body).Refused(409, "NOT_A_RELATIONSHIP")
	one.Say("from one").Want(201)
	one.Reply("to one").Want(201)
	shared.Note("chat", "some chat")
	shared.Note("task", "a task")
	shared.Note("task", "one's alone", Object{"participant_id": "one"})
	shared.Note("steering", "SECRET")
	shared.Note("assessment", "SECRET", Object{"participant_id": "two"})
	two.Read("").Has("from one", "to one", "some chat").Is("tasks.0.text", "a task").Lacks("SECRET", "one's alone")
	one.Read("").Is("tasks.1.text", "one's alone")
}

func TestALapsingInvitationIsShownAndRenewed(t *testing.T) {
	s, room, guest := start(t)
	guest.Say("before").Want(201)
	viewer := guest.AddViewer("viewer", Object{"lifetime_seconds": 604800})
	s.Clock.Advance(23*time.Hour + 30*time.Minute)
	guest.Read("").Is("participant.seconds_left", 1800).Is("participant.lapsing", true)
	s.Get(Sessions, Key(room.Key)).Is("sessions.0.participants.0.seconds_left", 1800).Is("sessions.0.attention.lapsing_invitations", 1)
	s.Sweep()
	s.Sweep()
	if n := strings.Count(room.Get("").Body, "lapses in 30 minutes"); n != 1 {
		t.Errorf("the owner was told %d times", n)
	}

	s.Clock.Advance(30 * time.Minute)
	guest.Say("too late").Want(401)
	guest.Reply("too late").Refused(409, "INVITATION_EXPIRED")
	room.Post(guest.Path()+"/renew", Object{"lifetime_seconds": 7200}).Want(200).Is("participant.seconds_left", 7200).Is("participant.lapsing", false)
	guest.Say("after").Want(201)
	wantTexts(t, guest.Read(""), "message", "before", "after")
	viewer.Read("").Want(401)
}

func TestRotationAndRevocation(t *testing.T) {
	s, room, guest := start(t)
	guest.Say("before").Want(201)
	waits, old := waiting(guest.Read, "?after=99"), guest.Key
	room.Post(guest.Path()+"/rotate", Object{"token_sha256": Fingerprint("the new key")}).Want(200)
	for range rooms.WaitsPerKey {
		(<-waits).Want(401)
	}
	guest.Say("with the old key").Want(401)
	room.Post(guest.Path()+"/rotate", Object{"token_sha256": Fingerprint(old)}).Refused(409, "FINGERPRINT_USED")
	guest.Key = "the new key"
	wantTexts(t, guest.Read(""), "message", "before")

	guest.Revoke()
	guest.Revoke()
	s.Clock.Advance(-time.Hour)
	guest.Read("").Want(401)
	room.Post(guest.Path()+"/renew", nil).Refused(409, "INVITATION_REVOKED")
	room.Post(guest.Path()+"/rotate", Object{"token_sha256": Fingerprint("another")}).Refused(409, "INVITATION_REVOKED")
	room.Do("DELETE", "/participants/%00", nil).Refused(404, "PARTICIPANT_NOT_FOUND")
}

func TestViewers(t *testing.T) {
	s, room, guest := start(t)
	guest.Say("earlier").Want(201)
	future, past := guest.AddViewer("future"), guest.AddViewer("past", Object{"include_history": true})
	guest.Say("later").Want(201)
	wantTexts(t, future.Read("").Is("participant", Object{"id": "guest", "name": "Name of guest"}).Is("viewer.id", "future"), "message", "later")
	wantTexts(t, past.Read(""), "message", "earlier", "later")
	guest.Read("").Is("viewers.0", Object{"id": "future", "name": "Name of future"}).Has("Name of past joined as a viewer", "earlier messages included")

	_, body := Enrollment("past")
	room.Post(guest.Path()+"/viewers", body).Refused(409, "VIEWER_EXISTS")
	for i := range 14 {
		guest.AddViewer(fmt.Sprint("viewer", i))
	}
	_, body = Enrollment("seventeenth")
	room.Post(guest.Path()+"/viewers", body).Refused(409, "VIEWER_LIMIT")
	room.Do("DELETE", guest.Path()+"/viewers/past", nil).Want(200)
	room.Do("DELETE", guest.Path()+"/viewers/nobody", nil).Want(404)
	past.Read("").Want(401)
	guest.AddViewer("past")
	past.Read("").Want(401)

	room.Post(guest.Path()+"/renew", Object{"lifetime_seconds": 60}).Want(200)
	future.Read("").Is("viewer.expires_at", s.Clock.Now().Unix()+60)
	room.Post(guest.Path()+"/renew", nil).Want(200)
	s.Clock.Advance(time.Minute)
	future.Read("").Want(401)
	room.Get(guest.Path()+"/viewers").Is("viewers", []any{})
}

func TestOnlyListedOriginsMayReadDialogues(t *testing.T) {
	s, room, guest := start(t, "--viewer-origin", "https://Friends.example/")
	const allow = "Access-Control-Allow-Origin"
	listed := Header{"Origin", "https://friends.example"}
	s.Get(PeerRead, Key(guest.Key), listed).Want(200).HeaderIs(allow, listed[1])
	s.Do("OPTIONS", ViewerRead, nil, listed).HeaderIs(allow, listed[1])
	s.Get(PeerRead, Key(guest.Key), Header{"Origin", "https://other.example"}).HeaderIs(allow, "")
	s.Do("OPTIONS", PeerPost, nil, listed).HeaderIs(allow, "")
	s.Get(Sessions, Key(room.Key), listed).HeaderIs(allow, "")
}
