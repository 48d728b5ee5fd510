package cli

import (
	"context"
	"time"

	"github.com/parley/parley/internal/plain"
)

type login struct{ Connection }

func (c *login) Run(ctx context.Context, terminal Terminal) error {
	api, err := c.SignedIn()
	if err != nil {
		return err
	}
	link, err := api.NewSignInLink(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return terminal.JSON(link)
	}
	terminal.Notef("Open this link within %s. It works once:", plain.Duration(time.Duration(link.ExpiresIn)*time.Second))
	terminal.Printf("%s\n", plain.Line(link.URL))
	return nil
}
