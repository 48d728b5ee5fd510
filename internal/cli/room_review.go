package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/parley/parley/client"
)

type roomReview struct {
	Approve int64   `env:"-" xor:"action" placeholder:"SEQ" help:"Publish this held reply."`
	Discard int64   `env:"-" xor:"action" placeholder:"SEQ" help:"Drop this held reply."`
	Text    *string `env:"-" help:"With --approve, publish these words instead."`
}

func (c *roomReview) Run(ctx context.Context, room chosenRoom, terminal Terminal) (err error) {
	events := make([]client.Event, 1)
	switch {
	case c.Text != nil && c.Approve == 0:
		return errors.New("--text goes with --approve")
	case c.Text != nil && *c.Text == "":
		return errors.New("--text is empty: leave it out to publish the held reply as it stands")
	case c.Approve != 0:
		events[0], err = room.Review(ctx, c.Approve, "approve", *cmp.Or(c.Text, new("")))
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
