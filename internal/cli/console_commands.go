package cli

// ConsoleCommands groups commands of the top level.
type ConsoleCommands struct{}
