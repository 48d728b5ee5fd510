package cli

// OperateCommands groups commands of the top level.
type OperateCommands struct{}
