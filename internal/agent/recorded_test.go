package agent_test

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parley/parley/internal/agent"
)

// The files are unedited responses of llama.cpp b9222 and Ollama 0.24.0, serving SmolLM2-360M-Instruct.
func TestResponsesOfRealServers(t *testing.T) {
	for _, c := range []struct {
		file, driver, stage, text string
		fresh, cached             int64
	}{
		{"llamacpp-chat-check", "openai", "discovery", "Hello, I'm here to help", 281, 0},
		{"llamacpp-chat-wake", "openai", "decline", "What do you enjoy working on?", 814, 4},
		{"llamacpp-chat-no-tools", "openai", "", "Hello, I'm ready", 50, 0},
		{"llamacpp-messages-check", "anthropic", "discovery", "Hello, I'm here to discuss", 46, 233},
		{"llamacpp-messages-no-tools", "anthropic", "", "Welcome to the stage", 57, 32},
		{"ollama-chat-no-call", "openai", "", "<tool_greeting>", 236, 0},
		{"ollama-native-check", "exec", "discovery", "Hello, I'm ready to help", 86, 0},
	} {
		t.Run(c.file, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.ServeFile(w, r, filepath.Join("testdata", c.file+".json"))
			}))
			defer server.Close()
			if _, err := exec.LookPath("python3"); err != nil && c.driver == "exec" {
				t.Skip("needs python3")
			}
			got, err := ask(t, agent.Settings{
				Agent: c.driver, AgentURL: server.URL, AgentModel: "recorded",
				AgentCommand: "python3", AgentArg: []string{"../../examples/ollama_agent.py", server.URL},
			}, true)
			stage, text := "", got.Text
			if got.Reply != nil {
				stage, text = got.Reply.Stage, got.Reply.Text
			}
			if err != nil || stage != c.stage || !strings.HasPrefix(text, c.text) || got.Usage != (agent.Usage{Fresh: c.fresh, CacheRead: c.cached, Complete: true}) {
				t.Errorf("%+v, %+v, %v", got, got.Reply, err)
			}
		})
	}
}
