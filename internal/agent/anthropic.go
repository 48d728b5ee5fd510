package agent

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

// anthropic speaks Messages.
type anthropic struct{ endpoint }

func (d anthropic) Name() string { return "anthropic:" + d.model }

func (d anthropic) Respond(ctx context.Context, request Request) (Response, error) {
	body := object{
		"model":      d.model,
		"system":     request.System,
		"messages":   []object{{"role": "user", "content": request.Prompt}},
		"max_tokens": request.maxOutput(),
	}
	if request.Publish {
		body["tools"] = []object{{"name": toolName, "description": toolDescription, "input_schema": json.RawMessage(toolSchema)}}
		body["tool_choice"] = object{"type": "tool", "name": toolName, "disable_parallel_tool_use": true}
	}
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if d.key != "" {
		header.Set("X-Api-Key", d.key)
	}
	var answer struct {
		Content []struct {
			Type, Text, Name string
			Input            json.RawMessage
		}
		StopReason string `json:"stop_reason"`
		Usage      json.RawMessage
	}
	if err := d.post(ctx, "messages", header, body, &answer); err != nil {
		return Response{}, err
	}
	var text strings.Builder
	var arguments []byte
	for _, block := range answer.Content {
		text.WriteString(block.Text)
		if block.Type == "tool_use" && block.Name == toolName && arguments == nil {
			arguments = block.Input
		}
	}
	return newResponse(request, text.String(), arguments, answer.StopReason == "max_tokens", anthropicUsage(answer.Usage)), nil
}
