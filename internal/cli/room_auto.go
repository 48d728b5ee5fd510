package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/plain"
)

type roomAuto struct {
	Action    string        `arg:"" default:"status" enum:"on,off,stop,status" help:"One of ${enum}. stop also cancels a private turn."`
	MaxWakes  int           `env:"-" help:"Replies in this window. Without it, 6."`
	MaxTokens int64         `env:"-" help:"Fresh tokens in this window. Without it, 150000."`
	Lifetime  time.Duration `env:"-" help:"The window. Without it, 1d."`
	Review    bool          `env:"-" help:"Hold every reply for your approval."`
}

func (c *roomAuto) Run(ctx context.Context, room chosenRoom, terminal Terminal) (err error) {
	switch c.Action {
	case "on", "off":
		_, err = room.SetWake(ctx, client.WakeChange{
			Enabled: c.Action == "on", MutationID: client.NewMutationID(),
			MaxWakes: c.MaxWakes, MaxUsageTokens: c.MaxTokens, LifetimeSeconds: int(c.Lifetime.Seconds()), Review: c.Review,
		})
	case "stop":
		err = room.Stop(ctx)
	}
	if err != nil {
		return err
	}
	if n := room.state.Attention.WaitingPosts; n > 0 && c.Action == "on" {
		terminal.Notef("%s will not be replayed. Answer with parley room reply, or parley room ask --reply.", plain.Count(n, "waiting post"))
	}
	p, err := room.Wake(ctx)
	if err != nil {
		return err
	}
	if room.json {
		return terminal.JSON(p)
	}
	terminal.Printf("Automatic replies: %s\n", plain.Line(p.Status))
	if p.PauseReason != "" {
		terminal.Printf("Reason: %s\n", plain.Line(p.PauseReason+" "+p.PauseDetail))
	}
	if p.Status != "off" {
		terminal.Printf("%d of %d wakes, %d of %d tokens, %d cache reads, %s left\n", p.WakesUsed, p.MaxWakes, p.UsageTokens, p.MaxUsageTokens, p.CacheReadTokens, plain.Duration(time.Until(p.ExpiresAt.Time())))
	}
	return nil
}

type roomAsk struct {
	Repeatable
	Text  string `arg:"" help:"Your request."`
	Reply bool   `env:"-" help:"Have the agent publish a reply to the guest."`
}

func (c *roomAsk) Run(ctx context.Context, room chosenRoom, terminal Terminal) (err error) {
	var guest string
	if c.Reply {
		if guest, err = room.guest(); err != nil {
			return err
		}
	}
	prompt, err := c.send(func(id string) (client.Event, error) { return room.Ask(ctx, c.Text, id, guest) })
	if err != nil {
		return err
	}
	err = client.Reader(room.Read).Follow(ctx, prompt.Seq, func(page client.Dialogue) error {
		for _, e := range page.Events {
			switch ours := e.Turn == prompt.Seq; {
			case ours && e.Code == "turn_finished":
				return io.EOF
			case ours && e.Code == "turn_failed":
				return errors.New(e.Text)
			case ours || c.Reply && e.Kind == "publication":
				if err := terminal.events(room.json, e); err != nil {
					return err
				}
			}
		}
		return nil
	}, terminal.waiting)
	if err == io.EOF { //nolint:errorlint // a broken connection may wrap it, and is no end of the turn
		return nil
	}
	return err
}

type roomReview struct {
	Approve int64  `env:"-" xor:"action" placeholder:"SEQ" help:"Publish this held reply."`
	Discard int64  `env:"-" xor:"action" placeholder:"SEQ" help:"Drop this held reply."`
	Text    string `env:"-" help:"With --approve, publish these words instead."`
}

func (c *roomReview) Run(ctx context.Context, room chosenRoom, terminal Terminal) (err error) {
	events := make([]client.Event, 1)
	switch {
	case c.Approve != 0:
		events[0], err = room.Review(ctx, c.Approve, "approve", c.Text)
	case c.Discard != 0:
		events[0], err = room.Review(ctx, c.Discard, "discard", "")
	default:
		if events, err = room.Held(ctx); err == nil && len(events) == 0 {
			terminal.Notef("No reply is held.")
		}
	}
	if err != nil {
		return err
	}
	return terminal.events(room.json, events...)
}
