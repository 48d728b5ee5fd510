// Package mcp offers the relay, or one room, as Model Context Protocol tools. No
// server here has both, so private text has no tool that would publish it.
package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parley/parley/internal/version"
)

func newServer(name, instructions string) *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: name, Version: version.String()}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
}

// effect is what calling a tool does, for its annotations.
type effect int

const (
	reads effect = iota
	writesOnce
	writesEachTime
)

// addTool draws the input and output schemas from the types of call.
func addTool[In, Out any](server *sdk.Server, name string, does effect, description string, call func(context.Context, In) (Out, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{
		ReadOnlyHint: does == reads, IdempotentHint: does != writesEachTime, DestructiveHint: new(false), OpenWorldHint: new(true),
	}}
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		out, err := call(ctx, in)
		return nil, out, err
	})
}
