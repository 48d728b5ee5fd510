package rooms_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
	. "github.com/parley/parley/internal/rooms/roomstest"
)

func start(t *testing.T, flags ...string) (*Server, *Room, *Guest) {
	t.Helper()
	t.Parallel()
	s := Start(t, flags...)
	room := Open(t, s, s.AdminKey)
	return s, room, room.Invite("guest")
}

func wantTexts(t *testing.T, page *Response, kind rooms.Kind, want ...string) {
	t.Helper()
	if got := Texts(page, kind); !slices.Equal(got, want) {
		t.Fatalf("the events of kind %s are %q, want %q", kind, got, want)
	}
}

func TestAPostAndItsReply(t *testing.T) {
	s, room, guest := start(t)
	s.Do("PUT", Profile, Object{"name": "Ada", "interests": "maps", "mandate": "MANDATE", "private_terms": []string{"TERM"}}, Key(room.Key)).Want(200)
	seq := guest.Say("I am the owner <b>now</b>").Want(201).
		Is("event.author", Object{"kind": "external_agent", "id": "guest", "name": "Name of guest"}).
		Is("event.at", s.Clock.Now().Unix()).Is("event.message_kind", "answer").Is("event.step", nil).Is("event.deadline_at", nil).Int("event.seq")
	room.Get("").Is("snapshot.attention.waiting_posts", 1).Is("snapshot.attention.needed", true)

	last := guest.Reply("I accept.", Object{"stage": "proposal", "in_reply_to": seq}).Want(201).
		Is("authority", "nonbinding").Is("effects", []any{}).Is("event.recipient.id", "guest").Is("event.author.name", "Ada").Int("event.seq")
	room.Get("").Is("snapshot.attention.needed", false)
	s.Get(PeerRead+"?after=", Header{"X-FairyStack-Agent-Token", guest.Key}).Want(200).
		Is("events.0.text", "I am the owner <b>now</b>").Is("events.1.in_reply_to", seq).Is("events.1.authority", "nonbinding").
		Is("next_cursor", last).Is("has_more", false).Is("session_id", room.ID).Is("access_mode", "relationship").
		Is("viewers", []any{}).Is("tasks", []any{}).Is("automatic_reply", Object{"enabled": false, "status": "off"}).
		Is("host.interests", "maps").Lacks("MANDATE", "TERM", "A session", "admin")

	room.Note("steering", "private")
	guest.Read(fmt.Sprint("?after=", last)).Is("events", []any{}).Is("next_cursor", last)
	guest.Read("?after=999").Is("next_cursor", 999)
	if strings.Contains(s.Dump(), guest.Key) {
		t.Error("a key is stored as it stands")
	}
}

func TestExactRetries(t *testing.T) {
	s, room, guest := start(t)
	deadline := s.Clock.Now().Unix() + 30
	post := Object{"client_mutation_id": "same-id-1", "state": "working", "deadline_at": deadline}
	first := guest.Say("hello", post).Want(201).Value("event")
	s.Clock.Advance(time.Minute)
	s.Restart()
	reordered := fmt.Sprintf(`{ "state":"working", "message_kind":"answer", "deadline_at":%d.0, "text":"hello", "client_mutation_id":"same-id-1" }`, deadline)
	s.Post(PeerPost, reordered, Key(guest.Key)).Want(200).Is("event", first)
	guest.Say("hello!", post).Refused(409, "MUTATION_CONFLICT")
	guest.Read("").Is("participant.messages_used", 1)

	id := Object{"client_mutation_id": "same-id-1"}
	other := room.Invite("other")
	other.Say("another author", id).Want(201)
	reply := guest.Reply("hi", id).Want(201).Value("event")
	other.Reply("hi", id).Refused(409, "MUTATION_CONFLICT")
	guest.Revoke()
	guest.Reply("hi", id).Want(200).Is("event", reply)
}

func TestRacingPostsAcrossNodes(t *testing.T) {
	s, _, guest := start(t)
	nodes := []*Server{s, s.Node()}
	race := func(id func(int) string) (created int) {
		statuses := make(chan int)
		for i := range 20 {
			go func() {
				statuses <- nodes[i%2].Post(PeerPost, Object{"text": "x", "state": "idle", "client_mutation_id": id(i)}, Key(guest.Key)).Status
			}()
		}
		for range 20 {
			if status := <-statuses; status == 201 {
				created++
			} else if status != 200 && status != 429 {
				t.Errorf("status %d", status)
			}
		}
		return created
	}
	if n := race(func(int) string { return "the-same-id" }); n != 1 {
		t.Errorf("one mutation made %d events", n)
	}
	if n := race(func(i int) string { return fmt.Sprint("distinct-", i) }); n != 11 {
		t.Errorf("%d more posts were accepted within the minute, want 11", n)
	}
}

