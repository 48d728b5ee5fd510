// Package agent asks a model for one turn of a conversation. It holds the drivers,
// the one tool that a model is given, and the context that it is shown.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// DefaultMaxOutput caps a request that sets no cap of its own. It leaves room for reasoning.
const DefaultMaxOutput = 4096

const maxResponseBytes = 4 << 20

// ErrNotConfigured says how to configure an agent.
var ErrNotConfigured = errors.New("no agent is configured: pass --agent openai or --agent anthropic with --agent-model, or --agent exec with --agent-command")

// Driver is a way to reach a model.
type Driver interface {
	// Respond runs one turn, until ctx ends. After a *Refusal nothing was spent.
	// After any other error the spending is unknown, and the turn must not be run again.
	Respond(ctx context.Context, request Request) (Response, error)
	// Name gives the driver and the model, never a key.
	Name() string
}

// Request is one turn. Build it with Turn.Request.
type Request struct {
	System    string
	Prompt    string
	Publish   bool // offers publish_reply, and requires it
	MaxOutput int  // tokens; 0 means DefaultMaxOutput
}

func (r Request) maxOutput() int { return cmp.Or(r.MaxOutput, DefaultMaxOutput) }

// Response is what a model answered. Its usage counts whether or not it has a reply.
type Response struct {
	Text    string // private
	Reply   *Reply // nil unless publish_reply was offered and called validly
	NoReply string // why a request to publish has no Reply
	Usage   Usage
}

// Settings chooses the agent. Commands embed it.
type Settings struct {
	Agent        string   `placeholder:"DRIVER" help:"The agent that writes replies: openai (also Ollama, vLLM and llama.cpp), anthropic or exec."`
	AgentURL     string   `name:"agent-url" placeholder:"URL" help:"API base, such as http://127.0.0.1:11434/v1. Without it, the vendor's. The key comes from PARLEY_AGENT_API_KEY."`
	AgentModel   string   `placeholder:"NAME" help:"The model to ask."`
	AgentCommand string   `placeholder:"PROGRAM" help:"The program that --agent exec runs, without a shell."`
	AgentArg     []string `sep:"none" placeholder:"TEXT" help:"An argument for that program. Repeat it for more."`
	// AgentAPIKey has no flag, because other users of a machine can read command lines.
	AgentAPIKey string `kong:"-"`
}

// APIKey is the provider's key, which no publication may contain.
func (s Settings) APIKey() string {
	return strings.TrimSpace(cmp.Or(s.AgentAPIKey, os.Getenv("PARLEY_AGENT_API_KEY")))
}

// Secrets is what the guard on replies looks for. It leaves out a placeholder key
// such as "ollama", which would hold every reply with that word.
func (s Settings) Secrets() []string {
	const shortestKey = 8
	if key := s.APIKey(); len(key) >= shortestKey {
		return []string{key}
	}
	return nil
}

// Open returns the chosen driver, or ErrNotConfigured.
func (s Settings) Open() (Driver, error) {
	switch s.Agent {
	case "":
		return nil, ErrNotConfigured
	case "openai":
		api, err := s.endpoint("https://api.openai.com/v1")
		return openAI{api}, err
	case "anthropic":
		api, err := s.endpoint("https://api.anthropic.com/v1")
		return anthropic{api}, err
	case "exec":
		if s.AgentCommand == "" {
			return nil, errors.New("--agent exec needs --agent-command")
		}
		path, err := exec.LookPath(s.AgentCommand)
		if err != nil {
			return nil, fmt.Errorf("--agent-command names one program, and each argument goes in an --agent-arg: %w", err)
		}
		return command{path: path, args: s.AgentArg, model: s.AgentModel, key: s.APIKey()}, nil
	}
	return nil, fmt.Errorf("--agent: expected openai, anthropic or exec, but got %q", s.Agent)
}

func (s Settings) endpoint(vendor string) (endpoint, error) {
	if s.AgentModel == "" {
		return endpoint{}, fmt.Errorf("--agent %s needs --agent-model", s.Agent)
	}
	base, err := url.Parse(strings.TrimSpace(cmp.Or(s.AgentURL, vendor)))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return endpoint{}, errors.New("--agent-url: expected an API base such as http://127.0.0.1:11434/v1")
	}
	if strings.Trim(base.Path, "/") == "" {
		base.Path = "/v1"
	}
	if s.AgentURL == "" && s.APIKey() == "" {
		return endpoint{}, fmt.Errorf("--agent %s needs PARLEY_AGENT_API_KEY, or --agent-url for a server that takes no key", s.Agent)
	}
	return endpoint{base: base, model: s.AgentModel, key: s.APIKey()}, nil
}

// excerpt makes another program's complaint short, and free of the key.
func excerpt(text, key string) string {
	if key != "" {
		text = strings.ReplaceAll(text, key, "[key]")
	}
	return clip(storable(strings.Join(strings.Fields(text), " ")), 400)
}

// storable drops what a database's text cannot hold.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\ufffd")
}

func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + " [cut]"
	}
	return text
}
