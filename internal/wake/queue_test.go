package wake_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/agent/agenttest"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
)

func TestAProvidersPassingFailureIsRetried(t *testing.T) {
	s := start(t, says(agenttest.Answer{Status: 429, RetryAfter: "0"}, agenttest.Answer{Status: 503, RetryAfter: "0"}, agenttest.Publish("Hello.")))
	s.room.Enable().Want(200)
	s.exchange("Hi")
	s.wantPublished("Hello.")
	s.wantRequests(3)
	s.policy().Is("policy.status", "active").Is("policy.wakes_used", 1)
}

func TestASlowModelHoldsUpNoOtherRoom(t *testing.T) {
	first, release := slow("Slow.")
	s := start(t, says(first, agenttest.Publish("Quick.")))
	other := s.another(s.AdminKey)
	s.room.Enable().Want(200)
	other.room.Enable().Want(200)
	s.midTurn("Hi")
	other.exchange("Hi")
	other.wantPublished("Quick.")
	release()
	s.room.Idle()
	s.wantPublished("Slow.")
}

func TestTurnsWaitForAPlace(t *testing.T) {
	first, release := slow("Slow.")
	s := start(t, says(first, agenttest.Publish("Next.")), "--agent-concurrency", "1")
	s.Node()
	next := s.another(s.AdminKey)
	s.room.Enable().Want(200)
	s.midTurn("Hi")
	for range 10 {
		next.ask("Answer", Object{"reply_to_participant": "guest"}).Want(201)
	}
	next.ask("One too many").Refused(429, "TURN_QUEUE_FULL")
	s.wantRequests(1)
	release()
	next.room.Idle()
	next.wantPublished(slices.Repeat([]string{"Next."}, 10)...)
}

func TestTimeInTheQueueCounts(t *testing.T) {
	never, _ := slow("Too late.")
	s := start(t, says(never), "--agent-concurrency", "1")
	queued := s.another(s.AdminKey)
	s.room.Enable().Want(200)
	queued.room.Enable().Want(200)
	s.midTurn("Hi")
	queued.guest.Say("Hi").Want(201)
	s.Clock.Advance(rooms.TurnTime)
	queued.room.Idle()
	queued.wantPaused(rooms.Deadline, "time in the queue")
	queued.policy().Is("policy.wakes_used", 0)
	s.wantRequests(1)
}

func TestACancelledTurnLeavesTheNextAllowanceAlone(t *testing.T) {
	never, _ := slow("Too late.")
	s := start(t, says(never, agenttest.Publish("Hello.")))
	s.room.Enable().Want(200)
	s.midTurn("Hi")
	s.room.Post("/stop", nil).Want(200)
	s.room.Enable().Want(200)
	s.exchange("Again")
	s.drained()
	s.wantPublished("Hello.")
	s.policy().Is("policy.status", "active").Is("policy.wakes_used", 1)
}

func TestEachWakeRunsOnceAcrossNodes(t *testing.T) {
	s := start(t, hello())
	nodes := []*Server{s.Server, s.Node(), s.Node()}
	var stacks []*stack
	for i := range 12 {
		each := s.another(s.AdminKey)
		each.room.Server = nodes[i%3]
		each.room.Enable().Want(200)
		stacks = append(stacks, each)
	}
	for _, each := range stacks {
		each.guest.Say("Hi").Want(201)
		nodes[0].Sweep()
	}
	for _, each := range stacks {
		each.room.Idle()
		each.wantPublished("Hello.")
		each.policy().Is("policy.wakes_used", 1)
	}
	s.wantRequests(len(stacks))
}

func TestAShutdownLetsARunningTurnFinish(t *testing.T) {
	answer, release := slow("Just in time.")
	s := start(t, says(answer))
	s.room.Enable().Want(200)
	s.midTurn("Hi")
	ending := s.DB.Ending()
	go func() {
		<-ending
		release()
	}()
	s.Restart()
	s.wantPublished("Just in time.")
	s.policy().Is("policy.status", "active")
}

func TestANodeThatIsShuttingDownStartsNoTurn(t *testing.T) {
	s := start(t, hello())
	s.room.Enable().Want(200)
	s.DB.EndWaits()
	s.guest.Say("Hi").Want(201)
	s.Stop()
	s.wantRequests(0)
	s.Restart()
	s.room.Idle()
	s.wantPublished("Hello.")
}

func TestACommandAsTheAgent(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh is not installed")
	}
	const script = `grep -q BREAK && { echo out of ideas >&2; exit 3; }
		echo '{"publish_reply":{"text":"From a program.","stage":"discovery"},"usage":{"input_tokens":10,"output_tokens":5}}'`
	s := start(t, hello(), "--agent=exec", "--agent-model=", "--agent-command=sh", "--agent-arg=-c", "--agent-arg="+script)
	s.room.Enable().Want(200).Is("execution_owner", Object{"driver": "exec", "model": "sh"})
	s.exchange("Hi")
	s.exchange("BREAK")
	s.wantPublished("From a program.")
	s.wantPaused(rooms.Failed, "out of ideas")
	s.policy().Is("policy.usage_tokens", 15)
}

// BenchmarkPostToModelRequest times from sending a post until the model has the request.
func BenchmarkPostToModelRequest(b *testing.B) {
	model := agenttest.New(b, agenttest.Publish("Hello."))
	s := &stack{Server: Start(b, append(agentFlags(model, "openai"), "--limits=off", "--agent-daily-tokens=0", "--agent-owner-daily-tokens=0")...), t: b, model: model}
	var took []time.Duration
	for b.Loop() {
		if len(took)%rooms.DefaultWakes == 0 {
			s = s.another(s.AdminKey)
			s.room.Enable().Want(200)
		}
		began := time.Now()
		s.midTurn(strings.Repeat("x", 200))
		took = append(took, time.Since(began))
		s.room.Idle()
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}