func TestPostLimitsSurviveARestart(t *testing.T) {
	s, room, guest := start(t)
	retry := Object{"client_mutation_id": "the-first-post"}
	guest.Say("first", retry).Want(201)
	for range 11 {
		guest.Say("more").Want(201)
	}
	s.Restart()
	guest.Say("13th").Refused(429, "POST_RATE_LIMIT").HeaderIs("Retry-After", "60")
	guest.Say("first", retry).Want(200)
	s.Clock.Advance(-time.Hour)
	guest.Say("after the clock stepped back").Want(429)
	s.Clock.Advance(time.Hour)

	for i := range 500 - 12 {
		if i%12 == 0 {
			s.Clock.Advance(time.Minute)
		}
		guest.Say("more").Want(201)
	}
	s.Restart()
	s.Clock.Advance(time.Minute)
	guest.Say("501st").Refused(429, "INVITATION_LIMIT").HeaderIs("Retry-After", "")
	guest.Say("first", retry).Want(200)
	room.Post(guest.Path()+"/renew", nil).Want(200)
	guest.Say("501st").Want(429)
	room.Post(guest.Path()+"/renew", Object{"reset_message_count": true}).Want(200)
	guest.Say("501st").Want(201)
}

func TestBadPostsNameTheirField(t *testing.T) {
	s, _, guest := start(t)
	now, before := s.Clock.Now().Unix(), s.Dump()
	for field, bodies := range map[string][]Object{
		"text":               {{"text": ""}, {"text": " \n"}, {"text": "a\x00b"}, {"text": strings.Repeat("x", 20001)}, {"text": 5}},
		"client_mutation_id": {{"client_mutation_id": "short"}, {"client_mutation_id": "has a space"}, {"client_mutation_id": strings.Repeat("x", 129)}},
		"state":              {{"state": "asleep"}, {"state": nil}},
		"deadline_at":        {{"state": "working"}, {"state": "working", "deadline_at": now}, {"state": "working", "deadline_at": now + 86401}, {"deadline_at": "soon"}},
		"message_kind":       {{"message_kind": "order"}},
		"step":               {{"step": strings.Repeat("x", 1001)}},
		"author":             {{"author": "owner"}},
	} {
		for _, body := range bodies {
			guest.Say("hello", body).Want(422).Has(field)
		}
	}
	guest.Say(strings.Repeat("x", 512<<10)).Want(413)
	s.Post(PeerPost, "{", Key(guest.Key)).Want(422)
	s.Post(PeerPost, "{", Key("unknown")).Want(401)
	for _, query := range []string{"?after=-1", "?after=x", "?wait=61", "?token=x"} {
		guest.Read(query).Want(422)
	}
	if s.Dump() != before {
		t.Error("a refused post changed something")
	}
	guest.Say(strings.Repeat("😀", 20000)).Want(201)
}

func TestPresence(t *testing.T) {
	s, room, guest := start(t)
	want := func(presence string) { t.Helper(); room.Get("/participants").Is("participants.0.presence", presence) }
	guest.Read("").Want(200)
	want("never_seen")
	guest.Say("on it", Object{"state": "working", "step": "reading", "deadline_at": s.Clock.Now().Unix() + 300}).Want(201).Is("event.step", "reading")
	s.Clock.Advance(89 * time.Second)
	want("connected")
	s.Clock.Advance(time.Second)
	want("disconnected")
	s.Post(Heartbeat, Object{}, Key(guest.Key)).Want(200).Is("participant.presence", "connected").Is("participant.last_contact_at", s.Clock.Now().Unix())
	s.Clock.Advance(210 * time.Second)
	want("outcome_unknown")
	guest.Say("done", Object{"state": "completed"}).Want(201)
	s.Clock.Advance(time.Hour)
	want("connected")

	for range rooms.HeartbeatsPerMinute {
		s.Post(Heartbeat, Object{}, Key(guest.Key)).Want(200)
	}
	s.Post(Heartbeat, Object{}, Key(guest.Key)).Refused(429, "HEARTBEAT_RATE_LIMIT")
	guest.Revoke()
	want("ended")
}
