package cli

import (
	"runtime"

	"github.com/alecthomas/kong"

	"github.com/parley/parley/internal/version"
)

type versionCommand struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c versionCommand) Run(terminal Terminal) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return terminal.JSON(map[string]string{"version": version.String(), "go": runtime.Version(), "platform": platform})
	}
	terminal.Printf("parley %s %s %s\n", version.String(), runtime.Version(), platform)
	return nil
}

// versionFlag acts before kong asks for a command, as --help does.
type versionFlag bool

func (versionFlag) BeforeReset(parser *kong.Kong, terminal Terminal) error {
	defer parser.Exit(0)
	return versionCommand{}.Run(terminal)
}
