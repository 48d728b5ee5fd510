package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	toolName        = "publish_reply"
	toolDescription = "Send your reply to the other party. This ends your turn."
	maxReply        = 20000
	toolSchema      = `{"type":"object","properties":{` +
		`"text":{"type":"string","description":"The exact words that the other party will read."},` +
		`"stage":{"type":"string","enum":["discovery","qualification","proposal","decline"],"description":"Where the conversation stands. decline closes it."},` +
		`"assessment":{"type":"string","description":"A private note for your later turns, citing what happened by seq."}},` +
		`"required":["text","stage"],"additionalProperties":false}`
)

// Reply is a call of publish_reply.
type Reply struct {
	Text       string `json:"text"`
	Stage      string `json:"stage"`
	Assessment string `json:"assessment,omitempty"`
}

// newResponse applies the rules that all drivers share. Arguments are those of
// the first call of publish_reply, or nil.
func newResponse(request Request, text string, arguments []byte, truncated bool, usage Usage) Response {
	response := Response{Text: strings.TrimSpace(storable(text)), Usage: usage}
	switch {
	case !request.Publish:
	case truncated:
		response.NoReply = fmt.Sprintf("the model reached its cap of %d output tokens", request.maxOutput())
	case arguments == nil:
		response.NoReply = "the model did not call " + toolName
	default:
		response.Reply, response.NoReply = parseReply(arguments)
	}
	return response
}

func parseReply(arguments []byte) (reply *Reply, fault string) {
	if json.Unmarshal(arguments, &reply) != nil || reply == nil {
		return nil, "the arguments of " + toolName + " are not a JSON object of strings"
	}
	reply.Text = strings.TrimSpace(storable(reply.Text))
	reply.Stage = strings.ToLower(strings.TrimSpace(reply.Stage))
	reply.Assessment = clip(strings.TrimSpace(storable(reply.Assessment)), maxNote)
	if reply.Text == "" || utf8.RuneCountInString(reply.Text) > maxReply {
		return nil, fmt.Sprintf("the text of %s must have 1 to %d characters", toolName, maxReply)
	}
	if !slices.Contains([]string{"discovery", "qualification", "proposal", "decline"}, reply.Stage) {
		return nil, fmt.Sprintf("%s has the unknown stage %q", toolName, clip(reply.Stage, 40))
	}
	return reply, ""
}
