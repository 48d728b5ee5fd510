// Package e2e_test drives the built binary.
package e2e_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/parley/parley/internal/apptest"
	_ "github.com/parley/parley/internal/cli" // so that a change to the binary ends a cached pass
)

// TestTheReadmeWorksAsWritten runs the README's shell blocks, without their go commands, on a free port.
func TestTheReadmeWorksAsWritten(t *testing.T) {
	for _, tool := range []string{"sh", "curl"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("needs " + tool)
		}
	}
	folder := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", folder, "../cmd/parley").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	server, url := serve(t, folder)

	shell := exec.CommandContext(t.Context(), "sh", "-e", "-c", strings.ReplaceAll(readmeCommands(t), "http://127.0.0.1:8080", url))
	shell.Dir, shell.Env = folder, environment(folder)
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, want := range []string{"/quick/preview", "> Hello\n", "> Welcome\n", "> We are.\n", `"body":"Hello"`, "is hidden", "Opened room"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the output lacks %q:\n%s", want, out)
		}
	}

	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("SIGTERM did not stop the server cleanly: %v", err)
	}
}

func readmeCommands(t *testing.T) (script string) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(readme, -1) {
		script += string(block[1])
	}
	return regexp.MustCompile(`(?m)^go .*$`).ReplaceAllString(script, "")
}

// environment leaves out the developer's PARLEY_ settings and proxies.
func environment(folder string) []string {
	return []string{"PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH")}
}

func serve(t *testing.T, folder string) (server *exec.Cmd, url string) {
	server = exec.CommandContext(t.Context(), filepath.Join(folder, "parley"), "serve", "--listen", "127.0.0.1:0")
	server.Dir, server.Env, server.Stderr = folder, append(environment(folder), "PARLEY_DATABASE="+apptest.Database(t)), t.Output()
	greeting, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(greeting).ReadString('\n')
	url, running := strings.CutPrefix(strings.TrimSpace(line), "Parley is running at ")
	if err != nil || !running {
		t.Fatalf("the server printed %q: %v", line, err)
	}
	return server, url
}
