package wake_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/agent/agenttest"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
	. "github.com/parley/parley/internal/rooms/roomstest"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("PARLEY_AGENT_API_KEY", agenttest.Key)
	os.Exit(m.Run())
}

// stack is a server with a stand-in model, and one session with one guest.
type stack struct {
	*Server
	t     testing.TB
	model *agenttest.Provider
	room  *Room
	guest *Guest
}

func agentFlags(model *agenttest.Provider, driver string) []string {
	settings := model.Settings(driver)
	return []string{"--agent", driver, "--agent-url", settings.AgentURL, "--agent-model", settings.AgentModel}
}

func start(t *testing.T, answers []agenttest.Answer, flags ...string) *stack {
	t.Helper()
	t.Parallel()
	model := agenttest.New(t, answers[0], answers[1:]...)
	s := Start(t, append(agentFlags(model, "openai"), flags...)...)
	return (&stack{Server: s, t: t, model: model}).another(s.AdminKey)
}

// another opens a further session on the same server.
func (s *stack) another(ownerKey string) *stack {
	room := Open(s.t, s.Server, ownerKey)
	return &stack{s.Server, s.t, s.model, room, room.Invite("guest")}
}

func says(answers ...agenttest.Answer) []agenttest.Answer { return answers }

func hello() []agenttest.Answer { return says(agenttest.Publish("Hello.")) }

func costing(usage string) agenttest.Answer {
	answer := agenttest.Publish("Hello.")
	answer.Usage = usage
	return answer
}

// slow is an answer that waits until it is released.
func slow(text string) (answer agenttest.Answer, release func()) {
	gate := make(chan struct{})
	answer = agenttest.Publish(text)
	answer.Release = gate
	return answer, func() { close(gate) }
}

// exchange posts, and waits for whatever that starts.
func (s *stack) exchange(text string) {
	s.t.Helper()
	s.guest.Say(text).Want(201)
	s.room.Idle()
}

// midTurn posts, and returns once the model has the request.
func (s *stack) midTurn(text string) {
	s.t.Helper()
	s.guest.Say(text).Want(201)
	s.arrival()
}

func (s *stack) arrival() {
	s.t.Helper()
	select {
	case <-s.model.Arrived:
	case <-time.After(30 * time.Second):
		s.t.Fatalf("no request reached the model:\n%s", s.room.Get("").Body)
	}
}

// drained waits until every request is accounted for, which a cancelled one is a moment after its turn.
func (s *stack) drained() {
	s.t.Helper()
	err := s.DB.Await(context.Background(), rooms.QueueTopic, 30*time.Second, func() (bool, error) { return s.Count("wake_requests") == 0, nil })
	if err != nil || s.Count("wake_requests") != 0 {
		s.t.Fatalf("a request is still running: %v", err)
	}
}

func (s *stack) ask(text string, fields ...Object) *Response {
	s.t.Helper()
	return s.room.Post("/turns", Mutation(append(fields, Object{"text": text})...))
}

func (s *stack) policy() *Response { s.t.Helper(); return s.room.Get("/external-agent-wake").Want(200) }

func (s *stack) wantRequests(n int) {
	s.t.Helper()
	if got := len(s.model.Requests()); got != n {
		s.t.Fatalf("the model got %d requests, want %d", got, n)
	}
}

func (s *stack) wantPublished(want ...string) {
	s.t.Helper()
	if got := Texts(s.room.Get("/relationship-dialogue?participant_id=guest"), "publication"); !slices.Equal(got, want) {
		s.t.Fatalf("published %q, want %q", got, want)
	}
}

// wantPaused checks that the owner sees the cause, that the guest does not, and that a post wakes nothing.
func (s *stack) wantPaused(reason rooms.PauseReason, detail string) {
	s.t.Helper()
	s.policy().Is("policy.status", "paused").Is("policy.enabled", false).Is("policy.pause_reason", reason).Has(detail)
	s.Sweep()
	s.room.Get("").Has("Automatic replies paused ("+string(reason)+")", detail).Lacks(agenttest.Key)
	if page := s.guest.Read(""); page.Status != 401 {
		page.Is("automatic_reply", Object{"enabled": false, "status": "paused"}).Has("Automatic replies are paused.").Lacks(detail, "pause_reason")
		requests := len(s.model.Requests())
		s.exchange("Anyone there?")
		s.wantRequests(requests)
	}
}

// wantPrompt checks what the last request did and did not hold.
func (s *stack) wantPrompt(has []string, lacks ...string) {
	s.t.Helper()
	requests := s.model.Requests()
	last := requests[len(requests)-1]
	for _, text := range slices.Concat(has, lacks) {
		if strings.Contains(last, text) != slices.Contains(has, text) {
			s.t.Fatalf("want %q and not %q in the request, but %q is wrong:\n%s", has, lacks, text, last)
		}
	}
}
