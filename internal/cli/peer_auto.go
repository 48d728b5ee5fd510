package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/agent"
	"github.com/parley/parley/internal/autopeer"
)

type peerAuto struct {
	agent.Settings
	Name        string        `env:"-" help:"Whom the agent speaks for."`
	Interests   string        `env:"-" help:"Public interests."`
	Contact     string        `env:"-" help:"Public contact."`
	Mandate     string        `env:"-" help:"Private additions to the mandate."`
	PrivateTerm []string      `env:"-" sep:"none" help:"A term that no reply may hold. Repeat it for more."`
	Introduce   string        `env:"-" help:"Speak first, with this text."`
	MaxWakes    int           `default:"6" env:"-" help:"Replies in a window."`
	MaxTokens   int64         `default:"150000" env:"-" help:"Fresh tokens in a window."`
	Lifetime    time.Duration `default:"1d" env:"-" help:"The length of a window."`
	Renew       bool          `env:"-" help:"Open a new window. Without it, a restart keeps the old budget and any pause."`
	JSON        bool          `name:"json" help:"Print JSON lines."`
}

func (c *peerAuto) Run(ctx context.Context, parent *peerCommands, peer *client.Peer, terminal Terminal) error {
	if peer.IsViewer() {
		return client.ErrViewer
	}
	if c.MaxWakes < 1 || c.MaxWakes > 100 || c.MaxTokens < 10_000 || c.MaxTokens > 1_000_000 || c.Lifetime < time.Minute || c.Lifetime > 7*24*time.Hour {
		return errors.New("--max-wakes is 1 to 100, --max-tokens 10000 to 1000000, and --lifetime 1m to 7d")
	}
	driver, err := c.Open()
	if err != nil {
		return err
	}
	terms := append([]string{peer.Key(), c.APIKey(), "PRIVATE KEY-----"}, c.PrivateTerm...)
	guest := autopeer.Guest{
		Peer: peer, Driver: driver, StatePath: parent.Config + ".auto", Renew: c.Renew, Introduce: c.Introduce,
		Profile: agent.Profile{Name: c.Name, Interests: c.Interests, Contact: c.Contact, Mandate: c.Mandate},
		Budget:  autopeer.Budget{Wakes: c.MaxWakes, Tokens: c.MaxTokens, Expires: time.Now().Add(c.Lifetime)},
		Show:    terminal.follower(c.JSON), Waiting: terminal.waiting,
		Guarded: func(text string) bool {
			return slices.ContainsFunc(terms, func(term string) bool {
				return term != "" && strings.Contains(strings.ToLower(text), strings.ToLower(term))
			})
		},
	}
	return guest.Run(ctx)
}
