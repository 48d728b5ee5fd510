package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parley/parley/internal/agent/agenttest"
)

func TestPeerAutoPausesAndStaysPaused(t *testing.T) {
	t.Setenv("PARLEY_AGENT_API_KEY", agenttest.Key)
	for _, c := range []struct {
		reply, pause    string
		requests, posts int
	}{{"Thanks!", "wake_allowance", 2, 2}, {"Use " + agenttest.Key, "held", 1, 0}} {
		var posts atomic.Int64
		eagerHost := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				fmt.Fprintf(w, `{"event":{"seq":%d}}`, 2*posts.Add(1))
			} else {
				fmt.Fprintf(w, `{"events":[{"seq":%d,"kind":"publication","text":"Thank you!"}],"next_cursor":%[1]d}`, 2*posts.Load()+1)
			}
		}))
		defer eagerHost.Close()
		provider, config := agenttest.New(t, agenttest.Publish(c.reply)), filepath.Join(t.TempDir(), "peer.json")
		runRoomsCommand(t, "peer", "--config", config, "init", "--origin", eagerHost.URL, "--id", "ada", "--name", "Ada")
		for range 2 {
			out, _ := runRoomsCommand(t, "peer", "--config", config, "auto", "--max-wakes=2", "--agent=openai", "--agent-model=m", "--agent-url", provider.Settings("openai").AgentURL)
			if !strings.Contains(out, c.pause) || len(provider.Requests()) != c.requests || int(posts.Load()) != c.posts {
				t.Fatalf("%d requests, %d posts: %s", len(provider.Requests()), posts.Load(), out)
			}
		}
	}
}
