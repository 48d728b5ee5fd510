// Package agenttest stands in for a model provider, in the OpenAI and Anthropic dialects.
package agenttest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/parley/parley/internal/agent"
)

// Key is the provider key in the stand-in's settings.
const Key = "sk-stand-in-0123456789abcdef"

type object = map[string]any

// Answer is one scripted response.
type Answer struct {
	Text       string
	Reply      *agent.Reply
	Usage      string // JSON; without it, 100 tokens in and 20 out
	Status     int    // an error status, whose message is Text
	RetryAfter string
	Release    <-chan struct{} // holds the answer until it closes or the caller leaves
}

// Publish is an answer that calls publish_reply.
func Publish(text string) Answer { return Answer{Reply: &agent.Reply{Text: text, Stage: "discovery"}} }

// Provider gives its answers in order, and repeats the last.
type Provider struct {
	// Arrived is signalled for each request, before it is answered.
	Arrived chan struct{}

	url      string
	answers  []Answer
	mutex    sync.Mutex
	requests []string
}

// New starts a provider for the length of a test.
func New(t testing.TB, first Answer, rest ...Answer) *Provider {
	t.Helper()
	p := &Provider{answers: append([]Answer{first}, rest...), Arrived: make(chan struct{}, 1024)}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", p.handler("Authorization", "Bearer "+Key, Answer.openAI))
	mux.Handle("POST /v1/messages", p.handler("X-Api-Key", Key, Answer.anthropic))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.url = server.URL + "/v1"
	return p
}

// Settings points the openai or anthropic driver at the provider.
func (p *Provider) Settings(driver string) agent.Settings {
	return agent.Settings{Agent: driver, AgentURL: p.url, AgentModel: "stand-in", AgentAPIKey: Key}
}

// Requests returns the bodies received so far.
func (p *Provider) Requests() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.requests)
}

func (p *Provider) handler(keyHeader, key string, dialect func(Answer) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mutex.Lock()
		answer := p.answers[min(len(p.requests), len(p.answers)-1)]
		p.requests = append(p.requests, string(body))
		p.mutex.Unlock()
		select {
		case p.Arrived <- struct{}{}:
		default:
		}
		if r.Header.Get(keyHeader) != key {
			answer = Answer{Status: http.StatusUnauthorized, Text: "wrong key"}
		}
		if answer.Release != nil {
			select {
			case <-answer.Release:
			case <-r.Context().Done():
				return
			}
		}
		result := dialect(answer)
		if answer.Status != 0 {
			w.Header().Set("Retry-After", answer.RetryAfter)
			w.WriteHeader(answer.Status)
			result = object{"error": object{"message": answer.Text}}
		}
		_ = json.NewEncoder(w).Encode(result)
	}
}

func (a Answer) openAI() object {
	message, reason := object{"role": "assistant", "content": a.Text}, "stop"
	if a.Reply != nil {
		arguments, _ := json.Marshal(a.Reply)
		message["tool_calls"] = []object{{"id": "call_1", "type": "function", "function": object{"name": "publish_reply", "arguments": string(arguments)}}}
		reason = "tool_calls"
	}
	return object{
		"choices": []object{{"index": 0, "message": message, "finish_reason": reason}},
		"usage":   json.RawMessage(cmp.Or(a.Usage, `{"prompt_tokens":100,"completion_tokens":20,"total_tokens":120}`)),
	}
}

func (a Answer) anthropic() object {
	content, reason := []object{{"type": "text", "text": a.Text}}, "end_turn"
	if a.Reply != nil {
		content = append(content, object{"type": "tool_use", "id": "toolu_1", "name": "publish_reply", "input": a.Reply})
		reason = "tool_use"
	}
	return object{"content": content, "stop_reason": reason, "usage": json.RawMessage(cmp.Or(a.Usage, `{"input_tokens":100,"output_tokens":20}`))}
}
