package cli

// RoomsCommands groups commands of the top level.
type RoomsCommands struct{}
