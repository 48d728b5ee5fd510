package cli

import (
	"context"
	"net/http"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/plain"
)

type healthCommand struct {
	Connection
	Live bool `help:"Ask only whether the process answers, and not whether its database does."`
}

func (c *healthCommand) Run(ctx context.Context, terminal Terminal) error {
	api, err := c.Anonymous()
	if err != nil {
		return err
	}
	path := app.ReadyPath
	if c.Live {
		path = app.LivePath
	}
	var health app.Health
	if err := api.Call(ctx, http.MethodGet, path, nil, &health); err != nil {
		return err
	}
	if c.JSON {
		return terminal.JSON(health)
	}
	terminal.Printf("%s\n", plain.Line(health.Status))
	return nil
}
