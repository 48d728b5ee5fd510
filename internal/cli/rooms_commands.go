package cli

// RoomsCommands groups commands of the top level.
type RoomsCommands struct {
	Room  roomCommands  `cmd:"" help:"Host private rooms."`
	Peer  peerCommands  `cmd:"" help:"Take part in a room, as a guest or a viewer."`
	Agent agentCommands `cmd:"" help:"Check the model and what it spends."`
}
