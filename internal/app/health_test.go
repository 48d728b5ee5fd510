package app_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/db"
)

func TestProbesAnswerOnBothListenersWhateverIsOff(t *testing.T) {
	for _, flag := range []string{"--relay=off", "--rooms=off", "--reads-open=off"} {
		s := Start(t, flag, "--metrics-listen=127.0.0.1:0")
		for _, origin := range []string{s.URL, strings.TrimSuffix(s.MetricsURL(), "/metrics")} {
			s.Get(origin+"/livez").Want(200).Is("status", "live")
			s.Get(origin+"/readyz").Want(200).Is("status", "ready")
			s.Do(http.MethodHead, origin+"/readyz", nil).Want(200)
		}
	}
}

func TestANodeThatCannotReadIsLiveButNotReady(t *testing.T) {
	s := Start(t)
	rename := func(from, to string) {
		if err := s.DB.Write(t.Context(), "deployment", func(tx *db.Tx) error { return tx.Exec("ALTER TABLE " + from + " RENAME TO " + to) }); err != nil {
			t.Fatal(err)
		}
	}
	rename("deployment", "mislaid")
	s.Get("/readyz").Refused(503, "DATABASE_UNAVAILABLE").Lacks("deployment")
	s.Get("/livez").Want(200)
	rename("mislaid", "deployment")
	s.Get("/readyz").Want(200)
}

func TestANodeWhoseWritesAreStuckIsReady(t *testing.T) {
	s := Start(t)
	if err := s.DB.WritePublic(t.Context(), func(*db.Tx) error {
		if status := s.Get("/readyz").Status; status != 200 {
			t.Errorf("got %d", status)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

func TestAStoppingNodeFailsReadinessAndStillServes(t *testing.T) {
	t.Parallel()
	s := Start(t, "--shutdown-delay=3s")
	var stopping sync.WaitGroup
	defer stopping.Wait()
	stopping.Go(s.Stop)
	Eventually(t, "shutdown begins", func() bool { return strings.Contains(s.Log(), "shutting down") })
	s.Get("/readyz").Refused(503, "SHUTTING_DOWN")
	s.Get("/livez").Want(200)
	s.Get("/poll").Want(200)
}

func TestAFullNodeRefusesButPassesItsProbes(t *testing.T) {
	s := Start(t, "--max-connections=2", "--max-requests=1", "--limits=off", "--metrics-listen=127.0.0.1:0")
	for range 2 {
		open(t, http.DefaultClient, s.URL+"/stream", 200)
	}
	s.Get(publishPath("Refused")).Refused(503, "OVERLOADED").HeaderIs("Retry-After", "2")
	s.Get("/readyz").Want(200)
	s.Get(s.MetricsURL()).Has(`parley_http_refusals_total{code="OVERLOADED"} 1`, "parley_http_connections 2\n", "parley_http_working_requests 0\n")
	s.Restart("--max-connections=9")
	s.Get("/poll").Want(200).Lacks("Refused")
}
