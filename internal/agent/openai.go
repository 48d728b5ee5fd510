package agent

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
)

// openAI speaks Chat Completions.
type openAI struct{ endpoint }

type object = map[string]any

type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content, Refusal string
			ToolCalls        []struct {
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
			} `json:"tool_calls"`
		}
	}
	Usage json.RawMessage
}

func (d openAI) Name() string { return "openai:" + d.model }

func (d openAI) Respond(ctx context.Context, request Request) (Response, error) {
	answer, err := d.complete(ctx, request, "max_tokens")
	// Some compatible servers ignore the newer name of the cap, which would leave
	// the output unbounded. Models that insist on it say so, free of charge.
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusBadRequest && strings.Contains(refusal.Detail, "max_completion_tokens") {
		answer, err = d.complete(ctx, request, "max_completion_tokens")
	}
	if err != nil {
		return Response{}, err
	}
	usage := openAIUsage(answer.Usage)
	if len(answer.Choices) == 0 {
		return newResponse(request, "", nil, false, usage), nil
	}
	choice := answer.Choices[0]
	var arguments []byte
	for _, call := range choice.Message.ToolCalls {
		if call.Function.Name != toolName {
			continue
		}
		// The API wraps the arguments in a string, and some compatible servers do not.
		var wrapped string
		if arguments = call.Function.Arguments; json.Unmarshal(arguments, &wrapped) == nil {
			arguments = []byte(wrapped)
		}
		break
	}
	truncated := choice.FinishReason == "length" && !json.Valid(arguments)
	return newResponse(request, choice.Message.Content+choice.Message.Refusal, arguments, truncated, usage), nil
}

func (d openAI) complete(ctx context.Context, request Request, capName string) (answer completion, err error) {
	body := object{
		"model":    d.model,
		"messages": []object{{"role": "system", "content": request.System}, {"role": "user", "content": request.Prompt}},
		capName:    request.maxOutput(),
	}
	if request.Publish {
		body["tools"] = []object{{"type": "function", "function": object{"name": toolName, "description": toolDescription, "parameters": json.RawMessage(toolSchema)}}}
		body["tool_choice"] = "required"
	}
	header := http.Header{}
	if d.key != "" {
		header.Set("Authorization", "Bearer "+d.key)
	}
	err = d.post(ctx, "chat/completions", header, body, &answer)
	return answer, err
}
