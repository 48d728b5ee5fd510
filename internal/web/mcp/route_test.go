package mcp_test

import (
	"strings"
	"testing"

	"github.com/parley/parley/internal/apptest"
)

func TestBatchesAndLargeBodiesAreRefused(t *testing.T) {
	s := apptest.Start(t)
	call := apptest.Object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": apptest.Object{"name": "read_feed"}}
	accept := apptest.Accept("application/json, text/event-stream")
	s.Post("/mcp", []any{call, call}, accept).Refused(400, "BATCH_REFUSED").Lacks("result")
	s.Post("/mcp", strings.Repeat(" ", 65<<10), accept).Refused(413, "BODY_TOO_LARGE")
}
