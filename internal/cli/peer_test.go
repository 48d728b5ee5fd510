package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/cli"
)

func runRoomsCommand(t *testing.T, args ...string) (string, bool) {
	var out bytes.Buffer
	status := cli.Run(t.Context(), args, cli.Terminal{In: strings.NewReader(""), Out: &out, Err: &out})
	return out.String(), status == 0
}

func TestEitherClientRetriesTheOthersCutPost(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	clients := []func(...string) (string, bool){
		func(args ...string) (string, bool) { return runRoomsCommand(t, append([]string{"peer"}, args...)...) },
		func(args ...string) (string, bool) {
			out, err := exec.CommandContext(t.Context(), "python3", append([]string{"../../client/python/external-agent-client.py"}, args...)...).CombinedOutput()
			return string(out), err == nil
		},
	}
	for i, first := range clients {
		var stored sync.Map
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var post client.PeerPost
			_ = json.NewDecoder(r.Body).Decode(&post)
			if post.Text == "bad" {
				w.WriteHeader(http.StatusUnprocessableEntity)
			} else if _, seen := stored.LoadOrStore(post.MutationID, true); !seen {
				panic(http.ErrAbortHandler)
			}
			_, _ = io.WriteString(w, `{"event":{"seq":1,"text":"\u001b[2J\u009b"}}`)
		}))
		defer server.Close()
		config, second := "--config="+filepath.Join(t.TempDir(), "peer.json"), clients[1-i]
		expect := func(run func(...string) (string, bool), succeeds bool, want string, args ...string) {
			t.Helper()
			out, ok := run(append([]string{config}, args...)...)
			if ok != succeeds || !strings.Contains(out, want) || strings.Contains(out, "fs_peer_") || strings.ContainsAny(out, "\x1b\u009b") {
				t.Fatalf("%d %v: %v %s", i, args, ok, out)
			}
		}
		create := []string{"init", "--origin", server.URL, "--id", "ada", "--name", "Ada"}
		expect(first, true, "token_sha256", create...)
		expect(second, false, "never overwritten", create...)
		expect(first, false, "set aside", "post", "--text", "bad")
		expect(first, false, "stays in the outbox", "post", "--text", "hello")
		expect(second, true, `"seq"`, "retry")
		expect(first, true, "empty", "retry")
	}
}

func TestRoomExportReadsEveryPageAndEscapesControls(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/rooms"):
			fmt.Fprint(w, `{"rooms":[{"session_id":"s","status":"open"}]}`)
		case r.URL.Query().Get("after") == "0":
			fmt.Fprint(w, `{"events":[{"seq":1,"text":"\u001b[2J\n# title"}],"next_cursor":1,"has_more":true}`)
		default:
			fmt.Fprint(w, `{"events":[{"seq":2,"text":"last"}],"next_cursor":2}`)
		}
	}))
	defer server.Close()
	t.Setenv("PARLEY_KEY", "key")
	out, ok := runRoomsCommand(t, "room", "export", "--server", server.URL)
	if !ok || !strings.Contains(out, "    > # title") || !strings.Contains(out, "last") || strings.Contains(out, "\x1b") {
		t.Error(out)
	}
}

func TestEnrollmentAsPasted(t *testing.T) {
	clean := `{"id":"ada","name":"Ada","token_sha256":"` + strings.Repeat("AB", 32) + `"}`
	got, err := client.ReadEnrollment(strings.NewReader("\ufeffHere:\r\n```json\r\n" + strings.ReplaceAll(clean, ",", ",\r\n") + "\r\n```"))
	if err != nil || got != (client.Enrollment{ID: "ada", Name: "Ada", TokenSHA256: strings.Repeat("ab", 32)}) {
		t.Error(got, err)
	}
	for text, want := range map[string]string{strings.ReplaceAll(clean, `"`, "”"): "curly", `{"origin":"x","token":"y"}`: "secret"} {
		if _, err := client.ReadEnrollment(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Error(text, err)
		}
	}
}
