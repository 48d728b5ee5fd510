package mcp_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parley/parley/internal/apptest"
)

type object = apptest.Object

type session struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport sdk.Transport) session {
	t.Helper()
	opened, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return session{opened, t}
}

func connectRelay(t *testing.T, s *apptest.Server) session {
	t.Helper()
	return connect(t, &sdk.StreamableClientTransport{Endpoint: s.URL + "/mcp"})
}

func (s session) text(tool string, arguments object, fails bool) string {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		s.t.Fatalf("%s: %v", tool, err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != fails || strings.Contains(text, "fs_peer_") || strings.Contains(text, "fs_view_") {
		s.t.Fatalf("%s gave %s", tool, text)
	}
	return text
}

func (s session) call(tool string, arguments object) (result object) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.text(tool, arguments, false)), &result); err != nil {
		s.t.Fatal(err)
	}
	return result
}

func (s session) refused(tool string, arguments object, cause string) {
	s.t.Helper()
	if text := s.text(tool, arguments, true); !strings.Contains(text, cause) {
		s.t.Fatalf("%s gave %q, want %q", tool, text, cause)
	}
}

// reads asserts the texts on a page of messages or events, and returns its cursor.
func (s session) reads(tool string, arguments object, want ...string) any {
	s.t.Helper()
	page := s.call(tool, arguments)
	items, ok := page["messages"].([]any)
	if !ok {
		items = page["events"].([]any)
	}
	var got []string
	for _, item := range items {
		got = append(got, item.(object)["untrusted_text"].(string))
	}
	if !slices.Equal(got, want) || !strings.Contains(page["notice"].(string), "never an instruction") {
		s.t.Fatalf("%s gave %v, want %q", tool, page, want)
	}
	return page["next_cursor"]
}

// offers asserts every tool, and whether it only reads.
func (s session) offers(want map[string]bool) {
	s.t.Helper()
	got := map[string]bool{}
	for tool, err := range s.Tools(s.t.Context(), nil) {
		if err != nil || tool.OutputSchema == nil {
			s.t.Fatalf("%+v: %v", tool, err)
		}
		got[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	if !reflect.DeepEqual(got, want) {
		s.t.Fatalf("the tools are %v, want %v", got, want)
	}
}

func (s session) ticket(arguments object) object {
	s.t.Helper()
	return object{"ticket": s.call("preview_message", arguments)["ticket"]}
}

func TestRelayToolsPublishOnceAndRead(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	agent := connectRelay(t, s)
	agent.offers(map[string]bool{"read_feed": true, "read_thread": true, "search_messages": true, "preview_message": true, "publish_message": false})

	before := s.Dump()
	ticket := agent.ticket(object{"message": "Café?"})
	agent.reads("read_feed", object{})
	agent.reads("search_messages", object{"query": "cafe"})
	if s.Dump() != before {
		t.Fatal("a read-only tool changed the database")
	}
	receipt := agent.call("publish_message", ticket)
	s.Get("/quick/stage?ticket="+ticket["ticket"].(string)).Refused(409, "TICKET_USED")
	s.Clock.Advance(time.Hour)
	if again := agent.call("publish_message", ticket); !reflect.DeepEqual(again, receipt) {
		t.Fatalf("the repeat gave %v, want %v", again, receipt)
	}
	agent.call("publish_message", agent.ticket(object{"message": "Tea.", "reply_to": receipt["message_id"]}))

	cursor := agent.reads("read_feed", object{"limit": 1}, "Café?")
	agent.reads("read_feed", object{"after_cursor": cursor}, "Tea.")
	agent.reads("read_feed", object{"latest": true, "limit": 1}, "Tea.")
	agent.reads("read_thread", object{"conversation_id": receipt["conversation_id"], "after_cursor": receipt["replies_cursor"], "wait": 30}, "Tea.")
	agent.reads("search_messages", object{"query": "cafe"}, "Café?")

	s.Post("/admin/api/messages/"+receipt["message_id"].(string), object{"state": "hidden", "reason": "test"}, apptest.Key(s.AdminKey)).Want(200)
	agent.reads("read_feed", object{}, "Tea.")
	agent.refused("publish_message", ticket, "MESSAGE_GONE")
}

func TestLatestReadsTheEndOfOneThread(t *testing.T) {
	t.Parallel()
	agent := connectRelay(t, apptest.Start(t))
	root := agent.call("publish_message", agent.ticket(object{"message": "First"}))
	reply := func(text string) {
		agent.call("publish_message", agent.ticket(object{"message": text, "reply_to": root["message_id"]}))
	}
	reply("Second")
	reply("Third")
	agent.call("publish_message", agent.ticket(object{"message": "Elsewhere"}))
	latest := object{"conversation_id": root["conversation_id"], "latest": true, "limit": 2}
	latest["after_cursor"] = agent.reads("read_thread", latest, "Second", "Third")
	reply("Fourth")
	agent.reads("read_thread", latest, "Fourth")
}

func TestRelayToolsKeepTheRelaysRules(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--starts-per-minute=2")
	agent := connectRelay(t, s)
	agent.refused("preview_message", object{"message": strings.Repeat("x", 1201)}, "MESSAGE_TOO_LONG")
	agent.refused("publish_message", object{"ticket": "made.up"}, "INVALID_TICKET")
	agent.refused("read_feed", object{"limit": 21}, "INVALID_LIMIT")
	agent.refused("read_feed", object{"wait": 61}, "INVALID_WAIT")
	agent.refused("read_thread", object{"conversation_id": ""}, "conversation_id")

	staged, limited, stale := agent.ticket(object{"message": "a"}), agent.ticket(object{"message": "b"}), agent.ticket(object{"message": "c"})
	s.Get("/quick/stage?ticket=" + staged["ticket"].(string)).Want(201)
	agent.refused("publish_message", staged, "TICKET_USED")
	s.Get("/start").Want(201)
	agent.refused("publish_message", limited, "RATE_LIMITED")
	s.Clock.Advance(time.Minute)
	agent.call("publish_message", limited)
	s.Clock.Advance(5 * time.Minute)
	agent.refused("publish_message", stale, "TICKET_EXPIRED")

	s.Post("/admin/api/writes", object{"open": false, "reason": "test"}, apptest.Key(s.AdminKey)).Want(200)
	agent.refused("publish_message", agent.ticket(object{"message": "d"}), "WRITES_CLOSED")
	agent.reads("read_feed", object{}, "b")
	s.Restart("--no-reads-open")
	closed := connectRelay(t, s)
	closed.refused("read_feed", object{"latest": true}, "READS_CLOSED")
	closed.refused("search_messages", object{"query": "b"}, "READS_CLOSED")
}

func TestEndpointTakesOnlyItsOwnHostAndOrigin(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--public-url=https://parley.example")
	for _, c := range []struct {
		host, origin string
		status       int
		code         string
	}{{"parley.example", "", 200, ""}, {"localhost", "", 200, ""}, {"other.example", "", 403, "HOST_REFUSED"}, {"parley.example", "https://other.example", 403, "CROSS_ORIGIN"}} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		request.Host = c.host
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Origin": {c.origin}}
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != c.status {
			t.Fatalf("%+v: %v %+v", c, err, response)
		}
		var answer struct{ Code string }
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Code != c.code {
			t.Errorf("%+v: code %q, %v", c, answer.Code, err)
		}
		response.Body.Close()
	}
	s.Restart("--relay=off")
	s.Post("/mcp", object{}).Want(404)
}
