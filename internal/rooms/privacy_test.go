package rooms_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/agent"
	"github.com/parley/parley/internal/agent/agenttest"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
	. "github.com/parley/parley/internal/rooms/roomstest"
	"github.com/parley/parley/internal/web"
)

// world plays random actions, each of which plants a numbered marker, and keeps
// its own account of who may read which.
type world struct {
	t       *testing.T
	s       *Server
	random  *rand.Rand
	markers int
	guests  []*Guest
	readers []*reader
}

type reader struct {
	guest *Guest // whose dialogue it reads
	read  func(query string) *Response
	may   []string
}

var markerPattern = regexp.MustCompile(`MARK\d+X`)

// marker returns a new one, which the present readers of a dialogue must get. With no guest, nobody may.
func (w *world) marker(to *Guest) string {
	w.markers++
	text := fmt.Sprintf("MARK%dX", w.markers)
	for _, r := range w.readers {
		if r.guest == to {
			r.may = append(r.may, text)
		}
	}
	return text
}

func (w *world) invite(room *Room) {
	guest := room.Invite(fmt.Sprint("guest", w.random.Uint64()))
	w.guests, w.readers = append(w.guests, guest), append(w.readers, &reader{guest: guest, read: guest.Read})
}

func (w *world) act() {
	guest := w.guests[w.random.IntN(len(w.guests))]
	room := guest.Room
	about := []Object{{}, {"participant_id": guest.ID}}[w.random.IntN(2)]
	switch w.random.IntN(12) {
	case 0, 1:
		guest.Say(w.marker(guest), Object{"message_kind": []string{"answer", "update"}[w.random.IntN(2)]}).Want(201)
	case 2:
		guest.Reply(w.marker(guest)).Want(201)
	case 3, 4:
		room.Note([]rooms.Kind{"steering", "assessment", "chat", "task"}[w.random.IntN(4)], w.marker(nil), about)
	case 5:
		room.Post("/turns", Mutation(Object{"text": w.marker(nil), "reply_to_participant": about["participant_id"]})).Want(201)
	case 6:
		w.addViewer(guest)
	case 7:
		room.Post("/stop", nil).Want(200)
		w.invite(room)
	case 8:
		room.Enable(Object{"review": true, "max_wakes": 2}) // refused where there are several guests
	case 9:
		guest.Key = fmt.Sprint("rotated", w.random.Uint64())
		room.Post(guest.Path()+"/rotate", Object{"token_sha256": Fingerprint(guest.Key)}).Want(200)
	case 10:
		w.s.Do("PUT", Profile, Object{"mandate": w.marker(nil)}, Key(room.Key)).Want(200)
	case 11:
		w.s.Clock.Advance(time.Duration(w.random.IntN(20)-10) * time.Second)
	}
	room.Idle()
}

func (w *world) addViewer(guest *Guest) {
	history := w.random.IntN(2) == 0
	viewer := &reader{guest: guest, read: guest.AddViewer(fmt.Sprint("viewer", len(w.readers)), Object{"include_history": history}).Read}
	if history {
		viewer.may = slices.Clone(w.readers[slices.IndexFunc(w.readers, func(r *reader) bool { return r.guest == guest })].may)
	}
	w.readers = append(w.readers, viewer)
}

func (w *world) check() {
	for _, r := range w.readers {
		if got := markerPattern.FindAllString(r.read("").Want(200).Is("has_more", false).Body, -1); !slices.Equal(got, r.may) {
			w.t.Fatalf("a reader of %s got %q, want %q", r.guest.ID, got, r.may)
		}
	}
}

func TestNoMarkerReachesTheWrongReader(t *testing.T) {
	t.Setenv("PARLEY_AGENT_API_KEY", agenttest.Key)
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			// All that this model writes is private: its reply holds a key, so the guard holds it.
			model := agenttest.New(t,
				agenttest.Answer{Text: "MARK0X", Reply: &agent.Reply{Text: "MARK0X " + agenttest.Key, Stage: "discovery", Assessment: "MARK0X"}},
				agenttest.Answer{Status: 400, Text: "MARK0X"},
				agenttest.Answer{Text: "MARK0X"},
			).Settings("openai")
			s := Start(t, "--limits=off", "--log-level=debug", "--agent", "openai", "--agent-url", model.AgentURL, "--agent-model", "m")
			w := &world{t: t, s: s, random: rand.New(rand.NewPCG(seed, 0))}
			for _, key := range []string{s.AdminKey, s.AdminKey, s.AddAccount("other", "owner")} {
				room := Open(t, s, key)
				w.invite(room)
				room.Enable().Want(200)
			}
			for step := 1; step <= 60; step++ {
				if w.act(); step%20 == 0 {
					w.check()
				}
			}
			for _, route := range s.Router.Routes() {
				if route.Access == web.Public && route.Method == "GET" && !route.Writes && route.Type != "text/event-stream" {
					s.Get(route.Path).Lacks("MARK")
				}
			}
			checkStorage(t, s)
		})
	}
}

func checkStorage(t *testing.T, s *Server) {
	rowStart, table := regexp.MustCompile(`^\w{6,}: `), ""
	for line := range strings.Lines(s.Dump()) {
		if rowStart.MatchString(line) { // a stored hash may hold a line break
			table = rowStart.FindString(line)
		}
		if markerPattern.MatchString(line) && !strings.HasPrefix(table, "room_") {
			t.Errorf("a marker is outside the tables of rooms: %q", line)
		}
	}
	if markerPattern.MatchString(s.Log()) {
		t.Error("a marker is in the log")
	}
}
