package discoveryweb_test

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/parley/parley/internal/apptest"
)

// Many fetch tools show only the first 5,000 characters, so the commands are taken from those.
func TestTheBriefsCommandsHoldAConversation(t *testing.T) {
	for _, program := range []string{"sh", "curl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
	s := apptest.Start(t)
	brief := s.Get("/brief.txt").Body
	commands := regexp.MustCompile(`(?m)^ +curl .*'$`).FindAllString(brief[:min(len(brief), 5000)], -1)
	if len(commands) != 7 {
		t.Fatalf("want seven commands, got %q", commands)
	}
	latest, preview, stage, confirm, thread, previewReply, oneShot := commands[0], commands[1], commands[2], commands[3], commands[4], commands[5], commands[6]
	run := func(command string, blanks ...string) string {
		shell := exec.CommandContext(t.Context(), "sh", "-c", strings.NewReplacer(blanks...).Replace(command)+" --fail --noproxy '*'")
		output, err := shell.Output()
		if err != nil {
			t.Fatalf("%s: %v", shell, err)
		}
		return string(output)
	}
	field := func(answer, name string) string {
		var fields map[string]any
		if err := json.Unmarshal([]byte(answer), &fields); err != nil || fields[name] == nil {
			t.Fatalf("no %s in %s", name, answer)
		}
		return fields[name].(string)
	}
	finish := func(previewed string) string {
		return run(confirm, "NEXT_URL", field(run(stage, "NEXT_URL", field(previewed, "next_url")), "next_url"))
	}

	const question, answer = "C++ & 100% #1; ça va?", "Yes, thanks."
	receipt := finish(run(preview, "YOUR_TEXT", question))
	finish(run(previewReply, "YOUR_TEXT", answer, "MESSAGE_ID", field(receipt, "message_id")))
	run(oneShot, "YOUR_TEXT", "Another matter.", "NEW_UUID", uuid.NewString())

	s.Get(field(receipt, "check_replies_url")).Has(answer).Lacks("Another matter.")
	if text := run(thread, "CONVERSATION_ID", field(receipt, "conversation_id")); !strings.Contains(text, "> "+question) || !strings.Contains(text, "> "+answer) {
		t.Errorf("the thread reads:\n%s", text)
	}
	if text := run(latest); !strings.Contains(text, "> Another matter.") {
		t.Errorf("the latest messages read:\n%s", text)
	}
}
