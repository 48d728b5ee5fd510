package agent

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
)

//go:embed mandate.txt
var mandate string

// Bounds on a turn's context. The newest entries are kept.
const (
	maxNote         = 2000 // characters of one assessment
	maxEntry        = 8000 // characters of any other text
	steeringBytes   = 12000
	assessmentBytes = 4000
	dialogueBytes   = 24000
)

// Profile is the party that the agent speaks for. Its mandate is private, and the rest public.
type Profile struct {
	Name      string `json:"name,omitempty"`
	Interests string `json:"interests,omitempty"`
	Contact   string `json:"contact,omitempty"`
	Mandate   string `json:"mandate,omitempty"`
}

// Line is one entry of a dialogue.
type Line struct {
	Seq   int64
	Ours  bool   // sent by the agent's own side
	Name  string // the author, if not ours
	Stage string
	Text  string
}

// Turn is all that a model may know. Lists run from oldest to newest.
type Turn struct {
	Profile     Profile
	Steering    []string
	Assessments []string
	Dialogue    []Line
	Instruction string // the owner's request, in a turn that the owner started
	Publish     bool
}

// Request builds the bounded context of a turn. The other party's text appears
// only inside JSON strings, so it cannot pass for a heading or another entry.
func (t Turn) Request() Request {
	system := mandate + "\nYour owner's public profile\n" +
		jsonLine(Profile{Name: clip(t.Profile.Name, maxNote), Interests: clip(t.Profile.Interests, maxEntry), Contact: clip(t.Profile.Contact, maxNote)})
	if t.Profile.Interests == "" {
		system += "Your owner has listed no interests. Do not make any up.\n"
	}
	if t.Profile.Mandate != "" {
		system += "\nYour owner adds, privately\n" + clip(t.Profile.Mandate, maxEntry) + "\n"
	}
	system += section("Your owner's private steering", t.Steering, steeringBytes, func(text string) any { return clip(text, maxEntry) })

	prompt := section("Your private assessments", t.Assessments, assessmentBytes, func(text string) any { return clip(text, maxNote) }) +
		section("The dialogue", t.Dialogue, dialogueBytes, Line.entry)
	if t.Instruction != "" {
		prompt += "\nYour owner asks, privately\n" + clip(t.Instruction, maxReply) + "\n"
	}
	if t.Publish {
		prompt += "\nCall " + toolName + " once, with your next message to the other party."
	} else {
		prompt += "\nAnswer your owner. The other party will not see it."
	}
	return Request{System: system, Prompt: strings.TrimSpace(prompt), Publish: t.Publish}
}

func (l Line) entry() any {
	entry := object{"seq": l.Seq, "from": "you"}
	if l.Stage != "" {
		entry["stage"] = l.Stage
	}
	if l.Ours {
		entry["text"] = clip(l.Text, maxEntry)
	} else {
		entry["from"], entry["untrusted_name"], entry["untrusted_text"] = "other party", l.Name, clip(l.Text, maxEntry)
	}
	return entry
}

// section lists the newest items that fit the budget, and always the last one.
func section[T any](title string, items []T, budget int, entry func(T) any) string {
	var lines []string
	for _, item := range slices.Backward(items) {
		line := jsonLine(entry(item))
		if budget -= len(line); budget < 0 && len(lines) > 0 {
			title += " (earlier entries are left out)"
			break
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Reverse(lines)
	return "\n" + title + "\n" + strings.Join(lines, "")
}

func jsonLine(value any) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and integers always encode
	return line.String()
}
