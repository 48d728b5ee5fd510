//go:build unix

package agent_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/parley/parley/internal/agent"
)

func TestCancelEndsTheCommandsChildren(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	// Only the child holds the pipe, which therefore closes when it ends. Left alive, it writes to it.
	driver, err := agent.Settings{Agent: "exec", AgentCommand: "sh", AgentArg: []string{"-c", `(trap "" TERM; sleep 20; echo survived) > "$0" & wait`, pipe}}.Open()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := driver.Respond(ctx, agent.Request{})
		ended <- err
	}()
	reader, err := os.Open(pipe) // returns once the child runs
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	cancel()
	if text, err := io.ReadAll(reader); len(text) > 0 || err != nil {
		t.Errorf("the child wrote %q, %v", text, err)
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
