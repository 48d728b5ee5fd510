package cli

// RelayCommands groups commands of the top level.
type RelayCommands struct{}
