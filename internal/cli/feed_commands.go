package cli

// FeedCommands groups commands of the top level.
type FeedCommands struct{}
