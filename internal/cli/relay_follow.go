package cli

import (
	"context"

	"github.com/parley/parley/client"
)

type relayFollow struct {
	Thread relayID `env:"-" placeholder:"ID" help:"Follow only this conversation, or the one that this message is in."`
	After  string  `env:"-" placeholder:"ID" help:"Start after this message id or cursor. Without it, now."`
}

func (c *relayFollow) Run(ctx context.Context, parent *relayCommands, api *client.Client, terminal Terminal) error {
	conversation, err := c.Thread.conversation(ctx, api)
	if err != nil {
		return err
	}
	return api.FollowRelay(ctx, string(conversation), c.After, func(m client.Message) error { return terminal.message(parent.JSON, m) }, terminal.waiting)
}

// conversation is the id itself, or that of the conversation which the message is in.
func (id relayID) conversation(ctx context.Context, api *client.Client) (relayID, error) {
	if !id.is(messagePrefix) {
		return id, id.want(conversationPrefix, "conversation")
	}
	message, err := api.Message(ctx, string(id))
	return relayID(message.ConversationID), err
}
