package rooms_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/app"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/db"
	. "github.com/parley/parley/internal/rooms/roomstest"
)

const roomIndex = "/api/agent-relationships/rooms"

func TestTheRoomIndex(t *testing.T) {
	s, room, _ := start(t)
	owner, other := Key(room.Key), Key(s.AddAccount("other", "owner"))
	place := Object{"session_id": room.ID}
	s.Post(roomIndex, place, other).Refused(404, "SESSION_NOT_FOUND")
	s.Post(roomIndex, nil, owner).Want(422).Has("session_id")
	s.Post(roomIndex, place, owner).Want(201)
	s.Post(roomIndex, place, owner).Want(200)
	s.Get(roomIndex, owner).Is("rooms.0.session_id", room.ID)
	s.Get(Sessions, owner).Is("sessions", []any{})
	s.Get(roomIndex, other).Is("rooms", []any{})
	room.Post("/close", nil).Want(200)
	s.Post(roomIndex, place, owner).Refused(409, "SESSION_CLOSED")

	var last *Room
	for range 101 {
		last = Open(t, s, room.Key)
	}
	cursor := s.Get(Sessions, owner).Is("has_more", true).Int("next_cursor")
	s.Get(fmt.Sprint(Sessions, "?after=", cursor), owner).Is("sessions.0.session_id", last.ID).Is("has_more", false)
	s.Get(Sessions, other).Is("sessions", []any{})
}

func TestClosingIsFinalAndDeletingErases(t *testing.T) {
	s, room, guest := start(t)
	guest.Say("ERASE-ME").Want(201)
	guest.AddViewer("ERASE-ME")
	room.Do("DELETE", "", nil).Refused(409, "SESSION_OPEN")
	room.Post("/close", Object{}).Want(200).Is("status", "closed")
	room.Post("/close", Object{}).Want(200)
	guest.Say("more").Want(401)
	guest.Reply("more").Refused(409, "SESSION_CLOSED")
	room.Post(guest.Path()+"/renew", nil).Refused(409, "SESSION_CLOSED")
	_, body := Enrollment("late")
	room.Post("/participants", body).Refused(409, "SESSION_CLOSED")
	room.Get("").Has("ERASE-ME").Is("snapshot.attention.needed", false)

	room.Do("DELETE", "", nil).Want(200)
	room.Get("").Want(404)
	left := s.Dump()
	for _, name := range []string{app.DatabaseFile, app.DatabaseFile + "-wal"} {
		file, _ := os.ReadFile(s.Settings.Path(name)) // PostgreSQL has none
		left += string(file)
	}
	if strings.Contains(left, "ERASE-ME") {
		t.Error("a deleted session is still stored")
	}
	Open(t, s, room.Key).Invite("guest").Read("").Is("events", []any{}).Is("viewers", []any{})
	guest.Say("into the next session").Want(401)
}

func TestRetention(t *testing.T) {
	s, idle, guest := start(t, "--room-retention", "2d", "--limits=off")
	for range db.SweepBatch + 5 {
		guest.Say("IDLE").Want(201)
	}
	closed, invited := Open(t, s, s.AdminKey), Open(t, s, s.AdminKey)
	closed.Invite("guest", Object{"lifetime_seconds": 604800})
	closed.Post("/close", nil).Want(200)
	staying := invited.Invite("guest", Object{"lifetime_seconds": 604800})

	s.Clock.Advance(48 * time.Hour)
	closed.Get("").Want(404)
	s.Sweep()
	idle.Get("").Want(200).Has("IDLE")
	s.Clock.Advance(24 * time.Hour)
	s.Get(Sessions, Key(s.AdminKey)).Lacks(idle.ID, closed.ID).Has(invited.ID)
	s.Sweep()
	if s.Count("room_sessions") != 1 || strings.Contains(s.Dump(), "IDLE") {
		t.Error("the sweep left a session that is past retention")
	}
	staying.Say("still here").Want(201)
}

func TestRemovingAnAccountErasesItsRooms(t *testing.T) {
	s, _, staying := start(t)
	key := s.AddAccount("leaving", "owner")
	s.Do("PUT", Profile, Object{"name": "ERASE-ME"}, Key(key)).Want(200)
	guest := Open(t, s, key).Invite("guest")
	guest.Say("ERASE-ME").Want(201)
	s.Get(Profile, Key(s.AdminKey)).Is("profile", Object{"name": "", "interests": "", "contact": "", "mandate": "", "private_terms": []any{}})

	s.Restart("--rooms=off")
	s.Do("DELETE", "/admin/api/accounts/leaving", nil, Key(s.AdminKey)).Want(200)
	s.Restart("--rooms=on")
	guest.Read("").Want(401)
	staying.Read("").Want(200)
	if strings.Contains(s.Dump(), "ERASE-ME") {
		t.Error("a removed account's text is still stored")
	}
}
