package wake_test

import (
	"testing"
	"time"

	"github.com/parley/parley/internal/agent"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms"
)

const usagePath = "/api/agent-console/usage"

func TestTheMeterCountsFreshTokens(t *testing.T) {
	for name, c := range map[string]struct {
		driver, usage string
		fresh, cached int
	}{
		"openai":    {"openai", `{"prompt_tokens":1000,"completion_tokens":50,"prompt_tokens_details":{"cached_tokens":800}}`, 250, 800},
		"anthropic": {"anthropic", `{"input_tokens":20,"cache_creation_input_tokens":180,"cache_read_input_tokens":800,"output_tokens":50}`, 250, 800},
		"no cache":  {"openai", `{"prompt_tokens":1000,"completion_tokens":50,"prompt_tokens_details":null}`, 1050, 0},
		"reasoning": {"openai", `{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1350}`, 1350, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, says(costing(c.usage)), "--agent", c.driver)
			s.room.Enable().Want(200)
			s.exchange("Hi")
			s.wantPrompt([]string{`tokens":4096`})
			s.policy().Is("policy.status", "active").Is("policy.usage_tokens", c.fresh).Is("policy.cache_read_tokens", c.cached)
			s.Get(usagePath, Key(s.AdminKey)).Is("days", []Object{{
				"day": s.Clock.Now().Format(time.DateOnly), "owner": "admin", "requests": 1,
				"usage_tokens": c.fresh, "cache_read_tokens": c.cached, "unmetered_requests": 0, "estimated_tokens": 0,
			}})
		})
	}
}

func TestTheOperatorsDailyCaps(t *testing.T) {
	s := start(t, hello(), "--agent-owner-daily-tokens", "200", "--agent-daily-tokens", "300")
	other := s.another(s.AddAccount("other", "owner"))
	s.room.Enable().Want(200)
	s.exchange("one")
	s.exchange("two")
	s.wantPublished("Hello.", "Hello.")
	s.wantPaused(rooms.OperatorLimit, "one owner")
	s.ask("A private turn").Want(201)
	s.room.Idle()
	s.room.Get("").Has(`"turn_failed"`)
	s.room.Enable().Want(200)
	s.exchange("three")
	s.wantPaused(rooms.OperatorLimit, "one owner")
	s.wantRequests(2)

	other.room.Enable().Want(200)
	other.exchange("four")
	other.wantPaused(rooms.OperatorLimit, "whole server")
	s.Get(usagePath, Key(other.room.Key)).Is("days.0.usage_tokens", 120).Is("limits.daily_tokens", 300).Lacks("admin")
	s.Do("DELETE", "/admin/api/accounts/other", nil, Key(s.AdminKey)).Want(200)
	s.Get(usagePath, Key(s.AdminKey)).Has("admin", "(removed)")

	s.Clock.Advance(24 * time.Hour)
	s = s.another(s.AdminKey)
	s.room.Enable().Want(200)
	s.exchange("the next day")
	s.wantPublished("Hello.")
	s.Clock.Advance(366 * 24 * time.Hour)
	s.Sweep()
	if s.Count("wake_usage") != 0 {
		t.Error("usage is kept for ever")
	}
}

func TestRemovingAnOwnerInMidTurnStillCountsItsRequest(t *testing.T) {
	never, _ := slow("Too late.")
	s := start(t, says(never))
	key := s.AddAccount("leaving", "owner")
	leaving := s.another(key)
	leaving.room.Enable().Want(200)
	leaving.midTurn("Hi")
	s.Do("DELETE", "/admin/api/accounts/leaving", nil, Key(s.AdminKey)).Want(200)
	s.drained()
	if estimate := s.Get(usagePath, Key(s.AdminKey)).Int("days.0.estimated_tokens"); estimate < agent.DefaultMaxOutput {
		t.Errorf("a request with no answer was charged %d tokens", estimate)
	}
}
