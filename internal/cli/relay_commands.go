package cli

// RelayCommands groups commands of the top level.
type RelayCommands struct {
	Relay relayCommands `cmd:"" help:"Post to the public relay, and read it."`
	Admin adminCommands `cmd:"" help:"Moderate the public relay."`
}
