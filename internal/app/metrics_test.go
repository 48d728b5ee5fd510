package app_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/agent/agenttest"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms/roomstest"
)

func scrapeUntil(t *testing.T, s *Server, line string) {
	t.Helper()
	Eventually(t, line, func() bool { return strings.Contains(s.Get(s.MetricsURL()).Want(200).Body, line+"\n") })
}

func TestMetricsCountByPatternAndHoldNothingACallerWrote(t *testing.T) {
	s := Start(t, "--metrics-listen=127.0.0.1:0")
	id := s.Get(publishPath("Zanzibar")).Want(201).String("message_id")
	s.Get("/message/" + id).Want(200)
	s.Get("/Zanzibar").Want(404)
	s.Get("/poll?Zanzibar=1", Key(s.AdminKey)).Want(400)
	s.Get("/predictive-keyboard/html/draft/Zanzibar/Zanzibar")
	s.Do("Zanzibar", "/poll", nil).Want(405)
	stream := open(t, http.DefaultClient, s.URL+"/stream", 200)
	scrapeUntil(t, s, `parley_http_requests_total{method="other",route="/poll",status="405"} 1`)
	s.Get(s.MetricsURL()).Has(
		`parley_http_requests_total{method="GET",route="/message/{message_id}",status="200"} 1`,
		`parley_http_requests_total{method="other",route="unknown",status="404"} 1`,
		`parley_http_request_duration_seconds_count{route="/quick/one-shot"} 1`,
		`parley_http_refusals_total{code="METHOD_NOT_ALLOWED"} 1`, `parley_http_held_requests{route="/stream"} 1`,
		`parley_db_queued_writes{queue="anonymous"} 0`, `parley_build_info{goversion="go`, "go_goroutines",
	).Lacks("Zanzibar", id, s.AdminKey, "127.0.0.1", "parley_db_commits_total 0")

	stream.Body.Close()
	scrapeUntil(t, s, `parley_http_requests_total{method="GET",route="/stream",status="200"} 1`)
	s.Clock.Advance(100 * 24 * time.Hour)
	s.Sweep()
	s.Get(s.MetricsURL()).Has(`parley_http_held_requests{route="/stream"} 0`, `parley_sweeps_total{result="ok"} 1`).
		Lacks(`duration_seconds_count{route="/stream"}`, "parley_swept_rows_total 0")
}

func TestMetricsCountTheModel(t *testing.T) {
	t.Setenv("PARLEY_AGENT_API_KEY", agenttest.Key)
	model := agenttest.New(t, agenttest.Publish("Hello."), agenttest.Answer{Status: 400, Text: "Zanzibar"}).Settings("openai")
	s := Start(t, "--metrics-listen=127.0.0.1:0", "--agent=openai", "--agent-url", model.AgentURL, "--agent-model", model.AgentModel)
	room := roomstest.Open(t, s, s.AdminKey)
	guest := room.Invite("guest")
	room.Enable().Want(200)
	for range 2 {
		guest.Say("Zanzibar").Want(201)
		room.Idle()
	}
	s.Get(s.MetricsURL()).Lacks("Zanzibar", agenttest.Key).Has(
		`parley_model_requests_total{result="answered"} 1`, `parley_model_requests_total{result="refused"} 1`, `parley_model_tokens_total{kind="fresh"} 120`)
}

func TestMetricsAndProfilesAreOnlyWhereAskedFor(t *testing.T) {
	s := Start(t)
	if s.MetricsURL() != "" {
		t.Error("metrics are on by default")
	}
	beside := func(path string) *Response { return s.Get(strings.TrimSuffix(s.MetricsURL(), "/metrics") + path) }
	s.Restart("--metrics-listen=127.0.0.1:0")
	beside("/debug/pprof/heap").Want(404)
	beside("/poll").Want(404)
	s.Restart("--pprof")
	beside("/debug/pprof/heap").Want(200)
	beside("/debug/pprof/cmdline").Want(404)
	s.Get("/metrics").Want(404)
	s.Get("/debug/pprof/heap").Want(404)
}
