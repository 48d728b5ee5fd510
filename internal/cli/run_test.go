package cli_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/cli"
)

// outcome is a finished command, with assertions that stop the test.
type outcome struct {
	t        *testing.T
	args     []string
	status   int
	out, err string
}

func runWithInput(t *testing.T, input string, args ...string) outcome {
	var out, err strings.Builder
	status := cli.Run(t.Context(), args, cli.Terminal{In: strings.NewReader(input), Out: &out, Err: &err})
	return outcome{t, args, status, out.String(), err.String()}
}

func runParley(t *testing.T, args ...string) outcome { return runWithInput(t, "", args...) }

// startLocal starts a server, and points commands at its data folder.
func startLocal(t *testing.T, flags ...string) *apptest.Server {
	t.Helper()
	s := apptest.Start(t, flags...)
	s.Get("/robots.txt").Want(200) // the server records its URL before it answers
	t.Setenv("PARLEY_DATA", s.Settings.Data)
	t.Setenv("PARLEY_SERVER", "")
	t.Setenv("PARLEY_KEY", "")
	return s
}

func (o outcome) require(holds bool, claim string, detail any) outcome {
	o.t.Helper()
	if !holds {
		o.t.Fatalf("parley %.300q: %s %v\nstatus %d\nout: %s\nerr: %s", o.args, claim, detail, o.status, o.out, o.err)
	}
	return o
}

// prints asserts success, and each text on either stream.
func (o outcome) prints(texts ...string) outcome {
	o.t.Helper()
	o.require(o.status == 0, "want status", 0)
	for _, text := range texts {
		o.require(strings.Contains(o.out+o.err, text), "the output lacks", text)
	}
	return o
}

func (o outcome) omits(texts ...string) outcome {
	o.t.Helper()
	for _, text := range texts {
		o.require(!strings.Contains(o.out+o.err, text), "the output contains", text)
	}
	return o
}

// stops asserts a failure with one line that holds the cause, and no other output.
func (o outcome) stops(cause string) outcome {
	o.t.Helper()
	oneLine := strings.HasPrefix(o.err, "parley: ") && strings.Count(o.err, "\n") == 1
	return o.require(o.status != 0 && o.out == "" && oneLine && strings.Contains(o.err, cause), "want one line of failure with", cause)
}

// value is what a script captures.
func (o outcome) value() string {
	o.t.Helper()
	return strings.TrimSpace(o.prints().out)
}

func jsonLines[T any](o outcome) (values []T) {
	o.t.Helper()
	for line := range strings.Lines(o.prints().out) {
		var value T
		err := json.Unmarshal([]byte(line), &value)
		o.require(err == nil, "a line is not JSON:", err)
		values = append(values, value)
	}
	return values
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func saveText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
