package app_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
)

func publishPath(text string) string {
	return "/quick/one-shot?confirm=publish-public-message&request_id=" + uuid.NewString() + "&message=" + text
}

// open starts a GET, and leaves the body to the caller.
func open(t *testing.T, client *http.Client, url string, status int) *http.Response {
	t.Helper()
	response, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != status {
		t.Fatalf("%s: want %d, got %s", url, status, response.Status)
	}
	return response
}

func readUntil(t *testing.T, body io.Reader, text string) {
	t.Helper()
	for lines := bufio.NewScanner(body); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Fatalf("the body ended without %q", text)
}
